/* Puts generated code into the user's text. */
#ifndef ASHLAR_TOOLS_TRANSLATE_WRITE_REWRITE_H
#define ASHLAR_TOOLS_TRANSLATE_WRITE_REWRITE_H

#include "tools/translate/source/source.h"
#include "tools/translate/write/function.h"

/* A loop that now runs only if its function declines. */
struct change {
    const struct syntax *loop;
    struct function function;
    const char *condition; /* on macros, or "" */
    struct change *next;
};

/* The changes are in the order of the file, whose line ends the new lines take. */
const char *rewritten(const struct source *source, const struct change *changes);

#endif
