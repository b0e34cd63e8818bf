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
    uint64_t peers_asked, peers; /* bits by device */

    int64_t *held;   /* device bytes, over all of a context's calls on this device */
    int64_t counted; /* this one's part of them */
    struct gpu *next;
};

/* The arena's size: with all it could use, the least that is worth starting with, and the least
 * that works. */
struct arena_sizes {
    int64_t ample, worthwhile, least;
};

struct gpu_needs {
    struct arena_sizes arena;
    int64_t pinned_bytes;
    enum precision precision;
    int64_t solver_rows, solver_cols; /* see reserve_solver; no columns means no solver calls */
    int64_t cap;                      /* the most that `held` may reach */
};

enum gpu_answer { GPU_READY, GPU_TOO_SMALL, GPU_FAULTY };

/* *opened is NULL unless it is ready. */
enum gpu_answer gpu_open(const struct device_driver *driver, int device, int64_t *held,
                         struct gpu **opened);

/* Makes the arena ample, or else as large as the cap and the free memory allow. */
enum gpu_answer gpu_reserve(struct gpu *gpu, const struct gpu_needs *needs);

/* Frees its device memory, and keeps its streams. */
void gpu_trim(struct gpu *gpu);

/* Whether it can copy straight from the other device. */
bool gpu_reach(struct gpu *gpu, int device);

void gpu_close(struct gpu *gpu);

#endif
