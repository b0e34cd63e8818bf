/* The typed work on the blocks of a scratchpad product, for one instruction set and precision. */
#ifndef ASHLAR_KERNELS_CPU_BLOCK_KERNELS_H
#define ASHLAR_KERNELS_CPU_BLOCK_KERNELS_H

#include <ashlar/scratchpad.h>

#include "base/primitives/executor.h"
#include "kernels_cpu/blocks.h"
#include "kernels_cpu/plain_product.h"

struct block_kernels {
    int64_t vector_bytes, tile_rows, tile_cols;
    int64_t largest_solve;

    /* As in struct primitives. A solve packs its triangle and one sliver into the scratch. */
    void (*copy)(const struct executor *x, struct view from, struct view to);
    void (*add)(const struct executor *x, double alpha, struct view from, struct view to);
    void (*solve)(const struct executor *x, struct view t, struct view b);

    /* For a semiring, q->algebra is set, and A is packed with its spare rows filled. */
    void (*multiply)(const struct block_product *q);

    /* x = factor x, or factor conj(x). A factor of zero does not read x. */
    void (*scale)(void *x, int64_t count, struct factor factor, bool conjugate);

    /* Sets one element to 1, or else to its real part. */
    void (*set_diagonal)(void *x, bool unit);

    /* A whole product, of numbers. C is not transposed, and neither alpha nor any size is zero. It
     * takes PLAIN_SCRATCH_BYTES, and a solve what the trsm primitive does. */
    void (*plain)(const struct executor *x, const struct plain_product *p);
};

/* What + and * mean in one call. */
struct algebra {
    const struct block_kernels *kernels;
    const ashlar_semiring_kernels *semiring; /* NULL for numbers */
    const void *constants;
    const void *alpha; /* a semiring's factor of C, in the copy for a block's first step */
    bool swapped;      /* the product has been transposed, so its A is the caller's B */
};

/* The four copies of a typed table. */
#define DECLARE_EACH_PRECISION(tag, name) \
    extern const struct tag name##_0, name##_1, name##_2, name##_3
#define EACH_PRECISION(name)                       \
    {                                              \
        &name##_0, &name##_1, &name##_2, &name##_3 \
    }

DECLARE_EACH_PRECISION(block_kernels, block_kernels_portable);

/* Every build has these, bare metal's too. Their vectors have 16 bytes. */
static inline const struct block_kernels *portable_block_kernels(enum precision precision)
{
    return (const struct block_kernels *[])EACH_PRECISION(block_kernels_portable)[precision];
}

#endif
