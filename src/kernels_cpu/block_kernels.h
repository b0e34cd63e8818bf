/* The typed work on blocks that is not a primitive, for one instruction set and precision: that of
 * a scratchpad product, of pivoted Cholesky, and of a factor's update. */
#ifndef ASHLAR_KERNELS_CPU_BLOCK_KERNELS_H
#define ASHLAR_KERNELS_CPU_BLOCK_KERNELS_H

#include <ashlar/scratchpad.h>

#include "base/primitives/executor.h"
#include "kernels_cpu/blocks.h"

/* A number or, with `element` set, a semiring's scalar. */
struct factor {
    double re, im;
    const void *element;
};

#define FACTOR_ZERO ((struct factor){0, 0, NULL})
#define FACTOR_ONE ((struct factor){1, 0, NULL})

static inline bool factor_is(struct factor f, double value)
{
    return !f.element && f.re == value && f.im == 0;
}

/* The room that one rotation takes: two elements and two reals. */
#define ROTATION_ELEMENTS(in_complex) ((in_complex) ? 3 : 4)

/* A block of a factor L on its way to that of L L^H + V V^H, or of L L^H - V V^H. */
struct sweep {
    struct view l;
    struct view v;   /* the same rows of V, which change too; not an adjoint */
    void *rotations; /* from the block's first column on, with one for each column of V */
    bool downdates;
    bool writes; /* if not, L is left as it is, and all else gets the same bits */
};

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

    /* A is the lower triangle of a Hermitian matrix, in which index j is to be exchanged with p >=
     * j. For rows from `first` > j: the new column j goes to `column`, and the old one takes the
     * place of row and column p. The diagonal is left alone. */
    void (*take_column)(struct view a, int64_t j, int64_t p, int64_t first, struct view column);

    /* column -= A row^H. Both factors are packed, or neither is. */
    void (*subtract_projection)(const struct executor *x, struct view a, struct view row,
                                struct view column);

    /* to = factor column, and diagonal -= |to|^2. `to` may be packed. */
    void (*scale_column)(struct view column, double factor, struct view to, double *diagonal);

    /* Unlike laswp's, this A may be packed. It is not an adjoint. */
    void (*exchange_rows)(struct view a, int64_t i, int64_t p);

    /* For a small block on the diagonal. Returns 0, or the first row, from 1, whose new diagonal
     * element is not positive and finite. */
    int64_t (*make_rotations)(const struct sweep *sweep);

    /* For a block below it. */
    void (*apply_rotations)(const struct sweep *sweep);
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
