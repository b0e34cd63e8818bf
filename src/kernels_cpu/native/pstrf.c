#include "kernels_cpu/pstrf_kernels.h"

#include "base/primitives/operations.h"
#include "kernels_cpu/moves.h"

static inline scalar conjugate_if(bool condition, scalar z)
{
    return condition ? conjugate(z) : z;
}

/* Above the diagonal, column p is the conjugate of row p. */
static void take_column(struct view a, int64_t j, int64_t p, int64_t first, struct view column)
{
    int64_t down = a.adjoint ? a.ld : 1, across = a.adjoint ? 1 : a.ld;
    int64_t i = first, end = first + column.rows;
    const scalar *column_j = elements(a) + j * across;
    scalar *row_p = elements(a) + p * down, *column_p = elements(a) + p * across;
    scalar *to = elements(column);
    for (; i < min64(p, end); i++) {
        *to++ = conjugate_if(!a.adjoint, row_p[i * across]);
        row_p[i * across] = conjugate(column_j[i * down]);
    }
    if (i == p && i < end)
        *to++ = conjugate_if(!a.adjoint, column_j[i++ * down]);
    for (; i < end; i++) {
        *to++ = conjugate_if(a.adjoint, column_p[i * down]);
        column_p[i * down] = column_j[i * down];
    }
}

/* With one sliver at a time, as in gemm, a product with a vector waits for its sums and its loads.
 */
enum { SLIVERS_AT_ONCE = 4 };

static inline void subtract_slivers(const scalar *a, int64_t ld, const scalar *row, int64_t depth,
                                    scalar *column)
{
    vec sum[SLIVERS_AT_ONCE * TILE_VECTORS] = {0};
    for (int64_t k = 0; k < depth * MR; k += MR) {
        UNROLLED
        for (int64_t i = 0; i < SLIVERS_AT_ONCE * (int64_t)TILE_VECTORS; i++)
            sum[i] =
                vec_scale_add(vec_load(a + i / TILE_VECTORS * ld + i % TILE_VECTORS * WIDTH + k),
                              conjugate(row[k]), sum[i]);
    }
    UNROLLED
    for (int64_t i = 0; i < SLIVERS_AT_ONCE * (int64_t)TILE_VECTORS; i++)
        vec_store(column + i * WIDTH, vec_load(column + i * WIDTH) - sum[i]);
}

static void subtract_projection(const struct executor *x, struct view a, struct view row,
                                struct view column)
{
    int64_t first = a.sliver ? min64((MR - a.phase) % MR, a.rows) : a.rows, i = first;
    for (; i + SLIVERS_AT_ONCE * MR <= a.rows; i += SLIVERS_AT_ONCE * MR)
        subtract_slivers(stored_at(&a, i, 0), a.ld, stored_at(&row, 0, 0), a.cols,
                         elements(column) + i);
    op_gemm(x, -1, view_rows(a, 0, first), view_adjoint(row), 1, view_rows(column, 0, first));
    op_gemm(x, -1, view_rows(a, i, a.rows - i), view_adjoint(row), 1,
            view_rows(column, i, a.rows - i));
}

static void scale_column(struct view column, double factor, struct view to, double *diagonal)
{
    const scalar *from = elements(column);
    for (int64_t i = 0, run; i < to.rows; i += run) {
        scalar *part = stored_at(&to, i, 0);
        run = stored_run(&to, i, to.rows - i);
        for (int64_t r = 0; r < run; r++) {
            scalar z = from[i + r] * (real)factor;
            part[r] = z;
            diagonal[i + r] -= squared(z);
        }
    }
}

static void exchange_rows(struct view a, int64_t i, int64_t p)
{
    exchange_scalars(stored_at(&a, i, 0), stored_at(&a, p, 0), a.cols, stored_step(&a));
}

const struct pstrf_kernels VARIANT(pstrf_kernels) = {take_column, subtract_projection, scale_column,
                                                     exchange_rows};
