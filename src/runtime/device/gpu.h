/* What one call holds on one GPU: streams, threads, an arena and pinned memory. It outlasts the
 * call, so that the next one starts and allocates nothing. */
#ifndef ASHLAR_RUNTIME_DEVICE_GPU_H
#define ASHLAR_RUNTIME_DEVICE_GPU_H

#include "base/memory.h"
#include "base/threads.h"
#include "runtime/device/plugin.h"

enum { GPU_THREADS = 2 };

struct gpu {
    const struct device_driver *driver;
    int device;
    struct stream *streams[STREAM_ROLES];
    struct runner runners[GPU_THREADS];
    struct errand errands[GPU_THREADS];
    struct memory arena, pinned;
    bool bare; /* it serves outside graphs, and has only the solver's stream */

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
    int64_t solver_rows, solver_cols; /* see reserve_solver */
    bool solver_pivots;
    int64_t cap; /* the most that `held` may reach */
    bool bare;
    bool no_solver; /* it needs none of the solver's workspace, and may fill the cap without it */
};

enum gpu_answer { GPU_READY, GPU_TOO_SMALL, GPU_FAULTY };

/* What this thread's latest failure in the driver means. */
enum gpu_answer gpu_failure(const struct device_driver *driver);

/* *opened is NULL unless it is ready. */
enum gpu_answer gpu_open(const struct device_driver *driver, int device, bool bare, int64_t *held,
                         struct gpu **opened);

/* Makes the arena ample, or else as large as the cap and the free memory allow. */
enum gpu_answer gpu_reserve(struct gpu *gpu, const struct gpu_needs *needs);

/* Frees its device memory, and keeps its streams. */
void gpu_trim(struct gpu *gpu);

/* Whether the program has reset the device since it was opened. It may then only be closed. */
bool gpu_has_lapsed(const struct gpu *gpu);

void gpu_close(struct gpu *gpu);

#endif
