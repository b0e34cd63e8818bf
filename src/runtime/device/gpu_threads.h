/* Drives one GPU for the length of a call, on threads that the GPU's state keeps.
 *
 * One thread issues the GPU's kernels and all its copies, and polls their events. Solver calls may
 * block, so a second thread makes those and nothing else. */
#ifndef ASHLAR_RUNTIME_DEVICE_GPU_THREADS_H
#define ASHLAR_RUNTIME_DEVICE_GPU_THREADS_H

#include "runtime/device/gpu.h"
#include "runtime/schedule/lanes.h"
#include "runtime/timing/timeline.h"

struct gpu_thread {
    struct gpu_threads *owner;
    enum stream_role first_role, last_role;
    struct bell bell;
};

struct gpu_threads {
    /* Set before gpu_threads_init. */
    struct gpu *gpu;
    struct memory scratch[STREAM_ROLES];
    unsigned methods;

    struct engine *engine;
    struct timeline *timeline;
    int place;
    bool broken; /* a call failed, and nothing more is enqueued */
    struct executor executors[STREAM_ROLES];
    struct lane lanes[STREAM_ROLES];
    struct gpu_thread threads[GPU_THREADS];
};

void gpu_threads_init(struct gpu_threads *threads, struct engine *engine, struct timeline *timeline,
                      int place);
bool gpu_threads_start(struct gpu_threads *threads);

/* With the engine's lock held. */
void gpu_threads_wake(struct gpu_threads *threads);

/* Once the engine is ending. */
void gpu_threads_join(struct gpu_threads *threads);

#endif
