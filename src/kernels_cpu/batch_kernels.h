/* Batches of small matrices, each of which takes one lane of the vectors. */
#ifndef ASHLAR_KERNELS_CPU_BATCH_KERNELS_H
#define ASHLAR_KERNELS_CPU_BATCH_KERNELS_H

#include "base/batch.h"

enum { BATCH_KERNEL_COUNT = 64 };

struct batch_kernels {
    int lanes;

    /* The scratch that `run` takes, or 0 if the matrices are too large for it. */
    int64_t (*scratch_bytes)(const struct batch *batch);

    /* Computes up to BATCH_KERNEL_COUNT matrices from `first`, but writes no `pivots`. It leaves
     * A, B and tau as they were for any that might fail or has extreme values, and returns a bit
     * for each of those. What becomes of a matrix depends on its own values alone. */
    uint64_t (*run)(const struct batch *batch, int64_t first, int64_t count, void *scratch);
};

#endif
