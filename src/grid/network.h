/* What libashlar_mpi gives the routines for a grid of processes, which know nothing of MPI. */
#ifndef ASHLAR_GRID_NETWORK_H
#define ASHLAR_GRID_NETWORK_H

#include <ashlar/ashlar.h>

#include "runtime/scheduler.h"

/* This process is one of `count` on its machine that would use the same resource. */
struct share {
    int index, count;
};

/* Process (row, col) has the number row * cols + col. Only the calling thread uses the table. */
struct network {
    ashlar_context *context;
    int rows, cols, row, col;
    struct share cores, gpus;
    int tags;

    /* The message stays where it is until it is complete. At most WINDOW are under way. */
    void (*post)(struct network *network, struct message *message, bool sends, void *data,
                 int bytes);

    /* Marks all the messages that have become complete. */
    void (*test_all)(struct network *network);

    /* Replaces each value by its largest over all the processes. */
    void (*largest)(struct network *network, int64_t *values, int count);
};

#endif
