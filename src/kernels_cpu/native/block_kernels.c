#include "kernels_cpu/block_kernels.h"

#include "kernels_cpu/native/native.h"
#include "kernels_cpu/native/plain.h"

/* A semiring's tile starts from C, so the fetch is always of the next one. */
static void update_tile(const struct tile_product *p)
{
    const struct algebra *algebra = p->block->algebra;
    ashlar_tile tile = {.rows = p->rows,
                        .cols = p->cols,
                        .depth = p->depth,
                        .b = p->b,
                        .alpha = algebra->alpha,
                        .b_step = p->b_step,
                        .b_next = p->b_next,
                        .ldc = p->c_step,
                        .swapped = algebra->swapped,
                        .constants = algebra->constants};
    for (int64_t i = 0; i <= p->more; i++) {
        tile.a = p->a + i * p->a_next;
        tile.c = p->c + i * MR;
        tile.b_ahead = b_ahead_of(p, i);
        tile.c_ahead = c_ahead_of(p, i);
        algebra->semiring->update(&tile);
    }
}

static bool is_finite(scalar z)
{
    return __builtin_isfinite(re(z)) && __builtin_isfinite(im(z));
}

/* Sums one element of C again, if it is NaN, over the bands alone. */
static void mend(const struct block_product *q, int64_t i, int64_t j)
{
    scalar *c = stored_at(&q->c, i, j), sum = 0;
    if (!__builtin_isnan(largest_part(*c)))
        return;
    int64_t first = max64(band_first_row(q->b_band, j), i - q->a_band.highest);
    int64_t end = min64(band_end_row(q->b_band, j, q->a.cols), i + 1 - q->a_band.lowest);
    for (int64_t k = first; k < end && !__builtin_isnan(re(sum)); k++) {
        scalar b = q->b.adjoint ? *stored_at(&q->b, j, k) : *stored_at(&q->b, k, j);
        sum += times(*stored_at(&q->a, i, k), q->b.adjoint != q->conjugate_b ? conjugate(b) : b);
    }
    *c = sum * (real)q->alpha;
}

/* A register tile that straddles a triangle's edge multiplies some of its zeros, which turns an
 * infinity or NaN in the other factor into NaN where it has no part. Any such value shows in the
 * product by the triangle's longest row or column. */
static void undo_products_by_zeros(const struct block_product *q)
{
    const struct view *c = &q->c;
    if (!band_covers(q->a_band, c->rows, q->a.cols)) {
        int64_t longest = band_is_lower(q->a_band) ? c->rows - 1 : 0;
        for (int64_t j = 0; j < c->cols; j++)
            for (int64_t i = 0, end = is_finite(*stored_at(c, longest, j)) ? 0 : c->rows; i < end;
                 i++)
                mend(q, i, j);
    } else if (!band_covers(q->b_band, q->a.cols, c->cols)) {
        int64_t longest = band_is_lower(q->b_band) ? 0 : c->cols - 1;
        for (int64_t i = 0; i < c->rows; i++)
            for (int64_t j = 0, end = is_finite(*stored_at(c, i, longest)) ? 0 : c->cols; j < end;
                 j++)
                mend(q, i, j);
    }
}

/* A triangular factor is one step deep, so its product is never added to C. */
static void multiply(const struct block_product *q)
{
    multiply_block(q, q->algebra ? update_tile : multiply_tile);
    if (!q->algebra)
        undo_products_by_zeros(q);
}

/* A real factor keeps the parts apart, so that a NaN in one does not reach the other. */
SPECIALIZED vec scaled(vec v, scalar factor, bool conjugated)
{
    v = conjugated ? vec_conjugate(v) : v;
    return im(factor) == 0 ? v * re(factor) : vec_scale(v, factor);
}

static void scale(void *data, int64_t count, struct factor factor, bool conjugated)
{
    scalar *x = data, by = make_scalar((real)factor.re, (real)factor.im);
    if (factor_is(factor, 0)) {
        __builtin_memset(x, 0, count * sizeof *x);
        return;
    }
    int64_t i = 0;
    for (; i + WIDTH <= count; i += WIDTH)
        vec_store(x + i, scaled(vec_load(x + i), by, conjugated));
    lane_mask rest = scalars_between(0, count - i);
    vec_store_masked(x + i, rest, scaled(vec_load_masked(x + i, rest), by, conjugated));
}

static void set_diagonal(void *element, bool unit)
{
    scalar *x = element;
    *x = unit ? 1 : re(*x);
}

const struct block_kernels VARIANT(block_kernels) = {
    .vector_bytes = VECTOR_BYTES,
    .tile_rows = MR,
    .tile_cols = NR,
    .largest_solve = LARGEST_TRIANGLE,
    .copy = move_copy,
    .solve = native_trsm,
    .multiply = multiply,
    .scale = scale,
    .add = move_add,
    .set_diagonal = set_diagonal,
    .plain = plain_level3,
};
