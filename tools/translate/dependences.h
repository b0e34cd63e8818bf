/* What a nest's dependences allow, given that different arrays do not overlap. */
#ifndef ASHLAR_TRANSLATE_DEPENDENCES_H
#define ASHLAR_TRANSLATE_DEPENDENCES_H

#include "nest.h"

/* Refuses unless the pieces may run one after another, each in rectangular tiles of any size. */
void require_tileable(const struct nest *nest);

/* Whether tiles that differ in the loop have disjoint rectangles of every written array. */
bool is_independent(const struct piece *piece, int loop);

/* Whether the outermost loop only repeats its body: no subscript or bound has its counter. */
bool has_time_loop(const struct nest *nest);

#endif
