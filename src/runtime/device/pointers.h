/* Tells CUDA's pointers from the host's, without loading or starting CUDA. */
#ifndef ASHLAR_RUNTIME_DEVICE_POINTERS_H
#define ASHLAR_RUNTIME_DEVICE_POINTERS_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Whether the process has loaded CUDA's driver. If not, all its memory is the host's. */
bool cuda_is_loaded(void);

/* A clock that is cheap to read, and moves every 10 ms or sooner. The loader's list has one lock
 * for the process, so a thread looks at it once in a tick. NVIDIA's driver takes far longer than
 * that from being loaded to giving out memory. */
static inline int64_t coarse_tick(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &t);
    return (int64_t)t.tv_sec << 30 | t.tv_nsec;
}

/* The tick in which this thread may take it that cuda_is_loaded is false, or 0. */
int64_t tick_without_cuda(void);

/* Managed memory is either's. */
enum memory_owner { OWNER_HOST, OWNER_EITHER, OWNER_DEVICE };

/* Only if CUDA is loaded. */
enum memory_owner owner_of_memory(const void *address);

#endif
