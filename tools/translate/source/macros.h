/* Seeing through macros, and depending on them as little as possible. */
#ifndef ASHLAR_TOOLS_TRANSLATE_SOURCE_MACROS_H
#define ASHLAR_TOOLS_TRANSLATE_SOURCE_MACROS_H

#include "tools/translate/source/source.h"

/* libclang names an operator only by its place in the text, which a macro hides. So clang prints
 * the function with its macros expanded, and that text is parsed into `expanded`. Returns the
 * function there. Refuses at `line` if it does not compile. */
struct syntax *expand_function(const struct source *source, const struct syntax *function,
                               struct source *expanded, unsigned line);

/* The counterpart of a loop in the expanded function, with the original's line numbers. */
struct syntax *expanded_loop(const struct syntax *loop, const struct syntax *function,
                             struct syntax *expanded);

/* A C condition: the numeric macros that the loop depends on still have their values. May be "". */
const char *macros_unchanged(const struct source *source, const struct syntax *loop);

/* Whether the file defines a macro such as _GNU_SOURCE, which must precede every system header. */
bool selects_features(const struct source *source);

#endif
