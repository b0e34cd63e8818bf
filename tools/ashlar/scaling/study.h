/* A weak or strong scaling study: over cores, and then over GPUs. */
#ifndef ASHLAR_TOOLS_ASHLAR_SCALING_STUDY_H
#define ASHLAR_TOOLS_ASHLAR_SCALING_STUDY_H

#include "tools/ashlar/command_line/arguments.h"

/* An empty list or a 0 is chosen to suit the machine. */
struct study {
    bool weak, quick, allow_busy;
    struct routines routines;
    struct list sizes; /* strong: each n; weak: the order of one core's share of the matrix */
    int64_t gpu_size;  /* weak: the order of one GPU's share */
    struct list cores, gpus;
    int repeats;
    const char *machine;
};

/* Prints each row, and adds it to the CSV file. */
void run_study(struct study *study, const char *csv_path);

#endif
