/* What one call holds on one GPU: streams, an arena and pinned memory. It outlasts the call, so
 * that the next one allocates nothing. */
#ifndef ASHLAR_RUNTIME_GPU_H
#define ASHLAR_RUNTIME_GPU_H

#include "runtime/memory.h"
#include "runtime/plugin.h"
#include "runtime/threads.h"

struct gpu {
    const struct device_driver *driver;
    int device;
    struct stream *streams[STREAM_ROLES];
    struct memory arena, pinned;

    atomic_int_least64_t *held; /* device bytes, over all of a context's calls on this device */
    int64_t counted;            /* this one's part of them */
    struct gpu *next;
};

struct gpu_needs {
    int64_t arena_bytes, pinned_bytes;
    enum precision precision;
    int64_t solver_rows, solver_cols; /* see reserve_solver; no columns means no solver calls */
    int64_t cap;                      /* the most that `held` may reach */
};

/* NULL on failure. */
struct gpu *gpu_open(const struct device_driver *driver, int device, atomic_int_least64_t *held);

bool gpu_reserve(struct gpu *gpu, const struct gpu_needs *needs);
void gpu_close(struct gpu *gpu);

#endif
