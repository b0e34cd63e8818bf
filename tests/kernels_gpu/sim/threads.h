/* A simulated kernel and its threads. Blocks run one at a time. Between barriers, a block's threads
 * run one after another, in a seeded random order, and shared memory starts as NaN. */
#ifndef ASHLAR_TESTS_KERNELS_GPU_SIM_THREADS_H
#define ASHLAR_TESTS_KERNELS_GPU_SIM_THREADS_H

#include <stdbool.h>
#include <stdint.h>
#include <vector_types.h>

/* What cudaLaunchKernel is given. */
struct sim_kernel {
    const char *name;
    void (*enter)(const void *arguments);
    int64_t argument_bytes;
    char *first_shared, *end_shared;
};

/* The rest is for a running kernel. */
#pragma GCC visibility push(default)

extern struct sim_place {
    dim3 thread, block, block_size;
} sim_place;

void sim_barrier(void);

/* Where the bytes at a device address are. It checks their bounds and alignment. */
const void *sim_reach(const void *address, int64_t bytes);

void sim_store(void *address, const void *value, int64_t bytes);
void sim_raise(void *address, double value);

/* The kernel has broken a rule. It touches no more device memory, and the error sticks. */
bool sim_trap(const char *rule);

#pragma GCC visibility pop

#endif
