/* Triangular solves and Cholesky. Both work on packed slivers, NR columns at a time: a product with
 * the columns already done, and then a solve in registers. */
#include "base/primitives/operations.h"
#include "kernels_cpu/native/native.h"
#include "kernels_cpu/native/plain.h"

/* Packing pays only beyond these. */
enum { SMALL_TRIANGLE = 12, SMALL_SOLVE = 100, SMALL_CHOLESKY = 20 };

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

/* A packed triangle to solve with. */
struct triangle {
    struct view l;
    bool divides; /* by some pivot, for want of a safe reciprocal */
    scalar reciprocals[LARGEST_TRIANGLE];
};

/* One sliver of a solve. */
struct sliver {
    struct view b, x, copy; /* x is packed, and so is `copy`, unless it has no data */
    bool has_next;          /* B goes on below */
};

/* For the tile in column j: the one below it in B, and a later one of the copy. A store to a line
 * that another core has read would otherwise hold up those behind it. */
SPECIALIZED void fetch_ahead(const struct sliver *s, int64_t j)
{
    const int64_t line = 64 / sizeof(scalar), ld = s->b.ld;
    if (s->has_next && s->b.adjoint) {
        for (int64_t i = 0; j % line < NR && i < MR; i++)
            __builtin_prefetch(elements(s->b) + j + (MR + i) * ld, 1, 3);
    } else if (s->has_next) {
        UNROLLED
        for (int64_t k = 0; k < NR; k++) {
            UNROLLED
            for (int64_t i = 0; i < MR; i += line)
                __builtin_prefetch(elements(s->b) + 2 * MR - 1 - i + (j + k) * ld, 1, 3);
        }
    }
    for (int64_t i = 0; s->copy.data && i * SHARED_SLIVER < s->b.rows; i++) {
        const scalar *tile = elements(s->copy) + i * s->copy.ld + (j + 2 * NR) * SHARED_SLIVER;
        UNROLLED
        for (int64_t k = 0; k < NR * SHARED_SLIVER; k += line)
            __builtin_prefetch(tile + k, 1, 3);
    }
}

/* With `direct`, tiles of NR columns come from B and go back there. Others stay within x.
 */
static void solve_tiles(const struct triangle *t, const struct sliver *s, bool direct)
{
    bool forward = t->l.shape == SHAPE_LOWER;
    int64_t rows = s->b.rows, n = s->b.cols, steps = ceil_div(n, NR);
    struct view c = direct ? s->b : s->x;
    struct tile_finish f = {
        .c_step = stored_step(&c), .c_adjoint = c.adjoint, .copy_gap = stored_gap(&s->copy)};
    for (int64_t step = 0; step < steps; step++) {
        int64_t j = (forward ? step : steps - 1 - step) * NR;
        int64_t cols = min64(NR, n - j), start = forward ? j : j + cols - 1;
        f.depth = forward ? j : n - j - cols;
        f.solve = (struct tile_solve){rows,
                                      cols,
                                      elements(s->x) + start * MR,
                                      stored_at(&t->l, start, start),
                                      t->reciprocals + start,
                                      forward ? 1 : -1};
        if (rows % WIDTH == 0 && cols == NR && !t->divides) {
            f.c = elements(c) + (c.adjoint ? j : j * f.c_step);
            f.copy = direct && s->copy.data ? elements(s->copy) + j * SHARED_SLIVER : NULL;
            fetch_ahead(s, j);
            finish_tile(&f);
        } else {
            subtract_finished(elements(s->x), rows, &t->l, j, cols, forward ? 0 : j + cols, f.depth,
                              band_everything());
            solve_tile(&f.solve);
        }
    }
}

/* B L^-H goes to all three of the sliver's views. */
static void solve_sliver(const struct triangle *t, const struct sliver *s)
{
    bool direct =
        s->b.rows % WIDTH == 0 && !t->divides && !s->b.sliver && (TURNS_TILES || !s->b.adjoint);
    int64_t first = direct ? s->b.cols - s->b.cols % NR : 0, count = s->b.cols - first;
    if (count == 0) {
        solve_tiles(t, s, direct);
        return;
    }
    struct view b = view_cols(s->b, first, count), x = view_cols(s->x, first, count);
    move_copy(NULL, b, x);
    solve_tiles(t, s, direct);
    move_copy(NULL, x, b);
    if (s->copy.data)
        move_copy(NULL, x, view_cols(s->copy, first, count));
}

static void solve_packed(const struct executor *outer, struct view t, struct view b,
                         struct view copy)
{
    struct executor x = *outer;
    int64_t n = t.rows;
    struct triangle packed;
    packed.l = view_shaped(scratch_packed(&x, n, n), shape_mirrored(t.shape));
    packed.divides = false;
    struct sliver s = {.x = scratch_packed(&x, MR, n)};
    move_copy(&x, view_adjoint(t), packed.l);
    for (int64_t j = 0; j < n; j++) {
        packed.reciprocals[j] = t.unit ? 1 : safe_reciprocal(*stored_at(&packed.l, j, j));
        packed.divides |= packed.reciprocals[j] == 0;
    }
    for (int64_t row = 0; row < b.rows; row += MR) {
        s.x.rows = min64(MR, b.rows - row);
        s.b = view_rows(b, row, s.x.rows);
        if (copy.data)
            s.copy = view_rows(copy, row, s.x.rows);
        s.has_next = row + MR < b.rows;
        solve_sliver(&packed, &s);
    }
}

static int64_t first_half(int64_t n)
{
    return round_up(n / 2, MR);
}

void trsm_by_halves(const struct executor *x, struct view t, struct view b, int64_t leaf)
{
    if (t.rows <= leaf) {
        solve_packed(x, t, b, (struct view){0});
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
__attribute__((noinline)) static void solve_rows(const struct executor *x, const struct view *t,
                                                 const struct view *b)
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

/* Whether B's columns are worth turning into rows, for vectors across the right-hand sides.
 * Substitution keeps up only with short real vectors, and when it needs no inner products. */
static inline bool should_turn(const struct view *t, int64_t sides)
{
    if (sides < clamp(WIDTH, 4, UNPACKED_SIDES) || t->rows < SMALL_TRIANGLE)
        return false;
    return t->adjoint ? (LANES > 4 || IS_COMPLEX) && t->rows <= LARGEST_TRIANGLE / 2
                      : t->rows <= 2 * LARGEST_TRIANGLE;
}

/* Only whole slivers repay the packing of the triangle, and it takes a few of them. */
__attribute__((noinline)) static void solve_many_columns(const struct executor *x,
                                                         const struct view *t, const struct view *b)
{
    bool packs = b->rows >= max64(2 * MR, UNPACKED_SIDES + 1) &&
                 t->rows >= (IS_SINGLE ? LARGEST_TRIANGLE / 3 : 2 * (int64_t)SMALL_TRIANGLE);
    int64_t done = packs ? b->rows - b->rows % MR : 0;
    if (packs)
        trsm_by_halves(x, *t, view_rows(*b, 0, done), LARGEST_TRIANGLE);
    for (; should_turn(t, b->rows - done); done += min64(MR, b->rows - done)) {
        struct view part = view_rows(*b, done, min64(MR, b->rows - done));
        struct view turned = view_of(PRECISION, x->scratch, part.rows, part.cols, MR);
        move_copy(x, part, turned);
        if (!plain_solve(t, &turned))
            break;
        move_copy(x, turned, part);
    }
    if (done < b->rows)
        solve_columns(t, elements(*b) + done * b->ld, b->ld, b->rows - done);
}

void trsm_at(const struct executor *x, const struct view *t, const struct view *b)
{
    bool is_plain = !t->sliver && !b->sliver, are_few = b->rows <= UNPACKED_SIDES;
    if (is_plain && !b->adjoint && b->rows > 2 && max64(b->rows, t->rows) <= SMALL_SOLVE &&
        plain_solve(t, b))
        return;
    if (is_plain && b->adjoint && (b->rows < 4 || t->rows < SMALL_TRIANGLE))
        solve_columns(t, elements(*b), b->ld, b->rows);
    else if (is_plain && b->adjoint)
        solve_many_columns(x, t, b);
    else if (is_plain && !b->adjoint && are_few && b->rows * b->cols <= MOST_TURNED)
        solve_rows(x, t, b);
    else
        trsm_by_halves(x, *t, *b, LARGEST_TRIANGLE);
}

void native_trsm(const struct executor *x, struct view t, struct view b)
{
    trsm_at(x, &t, &b);
}

void native_trsm_and_pack(const struct executor *x, struct view t, struct view b, struct view copy)
{
    if (t.rows <= LARGEST_TRIANGLE && b.rows > UNPACKED_SIDES && copy.phase == 0) {
        solve_packed(x, t, b, copy);
        return;
    }
    native_trsm(x, t, b);
    move_copy(x, b, copy);
}

/* Element (i, j) is at a[i * down + j * across]. Cholesky commutes with conjugation, so an adjoint
 * is taken as a transpose. */
SPECIALIZED int64_t factor_in_place(scalar *a, int64_t n, int64_t down, int64_t across)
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

/* Factors the block on the diagonal in the sliver from row i, whose earlier columns are done. */
static int64_t factor_block(struct triangle *t, int64_t i, int64_t end)
{
    const struct view *l = &t->l;
    for (int64_t j = i; j < end; j += NR) {
        int64_t cols = min64(NR, end - j), rows = end - j;
        scalar *reciprocals = t->reciprocals + j, *diagonal = stored_at(l, j, j);
        subtract_finished(stored_at(l, j, 0), rows, l, j, cols, 0, j, (struct band){0, UNBOUNDED});
        int64_t pivot = cols == NR ? factor_diagonal(diagonal, NR, reciprocals)
                                   : factor_diagonal(diagonal, cols, reciprocals);
        if (pivot)
            return j + pivot;
        solve_tile(
            &(struct tile_solve){rows - cols, cols, diagonal + cols, diagonal, reciprocals, 1});
    }
    return 0;
}

/* By slivers from the top, each of which is a solve with those above it. */
__attribute__((noinline)) static int64_t factor_packed(const struct executor *outer, struct view a)
{
    struct executor x = *outer;
    struct triangle t;
    t.l = view_shaped(scratch_packed(&x, a.rows, a.rows), SHAPE_LOWER);
    t.divides = false;
    int64_t pivot = 0;
    for (int64_t i = 0; i < a.rows && !pivot; i += MR) {
        int64_t rows = min64(MR, a.rows - i);
        struct view block = view_diagonal_block(a, i, rows);
        move_copy(&x, block, view_diagonal_block(t.l, i, rows));
        solve_sliver(&t,
                     &(struct sliver){view_block(a, i, 0, rows, i), view_block(t.l, i, 0, rows, i),
                                      .has_next = i + MR < a.rows});
        pivot = factor_block(&t, i, i + rows);
        move_copy(&x, view_diagonal_block(t.l, i, rows), block);
    }
    return pivot;
}

__attribute__((noinline)) static int64_t factor_by_halves(const struct executor *outer,
                                                          struct view a)
{
    struct executor x = *outer;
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

int64_t potrf_at(const struct executor *x, const struct view *a)
{
    if (a->rows > SMALL_CHOLESKY || a->sliver)
        return a->rows > LARGEST_TRIANGLE ? factor_by_halves(x, *a) : factor_packed(x, *a);
    return a->adjoint ? factor_in_place(elements(*a), a->rows, a->ld, 1)
                      : factor_in_place(elements(*a), a->rows, 1, a->ld);
}

int64_t native_potrf(const struct executor *x, struct view a)
{
    return potrf_at(x, &a);
}
