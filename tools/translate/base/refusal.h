/* Giving up on a piece of code, from any depth of the analysis. */
#ifndef ASHLAR_TOOLS_TRANSLATE_BASE_REFUSAL_H
#define ASHLAR_TOOLS_TRANSLATE_BASE_REFUSAL_H

#include "tools/translate/base/text.h"

struct refusal {
    unsigned line;
    const char *reason; /* NULL if the work was finished */
};

/* Calls work(argument), which `refuse` may end early. Attempts nest. */
struct refusal attempt(void (*work)(void *argument), void *argument);

/* Never from within a callback of libclang or isl. */
_Noreturn void refuse(unsigned line, const char *reason);

#define REFUSE(line, ...) refuse(line, format(__VA_ARGS__))

#endif
