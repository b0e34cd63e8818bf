/* A graph's share of one GPU: how its arena and its pinned memory are divided. */
#ifndef ASHLAR_RUNTIME_DEVICE_SITE_H
#define ASHLAR_RUNTIME_DEVICE_SITE_H

#include "runtime/device/encodings.h"
#include "runtime/device/gpu_threads.h"

enum { STAGING_BUFFERS = 16, LANDING_BUFFERS = 2 };

struct site {
    struct gpu_threads threads;
    uint64_t peers; /* bit p is set if it can copy from place p */

    char *strip_base;
    int64_t strip_bytes;
    bool in_core;
    const struct matrix *favoured; /* out of core, the one that has most of the strips */

    struct encodings encodings;

    /* Rings of pinned buffers: for pieces on their way up, and columns on their way down. */
    char *staging[STAGING_BUFFERS], *landing[LANDING_BUFFERS];
    unsigned staged, landed;
};

/* Takes a GPU that has proved itself with these methods, as a graph does. Without them the answer
 * is GPU_TOO_SMALL, and they are added to *lacking. A fault is added to `faults`. */
enum gpu_answer site_take(struct gpu_pool *pool, int device, const struct gpu_needs *needs,
                          unsigned methods, unsigned *lacking, struct faults *faults,
                          struct gpu **taken);

/* Counts what this thread holds: a graph's GPUs, or an arena outside a graph. While it holds more
 * than one such thing it waits for no memory, since it might be waiting for itself. */
void sites_count_holding(int change);

#endif
