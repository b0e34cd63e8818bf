/* Seeing through macros. libclang names an operator only by its place in the text, which a macro
 * hides. So clang prints each function that has a region with its macros expanded, and that text
 * is parsed again. */
#ifndef ASHLAR_TOOLS_TRANSLATE_SOURCE_EXPANSION_H
#define ASHLAR_TOOLS_TRANSLATE_SOURCE_EXPANSION_H

#include "tools/translate/source/outline.h"

struct expansion {
    struct syntax *original;
    const char *error;   /* why the expanded function cannot be used, or NULL */
    unsigned begin, end; /* of its expanded body */
    bool has_goto_label;
    const char *unseen; /* names that other compiler options may add uses of */
    void *uses;
    struct expansion *next;
};

/* A reference in an expanded function. */
struct use {
    const struct syntax *node;
    struct use *next;
};

/* Sets each region's function. The expanded syntax lasts until the result is closed. */
struct source expand_functions(const struct outline *outline);

/* The counterpart of a loop in the expanded function, with the original's line numbers. */
const struct syntax *expanded_loop(const struct syntax *loop);

const struct use *uses_of(const struct expansion *function, CXCursor declaration);

#endif
