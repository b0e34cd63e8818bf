/* What a loop's translation takes for granted, and other compiler options could change: which of
 * its names are macros, what those stand for, and the types and values of the other names. */
#ifndef ASHLAR_TOOLS_TRANSLATE_SOURCE_PREMISES_H
#define ASHLAR_TOOLS_TRANSLATE_SOURCE_PREMISES_H

#include "tools/translate/source/macros.h"

/* Conditions, each of which may be "". */
struct premises {
    const char *plain_names, *macro_names; /* for #if */
    const char *meanings; /* a constant of C, which compiles wherever the first two hold */
};

/* Refuses a loop whose premises cannot be checked. Unless it is NULL, `forgotten` names a variable
 * whose last value must stay unread, which makes premises of the rest of the function's macros. */
struct premises premises_of(const struct outline *outline, const struct macros *macros,
                            const struct syntax *loop, const char *forgotten);

#endif
