/* The rotations that update or downdate a Cholesky factor, on views in host memory. */
#ifndef ASHLAR_KERNELS_CPU_ROTATION_KERNELS_H
#define ASHLAR_KERNELS_CPU_ROTATION_KERNELS_H

#include "base/view.h"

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

struct rotation_kernels {
    /* For a small block on the diagonal. Returns 0, or the first row, from 1, whose new diagonal
     * element is not positive and finite. */
    int64_t (*make)(const struct sweep *sweep);

    /* For a block below it. */
    void (*apply)(const struct sweep *sweep);
};

#endif
