/* What libashlar_mpi gives the routines for a grid of processes, which know nothing of MPI. */
#ifndef ASHLAR_DISTRIBUTED_GRID_NETWORK_H
#define ASHLAR_DISTRIBUTED_GRID_NETWORK_H

#include <ashlar/ashlar.h>

#include "runtime/device/plugin.h"
#include "runtime/graph_plan.h"

/* This process is one of `count` on its machine that would use the same resource. */
struct share {
    int index, count;
};

/* The GPUs that a process may use, named so that other processes know them. */
struct cards {
    uint64_t devices;
    unsigned char uuids[MAX_GPUS][16]; /* by device */
};

/* Process (row, col) has the number row * cols + col. Only the calling thread uses the table. */
struct network {
    ashlar_context *context;
    int rows, cols, row, col;
    struct share cores;
    uint64_t others_gpus; /* a bit for each device that is left to other processes */
    int tags;
    bool single_threaded; /* the program has said so, and gets workers or GPUs only by asking */

    /* The message stays where it is until it is complete. At most FULL_WINDOW are under way. */
    void (*post)(struct network *network, struct message *message, bool sends, void *data,
                 int bytes);

    /* Marks all the messages that have become complete. */
    void (*test_all)(struct network *network);

    /* Replaces each value by its largest over all the processes. */
    void (*largest)(struct network *network, int64_t *values, int count);
};

/* Starts CUDA, unless the process is to use no GPUs. It is exported under the version
 * ASHLAR_PRIVATE. */
__attribute__((visibility("default"))) void ashlar_private_grid_cards(const struct network *network,
                                                                      struct cards *cards);

#endif
