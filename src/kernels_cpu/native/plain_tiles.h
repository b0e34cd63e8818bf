/* The register-tiled kernels of plain products. They take any strides, and any number of rows. */
#ifndef ASHLAR_KERNELS_CPU_NATIVE_PLAIN_TILES_H
#define ASHLAR_KERNELS_CPU_NATIVE_PLAIN_TILES_H

#include "kernels_cpu/band.h"
#include "kernels_cpu/moves.h"

#define plain_outer VARIANT(plain_outer)
#define plain_dots VARIANT(plain_dots)

/* C = alpha A B + beta C, with A and B as in struct tile_product. */
struct plain_block {
    int64_t rows, cols, depth;
    const scalar *a, *b;
    scalar *c;
    int64_t a_step, b_step, b_next, c_step;
    struct band a_band, b_band; /* each holds zeros outside */
    scalar alpha, beta;
    bool conjugate_a, conjugate_b;
};

/* As sums of outer products. */
void plain_outer(const struct plain_block *q);

/* As inner products. A is given by its transpose, b_step is 1, and the bands are ignored. */
void plain_dots(const struct plain_block *q);

/* A real factor keeps the parts apart, so that a NaN in one does not reach the other. */
static inline scalar scaled_by(scalar factor, scalar z)
{
    return im(factor) == 0 ? z * re(factor) : times(factor, z);
}

static inline void add_to_scaled(scalar *c, scalar beta, scalar z)
{
    *c = beta == 0 ? z : z + scaled_by(beta, *c);
}

#endif
