/* Puts generated code into the user's text. */
#ifndef ASHLAR_TOOLS_TRANSLATE_WRITE_REWRITE_H
#define ASHLAR_TOOLS_TRANSLATE_WRITE_REWRITE_H

#include "tools/translate/source/premises.h"
#include "tools/translate/write/function.h"

/* A loop that now runs only if its premises fail or its function declines. */
struct change {
    const struct syntax *loop;
    const char *label;
    struct premises premises;
    struct function function;
    const char *error; /* why it has been left out, or NULL */
    struct {
        long begin, end;
    } definitions, call; /* in the latest text */
    struct change *next;
};

/* The changes are in the order of the file, whose line ends the new lines take. Each that would not
 * compile, as when it clashes with a name of the file's, gets an error. */
const char *rewritten(const struct outline *outline, const struct macros *macros,
                      struct change *changes);

#endif
