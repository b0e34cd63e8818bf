/* What has become of each loop of a region. */
#ifndef ASHLAR_TOOLS_TRANSLATE_REPORT_H
#define ASHLAR_TOOLS_TRANSLATE_REPORT_H

#include "tools/translate/write/rewrite.h"

/* A loop has a change, or else a refusal and the outcomes of the loops in it. */
struct outcome {
    const struct syntax *loop;
    const struct change *change;
    struct refusal refusal;
    struct outcome *inner, *next;
};

/* To stderr. */
void report(const char *path, const struct region *region);

#endif
