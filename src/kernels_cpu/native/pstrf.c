#include "kernels_cpu/pstrf_kernels.h"

#include "kernels_cpu/moves.h"

static void bring_forward(const struct pstrf_steps *s)
{
    int64_t j = s->step, p = s->partner, column = s->order[p];
    if (p == j)
        return;
    double pivot = s->diagonal[p];
    s->order[p] = s->order[j];
    s->order[j] = column;
    s->diagonal[p] = s->diagonal[j];
    s->diagonal[j] = pivot;
    exchange_scalars(stored_at(&s->panel, j, 0), stored_at(&s->panel, p, 0), j - s->begin,
                     stored_step(&s->panel));
}

static inline scalar conjugate_if(bool condition, scalar z)
{
    return condition ? conjugate(z) : z;
}

/* The pivot's column goes to the scratch, and the step's takes its place. Above the diagonal,
 * column p is the conjugate of row p. */
SPECIALIZED void take_column(const struct pstrf_steps *s, int64_t i, int64_t end, bool adjoint)
{
    int64_t down = adjoint ? s->l.ld : 1, across = adjoint ? 1 : s->l.ld, p = s->partner;
    const scalar *column_j = elements(s->l) + s->step * across;
    scalar *row_p = elements(s->l) + p * down, *column_p = elements(s->l) + p * across;
    scalar *to = s->column;
    for (; i < min64(p, end); i++) {
        to[i] = conjugate_if(!adjoint, row_p[i * across]);
        row_p[i * across] = conjugate(column_j[i * down]);
    }
    if (i == p && i < end)
        to[i++] = conjugate_if(!adjoint, column_j[p * down]);
    for (; i < end; i++) {
        to[i] = conjugate_if(adjoint, column_p[i * down]);
        column_p[i * down] = column_j[i * down];
    }
}

/* With one sliver at a time, as in gemm, a product with a vector waits for its sums and its loads.
 */
enum { SLIVERS_AT_ONCE = 4 / PARTS };

/* l = (a - P p^H) / sqrt(pivot), where P is the panel so far, and p its pivot row; for this many
 * slivers from row `top`. Their rows outside first <= i < end get zeros. */
SPECIALIZED void project(const struct pstrf_steps *s, int64_t top, int64_t slivers, int64_t first,
                         int64_t end, real factor)
{
    int64_t step = stored_step(&s->panel), next = s->panel.sliver ? s->panel.ld : MR;
    const scalar *row = stored_at(&s->panel, s->step, 0);
    scalar *a = stored_at(&s->panel, top, 0), *column = (scalar *)s->column + top;
    vec sum[SLIVERS_AT_ONCE * TILE_VECTORS][PARTS] = {0};
    for (int64_t left = s->step - s->begin; left > 0; left--, a += step, row += step) {
        UNROLLED
        for (int64_t i = 0; i < slivers * TILE_VECTORS; i++) {
            vec v = vec_load(a + i / TILE_VECTORS * next + i % TILE_VECTORS * WIDTH);
            UNROLLED
            for (int part = 0; part < PARTS; part++)
                sum[i][part] = vec_fma(v, vec_splat(part ? im(*row) : re(*row)), sum[i][part]);
        }
    }
    UNROLLED
    for (int64_t i = 0; i < slivers * TILE_VECTORS; i++) {
        vec v = sum[i][0];
        if (IS_COMPLEX)
            v = vec_fma(vec_swap_parts(sum[i][PARTS - 1]), vec_pairs(1, -1), v);
        vec_bits keep = ~(vec_bits){0};
        if (i < TILE_VECTORS)
            keep &= lanes_from(first - top - i * WIDTH);
        if (i >= (slivers - 1) * TILE_VECTORS)
            keep &= ~lanes_from(end - top - i * WIDTH);
        v = (vec)((vec_bits)vec_load(column + i * WIDTH) & keep) - (vec)((vec_bits)v & keep);
        v *= factor;
        vec_store(column + i * WIDTH, v);
        vec_store(a + i / TILE_VECTORS * next + i % TILE_VECTORS * WIDTH, v);
    }
}

static int64_t make_rows(const struct pstrf_steps *s, int64_t first, int64_t end)
{
    real factor = (real)(1 / __builtin_sqrt(s->diagonal[s->step]));
    if (s->l.adjoint)
        take_column(s, first, end, true);
    else
        take_column(s, first, end, false);

    int64_t top = first / MR * MR;
    for (; top + (SLIVERS_AT_ONCE - 1) * MR < end; top += SLIVERS_AT_ONCE * MR)
        project(s, top, SLIVERS_AT_ONCE, first, end, factor);
    UNROLLED
    for (int64_t slivers = 1; slivers < SLIVERS_AT_ONCE; slivers++)
        if (top + (slivers - 1) * MR < end && end <= top + slivers * MR)
            project(s, top, slivers, first, end, factor);

    const scalar *restrict column = s->column;
    double *restrict diagonal = s->diagonal;
    for (int64_t i = first; i < end; i++)
        diagonal[i] -= squared(column[i]);
    return best_pivot(diagonal, first, end);
}

static void store(const struct pstrf_steps *s)
{
    enum { TINY = 12 };
    int64_t n = s->l.rows, down = s->l.adjoint ? s->l.ld : 1, across = s->l.adjoint ? 1 : s->l.ld;
    if (n > TINY && s->step > 0)
        move_copy(NULL, view_unit(view_cols(s->panel, 0, s->step), SHAPE_LOWER),
                  view_cols(s->l, 0, s->step));
    for (int64_t i = 1; n <= TINY && i < n; i++) {
        const scalar *row = stored_at(&s->panel, i, 0);
#pragma GCC unroll 1
        for (int64_t j = 0; j < min64(i, s->step); j++)
            elements(s->l)[i * down + j * across] =
                conjugate_if(s->l.adjoint, row[j * stored_step(&s->panel)]);
    }
}

const struct pstrf_kernels VARIANT(pstrf_kernels) = {bring_forward, make_rows, store};
