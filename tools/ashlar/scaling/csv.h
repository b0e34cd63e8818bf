/* The CSV of a scaling run. docs/measuring.md lists its columns. */
#ifndef ASHLAR_TOOLS_ASHLAR_SCALING_CSV_H
#define ASHLAR_TOOLS_ASHLAR_SCALING_CSV_H

#include "tools/ashlar/scaling/results.h"

#include <stdio.h>

/* A file is written row by row, so that an interrupted run keeps what it had. */
struct csv_writer {
    const char *path, *machine, *mode;
    int gpus, repeats;
    FILE *file; /* opened by the first row */
};

void csv_add_row(struct csv_writer *writer, const struct result *result);
void csv_close(struct csv_writer *writer);

/* What a plot needs of a row. */
struct point {
    char machine[MACHINE_TEXT_BYTES], mode[16], routine[16];
    double cores, gpus, n, gflops, slowest, fastest, bound;
    int file; /* rises from one file to the next */
};

struct points {
    int count;
    struct point *list; /* to be freed */
};

/* Appends the file's rows. Columns may come in any order, as a spreadsheet saves them. */
void csv_read(const char *path, struct points *points);

#endif
