/* Partial pivoting: a narrow panel, and the exchanges of rows. */
#include "kernels_cpu/native/native.h"

/* Element (i, j) is at a[i * down + j * across]. LU commutes with conjugation, so an adjoint is
 * taken as a transpose. */
struct panel {
    scalar *a;
    int64_t rows, cols, down, across;
};

static struct panel panel_of(struct view v)
{
    return (struct panel){elements(v), v.rows, v.cols, v.adjoint ? v.ld : 1, v.adjoint ? 1 : v.ld};
}

SPECIALIZED void exchange_rows(struct panel p, int64_t i, int64_t other)
{
    if (i != other)
        exchange_scalars(p.a + i * p.down, p.a + other * p.down, p.cols, p.across);
}

/* The partner rows of the next `ahead` columns are fetched meanwhile. */
SPECIALIZED void exchange_all(struct panel p, struct view pivots, bool backward, int64_t ahead)
{
    for (int64_t step = 0; step < pivots.cols; step++) {
        int64_t i = backward ? pivots.cols - 1 - step : step;
        int64_t other = i + *(const pivot_offset *)(elements(pivots) + i * pivots.ld);
        for (int64_t j = 0; j < ahead; j++)
            __builtin_prefetch(p.a + other + (p.cols + j) * p.across, 1, 3);
        exchange_rows(p, i, other);
    }
}

/* A few columns stay in the cache through all their exchanges. */
void native_laswp(const struct executor *x, struct view a, struct view pivots, bool backward)
{
    enum { TOGETHER = 4 };
    (void)x;
    if (a.adjoint) {
        exchange_all((struct panel){elements(a), a.rows, a.cols, a.ld, 1}, pivots, backward, 0);
        return;
    }
    for (int64_t j = 0; j < a.cols; j += TOGETHER) {
        struct panel p = {elements(a) + j * a.ld, a.rows, TOGETHER, 1, a.ld};
        if (j + 2 * (int64_t)TOGETHER <= a.cols) {
            exchange_all(p, pivots, backward, TOGETHER);
        } else if (j + TOGETHER <= a.cols) {
            exchange_all(p, pivots, backward, 0);
        } else {
            p.cols = a.cols - j;
            exchange_all(p, pivots, backward, 0);
        }
    }
}

/* LAPACK's measure of a pivot: |re| + |im|. */
static inline real size_of(scalar z)
{
    return REAL_MATH(fabs)(re(z)) + (IS_COMPLEX ? REAL_MATH(fabs)(im(z)) : 0);
}

static inline vec vec_sizes(vec v)
{
    vec parts = (vec)((vec_bits)v & ~(vec_bits)-vec_zero());
    return IS_COMPLEX ? parts + vec_swap_parts(parts) : parts;
}

/* For each lane: the largest size so far, and the first row of the first vector that had it. */
struct search {
    vec_bits size, row;
};

static inline void consider(struct search *s, vec v, vec_bits row)
{
    vec size = vec_sizes(v);
    vec_bits larger = size > (vec)s->size;
    s->size ^= (s->size ^ (vec_bits)size) & larger;
    s->row ^= (s->row ^ row) & larger;
}

/* A[i, j] -= A[i, ..j] U[..j, j], for this many vectors of rows from i. The product is rounded
 * before it is subtracted. Fused, 2 - 6 (1 / 3) would not be 0, nor [1 2; 3 6] singular. */
SPECIALIZED void update_vectors(struct panel p, int64_t i, int64_t j, int64_t vectors,
                                struct search *search)
{
    scalar *u = p.a + j * p.across;
    vec sum[4];
    UNROLLED
    for (int64_t v = 0; v < vectors; v++)
        sum[v] = vec_zero();
    const scalar *a = p.a + i;
#pragma GCC unroll 1
    for (int64_t k = 0; k < j; k++, a += p.across) {
        UNROLLED
        for (int64_t v = 0; v < vectors; v++)
            sum[v] = vec_scale_add(vec_load(a + v * WIDTH), -u[k], sum[v]);
    }
    UNROLLED
    for (int64_t v = 0; v < vectors; v++) {
        sum[v] += vec_load(u + i + v * WIDTH);
        vec_store(u + i + v * WIDTH, sum[v]);
        consider(search, sum[v], (vec_bits){0} + (real_bits)(i + v * WIDTH));
    }
}

/* A[i, j] -= L[i, ..depth] U[..depth, j] */
static inline scalar update_element(struct panel p, int64_t i, int64_t j, int64_t depth)
{
    scalar *row = p.a + i * p.down, sum = 0;
    for (int64_t k = 0; k < depth; k++)
        sum -= times(row[k * p.across], p.a[k * p.down + j * p.across]);
    return row[j * p.across] += sum;
}

/* Updates column j from its diagonal down, and returns the row of its pivot. As in LAPACK, that is
 * the first of the largest, and is NaN only if the diagonal's element is. */
static int64_t update_column(struct panel p, int64_t j)
{
    struct search search = {0};
    int64_t i = j, pivot = j;
    for (; p.down == 1 && i + 4 * (int64_t)WIDTH <= p.rows; i += 4 * (int64_t)WIDTH)
        update_vectors(p, i, j, 4, &search);
    for (; p.down == 1 && i + WIDTH <= p.rows; i += WIDTH)
        update_vectors(p, i, j, 1, &search);
    real best = 0;
    for (int lane = 0; i > j && lane < LANES; lane += PARTS) {
        real size = ((vec)search.size)[lane];
        int64_t row = max64(search.row[lane] + lane / PARTS, j);
        pivot = size > best || (size == best && row < pivot) ? row : pivot;
        best = size > best ? size : best;
    }
    for (; i < p.rows; i++) {
        real size = size_of(update_element(p, i, j, j));
        pivot = size > best ? i : pivot;
        best = size > best ? size : best;
    }
    return __builtin_isnan(size_of(p.a[j * (p.down + p.across)])) ? j : pivot;
}

/* A zero pivot leaves its column as it is. */
static void divide_below(struct panel p, int64_t j)
{
    scalar *column = p.a + j * p.across, pivot = column[j * p.down];
    int64_t i = j + 1;
    if (!is_invertible(pivot)) {
        for (; pivot != 0 && i < p.rows; i++)
            column[i * p.down] /= pivot;
        return;
    }
    scalar reciprocal = inverse(pivot);
    for (; p.down == 1 && i + WIDTH <= p.rows; i += WIDTH)
        vec_store(column + i, vec_scale(vec_load(column + i), reciprocal));
    for (; i < p.rows; i++)
        column[i * p.down] = times(column[i * p.down], reciprocal);
}

/* In Crout's order, so that each step writes one column of L and one row of U. */
void getf2_at(const struct view *a, const struct view *pivots)
{
    struct panel p = panel_of(*a);
    for (int64_t j = 0; j < p.cols; j++) {
        int64_t row = update_column(p, j);
        *(pivot_offset *)(elements(*pivots) + j * pivots->ld) = (pivot_offset)(row - j);
        exchange_rows(p, j, row);
        for (int64_t col = j + 1; col < p.cols; col++)
            update_element(p, j, col, j);
        divide_below(p, j);
    }
}

void native_getf2(const struct executor *x, struct view a, struct view pivots)
{
    (void)x;
    getf2_at(&a, &pivots);
}
