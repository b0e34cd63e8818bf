/* The macros that are defined at each place in a file. */
#ifndef ASHLAR_TOOLS_TRANSLATE_SOURCE_MACROS_H
#define ASHLAR_TOOLS_TRANSLATE_SOURCE_MACROS_H

#include "tools/translate/source/outline.h"

struct macro {
    const char *name;
    CXCursor definition; /* null for an #undef */
    unsigned from;       /* the offset in the file of the directive, or of its #include */
    bool in_system_header;
    struct macro *earlier;
};

struct macros {
    struct macro *latest; /* of all */
    void *by_name;
    unsigned offset; /* that the search for them has reached */
};

const struct macros *macros_of(const struct outline *outline);

/* NULL if the name is no macro there. */
const struct macro *macro_at(const struct macros *macros, const char *name, unsigned offset);

/* Whether the file defines a macro such as _GNU_SOURCE, which must precede every system header. */
bool selects_features(const struct macros *macros);

/* The #undef lines that free, for the file's own use from the offset on, the names of the macros of
 * <stddef.h> and <stdint.h>. */
const char *reclaimed_names(const struct macros *macros, unsigned offset);

#endif
