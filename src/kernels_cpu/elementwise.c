#include "kernels_cpu/elementwise.h"

#include "kernels_cpu/band.h"
#include "kernels_cpu/precision.h"

#if IS_SINGLE
typedef double other_real;
#else
typedef float other_real;
#endif

/* The reals of a stored column that lie within the shape, as offsets from the view's first. */
struct run {
    int64_t first, end;
};

static struct run column_run(struct view stored, int64_t j)
{
    struct band band = band_of(stored);
    return (struct run){(band_first_row(band, j) + j * stored.ld) * PARTS,
                        (band_end_row(band, j, stored.rows) + j * stored.ld) * PARTS};
}

/* Several sums side by side let the compiler use vectors. */
enum { WAYS = 8 };

/* Adds each element's magnitude to its own sum, and returns their total. */
static double add_magnitudes(const scalar *restrict x, int64_t count, double *restrict sums)
{
    double totals[WAYS] = {0}, total = 0;
    int64_t i = 0;
    for (; i + WAYS <= count; i += WAYS) {
        for (int way = 0; way < WAYS; way++) {
            double size = magnitude_of(x[i + way]);
            sums[i + way] += size;
            totals[way] += size;
        }
    }
    for (; i < count; i++) {
        double size = magnitude_of(x[i]);
        sums[i] += size;
        total += size;
    }
    for (int way = 0; count >= WAYS && way < WAYS; way++)
        total += totals[way];
    return total;
}

static void add_to_row_sums(struct view v, int64_t first_col, int64_t end_col, double *sums)
{
    v = view_stored(v);
    struct band off_diagonal = band_of(view_unit(v, v.shape));
    for (int64_t j = first_col; j < end_col; j++) {
        const scalar *column = elements(v) + j * v.ld;
        int64_t first = band_first_row(off_diagonal, j),
                end = band_end_row(off_diagonal, j, v.rows);
        sums[j] += add_magnitudes(column + first, end - first, sums + first);
        sums[j] += fabs((double)re(column[j]));
    }
}

static void scale(struct view v, double real_factor, double imaginary_factor)
{
    v = view_stored(v);
    real *parts = (real *)v.data;
    const real factor[2] = {(real)real_factor, (real)imaginary_factor};
    for (int64_t j = 0; j < v.cols; j++) {
        struct run run = column_run(v, j);
        for (int64_t i = run.first; i < run.end; i++)
            parts[i] *= factor[i % PARTS];
    }
}

static bool convert(struct view from, int64_t first_col, int64_t end_col, struct view to)
{
    from = view_stored(from);
    int overflows = 0;
    for (int64_t j = first_col; j < end_col; j++) {
        struct run run = column_run(from, j);
        const real *source = (const real *)from.data + run.first;
        other_real *target = (other_real *)to.data + run.first + j * (to.ld - from.ld) * PARTS;
        int64_t count = run.end - run.first;
        for (int64_t i = 0; i < count; i++)
            target[i] = (other_real)source[i];
        if (IS_COMPLEX && from.shape != SHAPE_FULL)
            target[from.shape == SHAPE_LOWER ? 1 : count - 1] = 0;
        for (int64_t i = 0; !IS_SINGLE && i < count; i++)
            overflows |= isinf(target[i]) != 0;
    }
    return !overflows;
}

const struct elementwise TYPED(elementwise) = {add_to_row_sums, scale, convert};
