/* The register-tiled kernels under every native operation. They need no OS and no heap. */
#ifndef ASHLAR_KERNELS_CPU_NATIVE_MICROKERNELS_H
#define ASHLAR_KERNELS_CPU_NATIVE_MICROKERNELS_H

#include "kernels_cpu/blocks.h"
#include "kernels_cpu/moves.h"

#define multiply_tile VARIANT(multiply_tile)
#define dot_tile VARIANT(dot_tile)
#define solve_tile VARIANT(solve_tile)

/* A tile this deep lasts as long as its own part of C takes to come from memory. A shallower one
 * fetches the next tile's. */
enum { DEEP = 128 };

/* C = alpha A B, or with `add`, C += alpha A B; for one tile of C. */
struct tile_product {
    int64_t rows, cols, depth;
    const scalar *a, *b;
    scalar *c;
    int64_t a_step;         /* from one column of A's storage to the next */
    int64_t b_step, b_next; /* from B(k, j) to B(k + 1, j), and to B(k, j + 1); one of them is 1 */
    int64_t c_step;
    real alpha;
    bool add, conjugate_b;
    struct band band;      /* the elements of C to touch */
    const scalar *ahead;   /* what a later tile will read of B: fetched in step with `b` */
    const scalar *c_ahead; /* a tile of C to fetch early, or NULL */
    const struct block_product *block; /* that the tile is part of, if there is one */
};

/* Up to MR x NR, as a sum of outer products. */
void multiply_tile(const struct tile_product *p);

#define DOT_ROWS NR
#define DOT_COLS 3

/* Up to DOT_ROWS x DOT_COLS, as inner products. A is given by its adjoint, and b_step is 1. It
 * needs no packing, and ignores `conjugate_b`, `band` and `c_ahead`. */
void dot_tile(const struct tile_product *p);

/* X = X L^-H, for up to MR x NR scalars of a packed sliver and a packed diagonal block L. */
struct tile_solve {
    int64_t rows, cols;
    scalar *x;
    const scalar *l;
    const scalar *reciprocals; /* of the diagonal's conjugates; 0 where only division is safe */
    int64_t direction;         /* 1 for a lower L; -1 for an upper, with all three at their ends */
};

void solve_tile(const struct tile_solve *s);

#endif
