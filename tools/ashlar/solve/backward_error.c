#include "tools/ashlar/solve/backward_error.h"

#include "tools/ashlar/solve/factorization.h"
#include "tools/common/failure.h"

#include <ashlar/scratchpad.h>
#include <fenv.h>
#include <float.h>
#include <stdlib.h>

/* Sums are made in long doubles, unless there are several columns and more terms than this. */
enum { MOST_SLOW_TERMS = 1 << 22, PANEL = 128 };

/* Some terms of one equation: their sum, and the sum of their sizes. */
struct terms {
    wide sum;
    long double size;
};

static bool is_large(const struct iterate *z)
{
    const struct matrix *a = &z->system->a;
    return z->columns > 1 && a->rows * a->columns > MOST_SLOW_TERMS / z->columns;
}

struct iterate iterate_make(const struct system *system, int64_t first, int64_t columns)
{
    const int64_t height = system->a.rows + system->a.columns;
    struct iterate z = {system, first, columns, height, .noise = 2 + sqrt((double)height) / 4};
    z.unknowns = allocate(2 * height * columns, sizeof *z.unknowns);
    z.residuals = z.unknowns + height * columns;
    z.errors = allocate(columns, sizeof *z.errors);
    z.noise *= is_large(&z) ? DBL_EPSILON / 2 : 0x1p-63;
    return z;
}

void iterate_free(struct iterate *z)
{
    free(z->unknowns);
    free(z->errors);
}

/* An entry of X that underflows errs by a rounding of DBL_MIN. The other unknowns are not written,
 * and only need a floor that is far below whatever matters. */
static long double floor_of(const struct iterate *z, bool is_u)
{
    return is_u == (z->system->trans == 'C') ? DBL_MIN : 0x1p-4000L;
}

/* Row i of A V, or of A^H U. */
static struct terms slow_terms(const struct iterate *z, bool adjoint, int64_t i, int64_t k)
{
    const struct matrix *a = &z->system->a;
    const wide *x = z->unknowns + k * z->height + (adjoint ? 0 : a->rows);
    const long double floor = floor_of(z, adjoint);
    long double re = 0, im = 0, size = 0;
    for (int64_t j = 0; j < (adjoint ? a->rows : a->columns); j++) {
        const double complex e = adjoint ? conj(entry(a, j, i)) : entry(a, i, j);
        if (e == 0)
            continue;
        re += creal(e) * creall(x[j]) - cimag(e) * cimagl(x[j]);
        im += creal(e) * cimagl(x[j]) + cimag(e) * creall(x[j]);
        size += size_of(e) * (size_of(x[j]) + floor);
    }
    return (struct terms){__builtin_complex(re, im), size};
}

/* All of A V or A^H U, and of the sizes, in doubles. Each column has a unit that puts it high in
 * their range. */
struct products {
    struct matrix sums, sizes;
    long double *units;
    bool has_underflow;
    double largest; /* of 1 and A's entries */
};

static struct products multiply(const struct iterate *z, bool adjoint)
{
    const struct matrix *a = &z->system->a;
    const int64_t inner = adjoint ? a->rows : a->columns, outer = z->height - inner;
    struct products p = {matrix_zeros(outer, z->columns, a->is_complex),
                         matrix_zeros(outer, z->columns, false),
                         allocate(z->columns, sizeof *p.units), .largest = 1};
    struct matrix x = matrix_zeros(inner, z->columns, a->is_complex);
    struct matrix x_sizes = matrix_zeros(inner, z->columns, false);
    double *panel = allocate(a->rows * (a->columns < PANEL ? a->columns : PANEL), sizeof *panel);
    const char trans = adjoint ? 'C' : 'N';
    const long double floor = floor_of(z, adjoint) == DBL_MIN ? DBL_MIN : 0;
    feclearexcept(FE_UNDERFLOW);
    for (int64_t k = 0; k < z->columns; k++) {
        const wide *column = z->unknowns + k * z->height + (adjoint ? 0 : a->rows);
        long double largest = DBL_MIN;
        for (int64_t j = 0; j < inner; j++)
            largest = fmaxl(largest, size_of(column[j]));
        p.units[k] = ldexpl(1, ilogbl(largest) - DBL_MAX_EXP / 2);
        for (int64_t j = 0; j < inner; j++) {
            set_entry(&x, j, k, column[j] / p.units[k]);
            set_entry(&x_sizes, j, k, (size_of(column[j]) + floor) / p.units[k]);
        }
    }
    require(CALL(a, gemm, ASHLAR_COL_MAJOR, trans, 'N', outer, z->columns, inner, 1, a->data,
                 a->rows, x.data, inner, 0, p.sums.data, outer));
    for (int64_t first = 0; first < a->columns; first += PANEL) {
        const int64_t count = a->columns - first < PANEL ? a->columns - first : PANEL;
        for (int64_t e = 0; e < a->rows * count; e++) {
            panel[e] = larger_part(entry(a, e, first));
            p.largest = panel[e] > p.largest ? panel[e] : p.largest;
        }
        require(ashlar_dgemm(NULL, ASHLAR_COL_MAJOR, trans, 'N', adjoint ? count : outer,
                             z->columns, adjoint ? inner : count, 1, panel, a->rows,
                             address_of(&x_sizes, adjoint ? 0 : first), inner, 1,
                             address_of(&p.sizes, adjoint ? first : 0), outer));
    }
    p.has_underflow = fetestexcept(FE_UNDERFLOW);
    matrix_free(&x);
    matrix_free(&x_sizes);
    free(panel);
    return p;
}

static struct terms terms_of(const struct iterate *z, const struct products *p, bool adjoint,
                             int64_t i, int64_t k)
{
    if (!p->sizes.data)
        return slow_terms(z, adjoint, i, k);
    const double size = creal(entry(&p->sizes, i, k));
    if (size == 0 ? p->has_underflow : !(size > 0x1p-960 * p->largest && size < DBL_MAX / 4))
        return slow_terms(z, adjoint, i, k);
    return (struct terms){entry(&p->sums, i, k) * p->units[k], size * p->units[k]};
}

/* The equations with A V, or those with A^H U. */
static void measure(struct iterate *z, bool adjoint)
{
    const struct system *system = z->system;
    const int64_t first = adjoint ? system->a.rows : 0, end = adjoint ? z->height : system->a.rows;
    const bool is_wide = system->trans == 'C';
    struct products p = is_large(z) ? multiply(z, adjoint) : (struct products){0};
    for (int64_t k = 0; k < z->columns; k++)
        for (int64_t i = first; i < end; i++) {
            const struct terms terms = terms_of(z, &p, adjoint, i - first, k);
            const wide b = adjoint == is_wide ? entry(&system->b, i - first, z->first + k) : 0;
            const wide u = adjoint ? 0 : z->unknowns[k * z->height + i], r = b - u - terms.sum;
            const long double size =
                terms.size + size_of(b) + size_of(u) + (adjoint ? 0 : floor_of(z, true));
            const double error = r == 0 ? 0 : (double)(size_of(r) / size);
            const wide shake =
                z->shake && (is_wide || size > 0x1p20 * size_of(b))
                    ? size * sin((double)(3 * i * i + 1) * z->shake) * DBL_EPSILON / 2
                    : 0;
            z->residuals[k * z->height + i] = z->shake || error <= z->noise ? shake : r;
            z->errors[k] = fmax(z->errors[k], isnan(error) ? INFINITY : error);
        }
    matrix_free(&p.sums);
    matrix_free(&p.sizes);
    free(p.units);
}

double iterate_measure(struct iterate *z)
{
    const struct matrix *a = &z->system->a;
    for (int64_t k = 0; k < z->columns; k++)
        z->errors[k] = 0;
    measure(z, false);
    if (a->rows > a->columns)
        measure(z, true);
    double worst = 0;
    for (int64_t k = 0; k < z->columns; k++)
        worst = fmax(worst, z->errors[k]);
    return worst / (DBL_EPSILON * sqrt(fmax(1, (double)a->rows)));
}

long double iterate_misfit(struct iterate *z, const struct matrix *x)
{
    const bool is_wide = z->system->trans == 'C';
    for (int64_t k = 0; k < z->columns; k++)
        for (int64_t i = 0; i < x->rows; i++)
            z->unknowns[k * z->height + first_of_x(z->system) + i] = entry(x, i, z->first + k);
    z->noise = -1; /* no residual is taken for 0 */
    measure(z, is_wide);
    long double sum = 0;
    for (int64_t k = 0; k < z->height * z->columns; k++)
        sum += creall(z->residuals[k] * conjl(z->residuals[k]));
    return sum;
}
