/* Triangular solves and Cholesky. Both work on packed slivers, NR columns at a time: a product with
 * the columns already done, and then a solve in registers. */
#include "base/primitives/operations.h"
#include "kernels_cpu/native/native.h"

/* Packing pays only beyond these. */
enum { SMALL_TRIANGLE = 32, SMALL_CHOLESKY = 12 };

/* The most scalars of B that are turned into columns. */
enum { MOST_TURNED = 1 << 15 };

/* X[:, j..] -= X[:, done] L[j.., done]^H, for `cols` columns and `depth` finished ones. `x` points
 * into column 0 of a sliver. */
static void subtract_finished(scalar *x, int64_t rows, const struct view *l, int64_t j,
                              int64_t cols, int64_t done, int64_t depth, struct band band)
{
    if (depth == 0)
        return;
    multiply_tile(&(struct tile_product){.rows = rows,
                                         .cols = cols,
                                         .depth = depth,
                                         .a = x + done * MR,
                                         .b = stored_at(l, j, done),
                                         .c = x + j * MR,
                                         .a_step = MR,
                                         .b_step = MR,
                                         .b_next = 1,
                                         .c_step = MR,
                                         .alpha = -1,
                                         .add = true,
                                         .conjugate_b = true,
                                         .band = band});
}

/* 1 / conj(d), or 0 if that would overflow or lose digits. */
static scalar safe_reciprocal(scalar d)
{
    return is_invertible(d) ? inverse(conjugate(d)) : 0;
}

/* X = X L^-H */
static void solve_sliver(struct view x, const struct view *l, const scalar *reciprocals)
{
    bool forward = l->shape == SHAPE_LOWER;
    int64_t steps = ceil_div(x.cols, NR);
    for (int64_t step = 0; step < steps; step++) {
        int64_t j = (forward ? step : steps - 1 - step) * NR;
        int64_t cols = min64(NR, x.cols - j), start = forward ? j : j + cols - 1;
        subtract_finished(elements(x), x.rows, l, j, cols, forward ? 0 : j + cols,
                          forward ? j : x.cols - j - cols, band_everything());
        solve_tile(&(struct tile_solve){x.rows, cols, stored_at(&x, 0, start),
                                        stored_at(l, start, start), reciprocals + start,
                                        forward ? 1 : -1});
    }
}

static void solve_packed(const struct executor *outer, struct view t, struct view b)
{
    struct executor x = *outer;
    int64_t n = t.rows;
    struct view l = view_shaped(scratch_packed(&x, n, n), shape_mirrored(t.shape));
    struct view sliver = scratch_packed(&x, MR, n);
    scalar reciprocals[LARGEST_TRIANGLE];
    move_copy(&x, view_adjoint(t), l);
    for (int64_t j = 0; j < n; j++)
        reciprocals[j] = t.unit ? 1 : safe_reciprocal(*stored_at(&l, j, j));

    for (int64_t row = 0; row < b.rows; row += MR) {
        sliver.rows = min64(MR, b.rows - row);
        struct view part = view_rows(b, row, sliver.rows);
        move_copy(&x, part, sliver);
        solve_sliver(sliver, &l, reciprocals);
        move_copy(&x, sliver, part);
    }
}

static int64_t first_half(int64_t n)
{
    return round_up(n / 2, MR);
}

void trsm_by_halves(const struct executor *x, struct view t, struct view b, int64_t leaf)
{
    if (t.rows <= leaf) {
        solve_packed(x, t, b);
        return;
    }
    int64_t half = first_half(t.rows);
    int64_t first = t.shape == SHAPE_UPPER ? 0 : t.rows - half;
    int64_t second = t.shape == SHAPE_UPPER ? half : 0, rest = t.rows - half;
    trsm_by_halves(x, view_diagonal_block(t, first, half), view_cols(b, first, half), leaf);
    op_gemm(x, -1, view_cols(b, first, half), view_block(t, first, second, half, rest), 1,
            view_cols(b, second, rest));
    trsm_by_halves(x, view_diagonal_block(t, second, rest), view_cols(b, second, rest), leaf);
}

/* B T^-1 = (T^-H B^H)^H */
static void solve_rows(const struct executor *x, const struct view *t, const struct view *b)
{
    scalar *columns = (scalar *)x->scratch, *rows = elements(*b);
    for (int64_t j = 0; j < b->cols; j++)
        for (int64_t i = 0; i < b->rows; i++)
            columns[j + i * b->cols] = conjugate(rows[i + j * b->ld]);
    solve_columns(t, columns, b->cols, b->rows);
    for (int64_t j = 0; j < b->cols; j++)
        for (int64_t i = 0; i < b->rows; i++)
            rows[i + j * b->ld] = conjugate(columns[j + i * b->cols]);
}

void native_trsm(const struct executor *x, struct view t, struct view b)
{
    bool is_plain = !t.sliver && !b.sliver;
    if (is_plain && b.adjoint && (b.rows <= UNPACKED_SIDES || t.rows <= SMALL_TRIANGLE))
        solve_columns(&t, elements(b), b.ld, b.rows);
    else if (is_plain && !b.adjoint && b.rows <= UNPACKED_SIDES && b.rows * b.cols <= MOST_TURNED)
        solve_rows(x, &t, &b);
    else
        trsm_by_halves(x, t, b, LARGEST_TRIANGLE);
}

/* Element (i, j) is at a[i * down + j * across]. Cholesky commutes with conjugation, so an adjoint
 * is taken as a transpose. */
static int64_t factor_in_place(scalar *a, int64_t n, int64_t down, int64_t across)
{
    for (int64_t j = 0; j < n; j++) {
        scalar *row = a + j * down, *column = a + j * across;
        real square = re(row[j * across]);
#pragma GCC unroll 1
        for (int64_t k = 0; k < j; k++)
            square -= squared(row[k * across]);
        if (!(square > 0))
            return j + 1;
        real root = REAL_MATH(sqrt)(square);
        row[j * across] = root;
        for (int64_t i = j + 1; i < n; i++) {
            scalar sum = column[i * down];
#pragma GCC unroll 1
            for (int64_t k = 0; k < j; k++)
                sum -= times(a[i * down + k * across], conjugate(row[k * across]));
            column[i * down] = sum / root;
        }
    }
    return 0;
}

/* Cholesky of up to NR x NR scalars of a sliver, in registers. */
SPECIALIZED int64_t factor_diagonal(scalar *d, int64_t n, scalar reciprocals[NR])
{
    scalar l[NR][NR] = {0};
    UNROLLED
    for (int64_t j = 0; j < NR && j < n; j++) {
        real reciprocal = 0;
        UNROLLED
        for (int64_t i = j; i < NR && i < n; i++) {
            scalar sum = d[i + j * MR];
            UNROLLED
            for (int64_t k = 0; k < j; k++)
                sum -= times(l[i][k], conjugate(l[j][k]));
            if (i > j) {
                l[i][j] = sum * reciprocal;
            } else if (re(sum) > 0) {
                l[j][j] = REAL_MATH(sqrt)(re(sum));
                reciprocals[j] = reciprocal = 1 / re(l[j][j]);
            } else {
                return j + 1;
            }
            d[i + j * MR] = l[i][j];
        }
    }
    return 0;
}

static int64_t factor_packed(const struct view *l)
{
    int64_t n = l->rows;
    for (int64_t j = 0; j < n; j += NR) {
        int64_t cols = min64(NR, n - j), rows = stored_run(l, j, n - j);
        scalar reciprocals[NR], *diagonal = stored_at(l, j, j);
        subtract_finished(stored_at(l, j, 0), rows, l, j, cols, 0, j, (struct band){0, UNBOUNDED});
        int64_t pivot = cols == NR ? factor_diagonal(diagonal, NR, reciprocals)
                                   : factor_diagonal(diagonal, cols, reciprocals);
        if (pivot)
            return j + pivot;
        solve_tile(
            &(struct tile_solve){rows - cols, cols, diagonal + cols, diagonal, reciprocals, 1});
        for (int64_t i = j + rows; i < n; i += MR) {
            rows = min64(MR, n - i);
            subtract_finished(stored_at(l, i, 0), rows, l, j, cols, 0, j, band_everything());
            solve_tile(
                &(struct tile_solve){rows, cols, stored_at(l, i, j), diagonal, reciprocals, 1});
        }
    }
    return 0;
}

__attribute__((noinline)) static int64_t factor_by_halves(const struct executor *outer,
                                                          struct view a)
{
    struct executor x = *outer;
    if (a.rows <= LARGEST_TRIANGLE) {
        struct view l = view_shaped(scratch_packed(&x, a.rows, a.rows), SHAPE_LOWER);
        move_copy(&x, a, l);
        int64_t pivot = factor_packed(&l);
        move_copy(&x, l, a);
        return pivot;
    }
    int64_t n1 = first_half(a.rows), n2 = a.rows - n1;
    struct view l11 = view_diagonal_block(a, 0, n1), l21 = view_block(a, n1, 0, n2, n1);
    int64_t pivot = native_potrf(&x, l11);
    if (pivot)
        return pivot;
    native_trsm(&x, view_adjoint(l11), l21);
    op_herk(&x, -1, l21, 1, view_diagonal_block(a, n1, n2));
    pivot = native_potrf(&x, view_diagonal_block(a, n1, n2));
    return pivot ? n1 + pivot : 0;
}

int64_t native_potrf(const struct executor *x, struct view a)
{
    if (a.rows > SMALL_CHOLESKY || a.sliver)
        return factor_by_halves(x, a);
    return factor_in_place(elements(a), a.rows, a.adjoint ? a.ld : 1, a.adjoint ? 1 : a.ld);
}
