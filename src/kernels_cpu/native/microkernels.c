#include "kernels_cpu/native/microkernels.h"

SPECIALIZED vec load_rows(const scalar *p, bool masked, lane_mask mask)
{
    return masked ? vec_load_masked(p, mask) : vec_load(p);
}

/* Zeros in the other lanes would raise the invalid flag on meeting an infinity. NaN raises none. */
SPECIALIZED vec load_padded(const scalar *p, lane_mask mask, vec_bits padding)
{
    return (vec)((vec_bits)vec_load_masked(p, mask) | padding);
}

/* A bit for each lane of a tile's column that holds one of the rows first <= i < end. */
static inline uint64_t tile_lanes(int64_t first, int64_t end)
{
    return first < end ? (UINT64_C(1) << end * PARTS) - (UINT64_C(1) << first * PARTS) : 0;
}

/* The strides that a copy of the kernel knows, each of which frees a register. */
enum layout {
    BOTH_PACKED,   /* a_step = b_step = MR, b_next = 1 */
    B_BY_ROWS,     /* b_next = 1 */
    B_BY_COLUMNS,  /* b_step = 1 */
    ANY_STRIDES,   /* none */
    FEWER_COLUMNS, /* none, and B has fewer than NR columns */
    ONE_COLUMN
};

SPECIALIZED void clear_sums(vec sum[TILE_REAL_COLS][TILE_VECTORS], int vectors)
{
    UNROLLED
    for (int j = 0; j < TILE_REAL_COLS; j++) {
        UNROLLED
        for (int i = 0; i < vectors; i++)
            sum[j][i] = vec_zero();
    }
}

/* A complex product runs as a real one with twice the columns: A Re B, and A Im B. */
SPECIALIZED void add_outer_product(const vec rows[TILE_VECTORS], int vectors, const scalar *b,
                                   const int64_t column[NR], int real_cols,
                                   vec sum[TILE_REAL_COLS][TILE_VECTORS])
{
    UNROLLED
    for (int j = 0; j < real_cols; j++) {
        vec factor = vec_splat(((const real *)(b + column[j / PARTS]))[j % PARTS]);
        UNROLLED
        for (int i = 0; i < vectors; i++)
            sum[j][i] = vec_fma(rows[i], factor, sum[j][i]);
    }
}

/* A tile this deep lasts as long as its own part of C takes to come from memory. */
enum { DEEP = 128 };

SPECIALIZED void fetch_column(const scalar *column)
{
    const int64_t bytes = MR * sizeof(scalar);
    UNROLLED
    for (int64_t byte = 0; byte < bytes + 63; byte += 64)
        __builtin_prefetch((const char *)column + min64(byte, bytes - 1), 1, 3);
}

/* A shallow tile fetches the next one's C. A deep one fetches its own, with a stretch of work after
 * each column, since a burst holds up the loads behind it. Returns the columns left for that. */
SPECIALIZED int64_t begin_fetching(const struct tile_product *p, int64_t tile, enum layout layout)
{
    if (!p->c_ahead || layout == ONE_COLUMN)
        return 0;
    if (p->depth >= DEEP)
        return NR;
    UNROLLED
    for (int64_t j = 0; j < NR; j++)
        fetch_column(c_ahead_of(p, tile) + j * p->c_step);
    return 0;
}

SPECIALIZED void accumulate(const struct tile_product *p, int64_t tile, int vectors, bool edge,
                            bool fetches_b, enum layout layout,
                            vec sum[TILE_REAL_COLS][TILE_VECTORS])
{
    lane_mask last = scalars_between(0, p->rows - (int64_t)(vectors - 1) * WIDTH);
    vec_bits padding = lanes_from(p->rows - (int64_t)(vectors - 1) * WIDTH);
    int64_t a_step = layout == BOTH_PACKED ? MR : p->a_step;
    int64_t b_step = layout == BOTH_PACKED ? MR : layout == B_BY_COLUMNS ? 1 : p->b_step;
    int64_t b_next = layout == BOTH_PACKED || layout == B_BY_ROWS ? 1 : p->b_next;
    int64_t a_vector = WIDTH + (layout == BOTH_PACKED || SHARED_SLIVER == MR ? 0 : p->a_gap);
    int real_cols = layout == ONE_COLUMN ? PARTS : TILE_REAL_COLS;
    int64_t column[NR];
    UNROLLED
    for (int j = 0; j < NR; j++)
        column[j] = (layout == FEWER_COLUMNS ? min64(j, p->cols - 1) : j) * b_next;

    const scalar *a = p->a + tile * p->a_next, *b = p->b, *end = b + p->depth * b_step;
    ptrdiff_t ahead = b_ahead_of(p, tile) - b;
    for (int64_t to_fetch = begin_fetching(p, tile, layout); to_fetch >= 0; to_fetch--) {
        if (to_fetch)
            fetch_column(p->c + tile * MR + (NR - to_fetch) * p->c_step);
        const scalar *stop = to_fetch ? b + DEEP / 2 / NR * b_step : end;
#pragma GCC unroll 2
        for (; b < stop; a += a_step, b += b_step) {
            if (fetches_b)
                __builtin_prefetch(b + ahead, 0, 2);
            vec rows[TILE_VECTORS];
            UNROLLED
            for (int64_t i = 0; i < vectors; i++)
                rows[i] = edge && i == vectors - 1 ? load_padded(a + i * a_vector, last, padding)
                                                   : vec_load(a + i * a_vector);
            add_outer_product(rows, vectors, b, column, real_cols, sum);
        }
    }
}

SPECIALIZED vec joined_parts(vec sum[TILE_REAL_COLS][TILE_VECTORS], int64_t i, int64_t j,
                             bool conjugate_b)
{
    if (!IS_COMPLEX)
        return sum[j][i];
    return vec_fma(vec_swap_parts(sum[j * PARTS + PARTS - 1][i]),
                   conjugate_b ? vec_pairs(1, -1) : vec_pairs(-1, 1), sum[j * PARTS][i]);
}

SPECIALIZED void store_sums(const struct tile_product *product, int64_t tile, int vectors,
                            bool edge, bool add, vec sum[TILE_REAL_COLS][TILE_VECTORS])
{
    const struct tile_product p = *product; /* stores to C cannot alias a copy */
    vec alpha = vec_splat(p.alpha);
    scalar *column = p.c + tile * MR;
    bool banded = !band_covers(p.band, p.rows, p.cols);
    uint64_t lanes = 0;
    UNROLLED
    for (int64_t j = 0; j < NR; j++, column += p.c_step) {
        if (edge && j >= p.cols)
            break;
        if (edge && (j == 0 || banded))
            lanes = tile_lanes(band_first_row(p.band, j), band_end_row(p.band, j, p.rows));
        UNROLLED
        for (int64_t i = 0; i < vectors; i++) {
            scalar *c = column + i * WIDTH;
            lane_mask mask = lanes_of(lanes >> i * LANES);
            vec v = joined_parts(sum, i, j, p.conjugate_b);
            v = add ? vec_fma(v, alpha, load_rows(c, edge, mask)) : v * alpha;
            if (edge)
                vec_store_masked(c, mask, v);
            else
                vec_store(c, v);
        }
    }
}

SPECIALIZED void multiply(const struct tile_product *p, int64_t tile, int vectors, bool edge,
                          bool fetches_b, enum layout layout)
{
    vec sum[TILE_REAL_COLS][TILE_VECTORS];
    clear_sums(sum, vectors);
    accumulate(p, tile, vectors, edge, fetches_b, layout, sum);
    __asm__ volatile("" : "+r"(p)); /* keeps the stores' addresses out of the loop's registers */
    if (p->add)
        store_sums(p, tile, vectors, edge, true, sum);
    else
        store_sums(p, tile, vectors, edge, false, sum);
}

/* Where two threads share a core, even a needless fetch in each step costs several per cent. */
SPECIALIZED void multiply_run(const struct tile_product *p, enum layout layout)
{
    for (int64_t tile = 0; tile <= p->more; tile++) {
        __asm__ volatile("" : "+r"(p)); /* keeps what the tiles share out of the loop's registers */
        if (LAST_RESORT || tile < p->fetching)
            multiply(p, tile, 3, false, true, layout);
        else
            multiply(p, tile, 3, false, false, layout);
    }
}

/* Rows at either end that the band leaves out are not computed. */
SPECIALIZED void multiply_in_layout(const struct tile_product *p, enum layout layout)
{
    if (layout < FEWER_COLUMNS && p->rows == MR && band_covers(p->band, MR, NR)) {
        multiply_run(p, layout);
        return;
    }
    struct tile_product q = *p;
    int64_t skipped = band_first_row(p->band, 0);
    if (SHARED_SLIVER != MR && p->a_gap) {
        skipped -= skipped % WIDTH;
        q.a += skipped / WIDTH * p->a_gap;
    }
    q.rows = band_end_row(p->band, p->cols - 1, p->rows) - skipped;
    q.band = band_from(p->band, skipped, 0);
    q.a += skipped;
    q.c += skipped;
    if (q.rows > 2 * (int64_t)WIDTH)
        multiply(&q, 0, 3, true, layout < FEWER_COLUMNS, layout);
    else if (q.rows > WIDTH)
        multiply(&q, 0, 2, true, layout < FEWER_COLUMNS, layout);
    else
        multiply(&q, 0, 1, true, layout < FEWER_COLUMNS, layout);
}

#define SEPARATE static __attribute__((noinline))

SEPARATE void multiply_packed(const struct tile_product *p)
{
    multiply_in_layout(p, BOTH_PACKED);
}

SEPARATE void multiply_by_rows(const struct tile_product *p)
{
    multiply_in_layout(p, B_BY_ROWS);
}

SEPARATE void multiply_by_columns(const struct tile_product *p)
{
    multiply_in_layout(p, B_BY_COLUMNS);
}

SEPARATE void multiply_fewer_columns(const struct tile_product *p)
{
    if (p->cols == 1)
        multiply_in_layout(p, ONE_COLUMN);
    else
        multiply_in_layout(p, FEWER_COLUMNS);
}

void multiply_tile(const struct tile_product *p)
{
    if (LAST_RESORT && p->rows == MR && p->cols == NR && band_covers(p->band, MR, NR))
        multiply_run(p, ANY_STRIDES);
    else if (LAST_RESORT)
        multiply_in_layout(p, FEWER_COLUMNS);
    else if (p->cols < NR)
        multiply_fewer_columns(p);
    else if (p->b_next != 1)
        multiply_by_columns(p);
    else if (p->a_step == MR && p->b_step == MR)
        multiply_packed(p);
    else
        multiply_by_rows(p);
}

/* For complex scalars, the second sum takes A with its parts swapped. */
SPECIALIZED void dot_step(const scalar *a[DOT_ROWS], const scalar *b[DOT_COLS], int64_t k,
                          bool masked, lane_mask mask, vec sum[DOT_COLS][DOT_ROWS][PARTS])
{
    vec right[DOT_COLS];
    UNROLLED
    for (int j = 0; j < DOT_COLS; j++)
        right[j] = vec_in_register(load_rows(b[j] + k, masked, mask));
    UNROLLED
    for (int i = 0; i < DOT_ROWS; i++) {
        vec left = vec_in_register(load_rows(a[i] + k, masked, mask));
        UNROLLED
        for (int part = 0; part < PARTS; part++, left = vec_swap_parts(left)) {
            UNROLLED
            for (int j = 0; j < DOT_COLS; j++)
                sum[j][i][part] = vec_fma(left, right[j], sum[j][i][part]);
        }
    }
}

void dot_tile(const struct tile_product *p)
{
    const scalar *a[DOT_ROWS], *b[DOT_COLS];
    vec sum[DOT_COLS][DOT_ROWS][PARTS] = {0};
    UNROLLED
    for (int i = 0; i < DOT_ROWS; i++)
        a[i] = p->a + min64(i, p->rows - 1) * p->a_step;
    for (int j = 0; j < DOT_COLS; j++)
        b[j] = p->b + min64(j, p->cols - 1) * p->b_next;

    int64_t k = 0, depth = p->depth;
    lane_mask rest = scalars_between(0, depth % WIDTH);
    for (const scalar *ahead = p->ahead; k + WIDTH <= depth; k += WIDTH) {
        __builtin_prefetch(ahead + k, 0, 2);
        dot_step(a, b, k, false, rest, sum);
    }
    if (k < depth)
        dot_step(a, b, k, true, rest, sum);

    UNROLLED
    for (int64_t j = 0; j < DOT_COLS; j++) {
        vec dots[DOT_ROWS];
        UNROLLED
        for (int i = 0; i < DOT_ROWS; i++)
            dots[i] = vec_dot_terms(sum[j][i]);
        fold_sums(dots, DOT_ROWS);
        UNROLLED
        for (int64_t i = 0; i < DOT_ROWS; i += WIDTH) {
            scalar *c = p->c + i + j * p->c_step;
            lane_mask mask = scalars_between(0, j < p->cols ? p->rows - i : 0);
            vec old = p->add ? vec_load_masked(c, mask) : vec_zero();
            vec_store_masked(c, mask, vec_fma(dots[i / WIDTH], vec_splat(p->alpha), old));
        }
    }
}

SEPARATE vec divided(vec v, scalar divisor)
{
    union {
        vec v;
        scalar z[WIDTH];
    } u = {v};
    for (int i = 0; i < WIDTH; i++)
        u.z[i] /= divisor;
    return u.v;
}

/* Column j of a solve, less its terms in the earlier ones. `row` is row j of L. */
SPECIALIZED vec substituted(vec v, const vec x[NR], int64_t j, const scalar *row, int64_t direction)
{
    UNROLLED
    for (int64_t k = 0; k < j; k++)
        v = vec_scale_add(-x[k], conjugate(row[k * MR * direction]), v);
    return v;
}

/* For one vector of each column. */
SPECIALIZED void solve(const struct tile_solve *solve, bool edge)
{
    const struct tile_solve s = *solve;
    lane_mask mask = scalars_between(0, s.rows);
    vec x[NR];
    UNROLLED
    for (int64_t j = 0; j < NR; j++) {
        if (edge && j >= s.cols)
            break;
        scalar *column = s.x + j * MR * s.direction;
        const scalar *row = s.l + j * s.direction;
        vec v = substituted(load_rows(column, edge, mask), x, j, row, s.direction);
        scalar reciprocal = s.reciprocals[j * s.direction];
        x[j] = edge && reciprocal == 0 ? divided(v, conjugate(row[j * MR * s.direction]))
                                       : vec_scale(v, reciprocal);
        if (edge)
            vec_store_masked(column, mask, x[j]);
        else
            vec_store(column, x[j]);
    }
}

void solve_tile(const struct tile_solve *s)
{
    bool divide = false;
    for (int64_t j = 0; j < s->cols; j++)
        divide |= s->reciprocals[j * s->direction] == 0;
    for (struct tile_solve part = *s; part.rows > 0; part.rows -= WIDTH, part.x += WIDTH) {
        if (part.rows >= WIDTH && part.cols == NR && !divide)
            solve(&part, false);
        else
            solve(&part, true);
    }
}

SPECIALIZED void transpose_squares(vec *v)
{
    UNROLLED
    for (int64_t j = 0; j + WIDTH <= NR; j += WIDTH)
        vec_transpose(v + j);
}

/* Vector i of each of a tile's columns, from an array or its adjoint. */
SPECIALIZED void load_across(const scalar *c, int64_t step, bool adjoint, int64_t i, vec v[NR])
{
    UNROLLED
    for (int64_t j = 0; j < NR; j++)
        v[j] = adjoint ? vec_conjugate(vec_load(c + (i * WIDTH + j % WIDTH) * step + j - j % WIDTH))
                       : vec_load(c + i * WIDTH + j * step);
    if (adjoint)
        transpose_squares(v);
}

SPECIALIZED void store_across(scalar *c, int64_t step, bool adjoint, int64_t i, vec v[NR])
{
    if (adjoint)
        transpose_squares(v);
    UNROLLED
    for (int64_t j = 0; j < NR; j++) {
        if (adjoint)
            vec_store(c + (i * WIDTH + j % WIDTH) * step + j - j % WIDTH, vec_conjugate(v[j]));
        else
            vec_store(c + i * WIDTH + j * step, v[j]);
    }
}

/* X1 L1^H, with its columns in the solve's order. */
SPECIALIZED void multiply_finished(const struct tile_finish *f, int vectors, int64_t direction,
                                   vec sum[TILE_REAL_COLS][TILE_VECTORS])
{
    int64_t column[NR], first = (direction > 0 ? -f->depth : 1) * MR;
    UNROLLED
    for (int j = 0; j < NR; j++)
        column[j] = j * direction;
    clear_sums(sum, vectors);
    const scalar *a = f->solve.x + first, *b = f->solve.l + first, *end = b + f->depth * MR;
#pragma GCC unroll 2
    for (; b < end; a += MR, b += MR) {
        vec rows[TILE_VECTORS];
        UNROLLED
        for (int64_t i = 0; i < vectors; i++)
            rows[i] = vec_load(a + i * WIDTH);
        add_outer_product(rows, vectors, b, column, TILE_REAL_COLS, sum);
    }
}

SPECIALIZED void finish(const struct tile_finish *tile, int vectors, int64_t direction,
                        bool adjoint)
{
    vec sum[TILE_REAL_COLS][TILE_VECTORS];
    multiply_finished(tile, vectors, direction, sum);
    __asm__ volatile("" : "+r"(tile)); /* keeps the stores' addresses out of the loop's registers */
    const struct tile_finish f = *tile;
    int64_t first = direction > 0 ? 0 : NR - 1;
    UNROLLED
    for (int64_t i = 0; i < vectors; i++) {
        vec c[NR], x[NR];
        load_across(f.c, f.c_step, adjoint, i, c);
        UNROLLED
        for (int64_t j = 0; j < NR; j++) {
            vec v = c[first + j * direction] - joined_parts(sum, i, j, true);
            v = substituted(v, x, j, f.solve.l + j * direction, direction);
            c[first + j * direction] = x[j] = vec_scale(v, f.solve.reciprocals[j * direction]);
        }
        store_across(f.solve.x - first * MR, MR, false, i, c);
        if (f.copy)
            store_across(f.copy + i * f.copy_gap, SHARED_SLIVER, false, i, c);
        store_across(f.c, f.c_step, adjoint, i, c);
    }
}

SPECIALIZED void finish_vectors(const struct tile_finish *f, int vectors)
{
    bool adjoint = TURNS_TILES && f->c_adjoint;
    if (f->solve.direction > 0)
        adjoint ? finish(f, vectors, 1, true) : finish(f, vectors, 1, false);
    else
        adjoint ? finish(f, vectors, -1, true) : finish(f, vectors, -1, false);
}

void finish_tile(const struct tile_finish *f)
{
    if (f->solve.rows == MR)
        finish_vectors(f, 3);
    else if (f->solve.rows > WIDTH)
        finish_vectors(f, 2);
    else
        finish_vectors(f, 1);
}
