/* The register-tiled kernels under every native operation. They need no OS and no heap. */
#ifndef ASHLAR_KERNELS_CPU_NATIVE_MICROKERNELS_H
#define ASHLAR_KERNELS_CPU_NATIVE_MICROKERNELS_H

#include "kernels_cpu/blocks.h"
#include "kernels_cpu/moves.h"

#define multiply_tile VARIANT(multiply_tile)
#define dot_tile VARIANT(dot_tile)
#define solve_tile VARIANT(solve_tile)
#define finish_tile VARIANT(finish_tile)

/* C = alpha A B, or with `add`, C += alpha A B; for one tile of C, or a run of them. */
struct tile_product {
    int64_t rows, cols, depth;
    const scalar *a, *b;
    scalar *c;
    int64_t a_step;         /* from one column of A's storage to the next */
    int64_t a_gap;          /* as stored_gap */
    int64_t b_step, b_next; /* from B(k, j) to B(k + 1, j), and to B(k, j + 1); one of them is 1 */
    int64_t c_step;
    real alpha;
    bool add, conjugate_b;
    struct band band; /* the elements of C to touch */

    /* A run has this many more tiles below the first. All are then whole, and inside the band. */
    int64_t more;
    int64_t a_next; /* from one tile's A to the next's */

    /* The first `fetching` tiles each fetch, in step with `b`, something that a later run reads of
     * B: the first from `ahead`, and each of the others from a column further on. */
    int64_t fetching;
    const scalar *ahead;
    const scalar *c_ahead; /* the tile of C that follows the run; or NULL to fetch none of C */

    const struct block_product *block; /* that the run is part of, if there is one */
};

/* Up to MR x NR for each tile, as a sum of outer products. */
void multiply_tile(const struct tile_product *p);

/* What tile number `tile` of a run should fetch of B. */
static inline const scalar *b_ahead_of(const struct tile_product *p, int64_t tile)
{
    return tile < p->fetching ? p->ahead + tile * p->b_next : p->b;
}

/* The tile of C that is computed after that one. */
static inline const scalar *c_ahead_of(const struct tile_product *p, int64_t tile)
{
    return tile < p->more ? p->c + (tile + 1) * MR : p->c_ahead;
}

#define DOT_ROWS NR
#define DOT_COLS 3

/* Up to DOT_ROWS x DOT_COLS, as inner products. A is given by its adjoint, and b_step is 1. It
 * needs no packing, and ignores `conjugate_b` and every later field but `ahead`. */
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

/* Whether finish_tile can take a C that is stored as its adjoint. */
#define TURNS_TILES (NR % WIDTH == 0)

/* X = (C - X1 L1^H) L^-H for NR columns of whole vectors, with no 0 among the reciprocals. X1 and
 * L1 are the `depth` columns that come before X and L, in the solve's direction. */
struct tile_finish {
    struct tile_solve solve;
    int64_t depth;
    scalar *c; /* from its first column; X replaces it, and it may be X */
    int64_t c_step;
    bool c_adjoint;
    scalar *copy; /* if not NULL, also receives X, in slivers SHARED_SLIVER high */
    int64_t copy_gap;
};

void finish_tile(const struct tile_finish *f);

#endif
