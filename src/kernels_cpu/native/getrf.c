/* Partial pivoting: a narrow panel, and the exchanges of rows. */
#include "base/element.h"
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
    scalar *restrict x = p.a + i * p.down, *restrict y = p.a + other * p.down;
    for (int64_t j = 0; j < p.cols && i != other; j++) {
        scalar kept = x[j * p.across];
        x[j * p.across] = y[j * p.across];
        y[j * p.across] = kept;
    }
}

SPECIALIZED void exchange_all(struct panel p, struct view pivots, bool backward)
{
    for (int64_t step = 0; step < pivots.cols; step++) {
        int64_t i = backward ? pivots.cols - 1 - step : step;
        exchange_rows(p, i, i + *(const pivot_offset *)(elements(pivots) + i * pivots.ld));
    }
}

/* A few columns stay in the cache through all their exchanges. */
void native_laswp(const struct executor *x, struct view a, struct view pivots, bool backward)
{
    enum { TOGETHER = 2 };
    (void)x;
    if (a.adjoint) {
        exchange_all((struct panel){elements(a), a.rows, a.cols, a.ld, 1}, pivots, backward);
        return;
    }
    for (int64_t j = 0; j < a.cols; j += TOGETHER) {
        scalar *first = elements(a) + j * a.ld;
        if (j + TOGETHER <= a.cols)
            exchange_all((struct panel){first, a.rows, TOGETHER, 1, a.ld}, pivots, backward);
        else
            exchange_all((struct panel){first, a.rows, a.cols - j, 1, a.ld}, pivots, backward);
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

/* Keeps `best` where the other is NaN. */
static inline vec vec_larger(vec best, vec v)
{
    for (int lane = 0; lane < LANES; lane++)
        best[lane] = v[lane] > best[lane] ? v[lane] : best[lane];
    return best;
}

/* The largest size so far, and a row from which to look for the first element that has it. */
struct search {
    real size;
    int64_t from;
};

/* Column j, less its projection: A[i, j] -= A[i, ..j] u, for this many vectors of rows. */
SPECIALIZED vec update_vectors(const scalar *a, int64_t ld, int64_t j, const scalar *u,
                               scalar *column, int64_t vectors, vec best)
{
    vec sum[4];
    UNROLLED
    for (int64_t v = 0; v < vectors; v++)
        sum[v] = vec_load(column + v * WIDTH);
    for (int64_t k = 0; k < j; k++, a += ld) {
        UNROLLED
        for (int64_t v = 0; v < vectors; v++)
            sum[v] = vec_scale_add(vec_load(a + v * WIDTH), -u[k], sum[v]);
    }
    UNROLLED
    for (int64_t v = 0; v < vectors; v++) {
        vec_store(column + v * WIDTH, sum[v]);
        best = vec_larger(best, vec_sizes(sum[v]));
    }
    return best;
}

static real largest_lane(vec v)
{
    UNROLLED
    for (int left = WIDTH; left > 1; left /= 2)
        v = vec_larger(SHUFFLE(v, v, EVENS), SHUFFLE(v, v, ODDS));
    return v[0];
}

/* Updates column j from its diagonal down, and returns the row of its pivot. As in LAPACK, that is
 * the first of the largest, and is NaN only if the diagonal's element is. */
static int64_t update_column(struct panel p, int64_t j, const scalar *u)
{
    const int64_t stretch = 16 * (int64_t)WIDTH;
    scalar *column = p.a + j * p.across;
    struct search found = {0, j};
    int64_t i = j;
    while (p.down == 1 && i + WIDTH <= p.rows) {
        int64_t from = i, end = min64(i + stretch, p.rows);
        vec best = vec_zero();
        for (; i + 4 * (int64_t)WIDTH <= end; i += 4 * (int64_t)WIDTH)
            best = update_vectors(p.a + i, p.across, j, u, column + i, 4, best);
        for (; i + WIDTH <= end; i += WIDTH)
            best = update_vectors(p.a + i, p.across, j, u, column + i, 1, best);
        real size = largest_lane(best);
        found = size > found.size ? (struct search){size, from} : found;
    }
    for (; i < p.rows; i++) {
        scalar sum = column[i * p.down];
        for (int64_t k = 0; k < j; k++)
            sum -= times(p.a[i * p.down + k * p.across], u[k]);
        column[i * p.down] = sum;
        found = size_of(sum) > found.size ? (struct search){size_of(sum), i} : found;
    }
    if (__builtin_isnan(size_of(column[j * p.down])))
        return j;
    for (i = found.from; size_of(column[i * p.down]) != found.size;)
        i++;
    return i;
}

/* A zero pivot leaves its column as it is. */
static void divide_below(struct panel p, int64_t j)
{
    scalar *column = p.a + j * p.across, pivot = column[j * p.down];
    int64_t i = j + 1;
    if (!has_safe_reciprocal(PRECISION, largest_part(pivot))) {
        for (; pivot != 0 && i < p.rows; i++)
            column[i * p.down] /= pivot;
        return;
    }
    scalar reciprocal = 1 / pivot;
    for (; p.down == 1 && i + WIDTH <= p.rows; i += WIDTH)
        vec_store(column + i, vec_scale(vec_load(column + i), reciprocal));
    for (; i < p.rows; i++)
        column[i * p.down] = times(column[i * p.down], reciprocal);
}

/* Left-looking, so that each step writes one column. */
void native_getf2(const struct executor *x, struct view a, struct view pivots)
{
    (void)x;
    struct panel p = panel_of(a);
    scalar u[GETF2_COLS];
    for (int64_t j = 0; j < p.cols; j++) {
        scalar *column = p.a + j * p.across;
        for (int64_t i = 0; i < j; i++) {
            scalar sum = column[i * p.down];
            for (int64_t k = 0; k < i; k++)
                sum -= times(p.a[i * p.down + k * p.across], u[k]);
            u[i] = column[i * p.down] = sum;
        }
        int64_t row = update_column(p, j, u);
        pivot_set(pivots, j, row - j);
        exchange_rows(p, j, row);
        divide_below(p, j);
    }
}
