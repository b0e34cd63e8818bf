/* What the subcommands print: a name and its value on each line. */
#ifndef ASHLAR_TOOLS_COMMON_REPORT_H
#define ASHLAR_TOOLS_COMMON_REPORT_H

#include "tools/common/library.h"

#include <stdio.h>

void report(FILE *out, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The lines for devices, tiles, time and rate. */
void report_run(FILE *out, const struct run *run);

/* The ending of a noun that is counted. */
static inline const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
