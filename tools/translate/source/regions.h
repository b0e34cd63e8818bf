/* What the preprocessor's directives say about a file. */
#ifndef ASHLAR_TOOLS_TRANSLATE_SOURCE_REGIONS_H
#define ASHLAR_TOOLS_TRANSLATE_SOURCE_REGIONS_H

#include "tools/translate/base/refusal.h"
#include "tools/translate/source/source.h"

/* From a `#pragma scop` to its `#pragma endscop`. */
struct region {
    unsigned begin, end, line;
    struct refusal refusal;
    const char *report; /* what has become of it */
    struct region *next;
};

/* Fails if the pragmas are not in pairs. */
struct region *find_regions(const struct source *source);

/* The start of the line after the file's opening directives, outside any conditional. */
unsigned after_opening_directives(const struct source *source);

#endif
