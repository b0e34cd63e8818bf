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
    struct band a_band, b_band; /* with `has_bands`, each holds zeros outside */
    scalar alpha, beta;
    bool has_bands, conjugate_a, conjugate_b;
};

/* As sums of outer products. */
void plain_outer(const struct plain_block *q);

/* As inner products. A is given by its transpose, b_step is 1, and the bands are ignored. */
void plain_dots(const struct plain_block *q);

/* A real factor keeps the parts apart, so that a NaN in one does not reach the other. */
INLINE scalar scaled_by(scalar factor, scalar z)
{
    return im(factor) == 0 ? z * re(factor) : times(factor, z);
}

INLINE void add_to_scaled(scalar *c, scalar beta, scalar z)
{
    *c = beta == 0 ? z : z + scaled_by(beta, *c);
}

#define SEPARATE static __attribute__((noinline))

/* In a loop that is too short to gain from the compiler's vectors. */
#define STAY_SCALAR __asm__("")

/* Stores fewer than WIDTH scalars, in pieces. */
SPECIALIZED void store_first(scalar *to, int64_t count, vec v)
{
    const scalar *from = (const scalar *)&v;
    UNROLLED
    for (int piece = WIDTH / 2; piece > 0; piece /= 2) {
        if (count & piece) {
            __builtin_memcpy(to, from, piece * sizeof *to);
            to += piece;
            from += piece;
        }
    }
}

/* As vec_dot_terms, but of a^T b unless it `conjugates`. */
SPECIALIZED vec dot_terms(const vec sum[PARTS], bool conjugates)
{
    if (!IS_COMPLEX)
        return sum[0];
    vec sign = conjugates ? vec_splat(1) : vec_pairs(1, -1);
    return vec_dot_terms((vec[]){sum[0] * sign, sum[PARTS - 1] * vec_swap_parts(sign)});
}

/* Of vectors laid end to end. */
SPECIALIZED scalar scalar_in(const vec *v, int i)
{
    return make_scalar(v[i / WIDTH][i % WIDTH * PARTS],
                       v[i / WIDTH][i % WIDTH * PARTS + PARTS - 1]);
}

#endif
