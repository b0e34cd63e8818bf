#include "residual.h"

#include "progress.h"

#include <float.h>

static double largest_in_column(const struct matrix *a, int64_t j)
{
    double largest = DBL_MIN;
    for (int64_t i = 0; i < a->rows; i++)
        largest = fmax(largest, larger_part(entry(a, i, j)));
    return largest;
}

static struct matrix probe_weights(const struct matrix *x, const struct matrix *b)
{
    struct matrix w = matrix_random(x->columns, 1, x->is_complex);
    for (int64_t j = 0; j < w.rows; j++) {
        const double random = creal(entry(&w, j, 0));
        const double size = fmax(largest_in_column(x, j), largest_in_column(b, j));
        /* A single column is scaled without rounding. */
        set_entry(&w, j, 0, ldexp(j == 0 ? 1 : random + copysign(1, random), -ilogb(size) - 1));
    }
    return w;
}

static double ratio(double error, double size)
{
    return error == 0 ? 0 : error / size;
}

struct residual scaled_residual(const struct matrix *a, char trans, const struct matrix *x,
                                const struct matrix *b)
{
    progress_phase("checking the residual");
    struct matrix w = probe_weights(x, b);
    struct matrix xw = matrix_product(x, 'N', &w), r = matrix_product(b, 'N', &w);
    struct matrix product = matrix_product(a, trans, &xw);
    const double norm = matrix_norm(a);
    const double d = fmax((double)a->rows, (double)a->columns) * DBL_EPSILON *
                     (norm * matrix_norm(&xw) + matrix_norm(&r));
    for (int64_t i = 0; i < r.rows; i++)
        set_entry(&r, i, 0, (entry(&r, i, 0) - entry(&product, i, 0)) / fmax(d, DBL_MIN));
    struct matrix gradient = matrix_product(a, trans == 'N' ? 'C' : 'N', &r);
    const struct residual residual = {matrix_norm(&r), ratio(matrix_norm(&gradient), norm)};
    matrix_free(&w);
    matrix_free(&xw);
    matrix_free(&r);
    matrix_free(&product);
    matrix_free(&gradient);
    return residual;
}
