/* A context's GPU states, which its calls take and give back, and which share its memory cap. */
#ifndef ASHLAR_RUNTIME_DEVICE_GPU_POOL_H
#define ASHLAR_RUNTIME_DEVICE_GPU_POOL_H

#include "runtime/device/gpu.h"

/* It starts as zeros. */
struct gpu_pool {
    pthread_mutex_t lock; /* held while a state is made ready: one call sizes up at a time */
    pthread_cond_t returned;
    struct gpu *idle;
    int taken[MAX_GPUS];                          /* states in use that have an arena */
    unsigned arrived[MAX_GPUS], served[MAX_GPUS]; /* calls that may wait */
    int64_t held[MAX_GPUS];
};

void gpu_pool_destroy(struct gpu_pool *pool);

/* False if it is plainly too small. This does not touch the device. */
bool gpu_might_serve(int device, const struct gpu_needs *needs);

/* *taken is NULL unless it is ready. After a fault, the driver's `why` has the cause.
 *
 * With `may_wait`, a shortage that other calls cause is waited out, so that the arena is the one
 * that the call would get alone. A call takes its devices in rising order. */
enum gpu_answer gpu_pool_take(struct gpu_pool *pool, int device, const struct gpu_needs *needs,
                              bool may_wait, struct gpu **taken);
void gpu_pool_return(struct gpu_pool *pool, struct gpu *gpu);

/* Closes the state if it is idle. It may have been closed already. */
void gpu_pool_discard(struct gpu_pool *pool, int device, const struct gpu *gpu);

#endif
