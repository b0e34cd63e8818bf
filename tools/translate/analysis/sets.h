/* A nest's iterations as sets of isl. A function that is given a set frees it. */
#ifndef ASHLAR_TOOLS_TRANSLATE_ANALYSIS_SETS_H
#define ASHLAR_TOOLS_TRANSLATE_ANALYSIS_SETS_H

#include "tools/translate/model/nest.h"

#include <isl/set.h>

/* Text for isl in which the counters are `letter`0, `letter`1 and so on. */
const char *term_text(const struct nest *nest, struct affine x, char letter);
const char *scope_text(const struct nest *nest, const struct scope *scope, char letter);
const char *counters_text(const struct scope *scope, char letter);

/* Constraints that keep the counters named by 'c' within a tile of the piece. */
const char *tile_text(const struct nest *nest, const struct piece *piece);

/* { body }, over the nest's variables and a tile's bounds, which get their names in C. */
isl_set *set_of(const struct nest *nest, const char *body);

bool is_empty(isl_set *set);

#endif
