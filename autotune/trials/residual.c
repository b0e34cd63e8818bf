#include "autotune/trials/residual.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/element.h"

enum { VECTORS = 11 };

struct vectors vectors_open(int64_t length)
{
    struct vectors v = {calloc(length * VECTORS + 1, sizeof *v.x), length, 1};
    if (!v.x) {
        fputs("ashlar: out of memory for a residual\n", stderr);
        exit(2);
    }
    for (int64_t i = 0; i < length; i++)
        v.x[i] = noise(-i);
    return v;
}

double complex *zero_vector(struct vectors *v)
{
    return v->x + v->length * v->used++;
}

/* Element i of a column, or its conjugate, times x. A real one costs half as much. */
static inline double complex term(enum precision precision, const void *column, int64_t i,
                                  bool conjugate, double complex x)
{
    if (precision == PRECISION_D)
        return ((const double *)column)[i] * x;
    if (precision == PRECISION_S)
        return (double)((const float *)column)[i] * x;
    const double complex z = precision == PRECISION_C ? ((const float complex *)column)[i]
                                                      : ((const double complex *)column)[i];
    return (conjugate ? conj(z) : z) * x;
}

void add_product(struct view a, const double complex *x, double complex *y)
{
    const struct view s = view_stored(a);
    for (int64_t j = 0; j < s.cols; j++) {
        const void *column = element_address(s, 0, j);
        const int64_t first = s.shape == SHAPE_LOWER ? j + s.unit : 0;
        const int64_t end = s.shape == SHAPE_UPPER ? min64(j + !s.unit, s.rows) : s.rows;
        if (a.adjoint) {
            double complex sum = 0;
            for (int64_t i = first; i < end; i++)
                sum += term(s.precision, column, i, true, x[i]);
            y[j] += sum;
        } else {
            const double complex factor = x[j];
            for (int64_t i = first; i < end; i++)
                y[i] += term(s.precision, column, i, false, factor);
        }
    }
}

double complex *product(struct vectors *v, struct view a, const double complex *x)
{
    double complex *y = zero_vector(v);
    add_product(a, x, y);
    return y;
}

double complex *hermitian_product(struct vectors *v, struct view a, const double complex *x)
{
    double complex *y = product(v, a, x);
    if (a.shape != SHAPE_FULL)
        add_product(view_adjoint(view_unit(a, a.shape)), x, y);
    return y;
}

/* The sum of c (c^H x) over L's columns c, which reads each from memory once. */
double complex *cholesky_product(struct vectors *v, struct view l)
{
    double complex *y = zero_vector(v);
    for (int64_t k = 0; k < l.cols; k++) {
        const struct view column = view_block(l, k, k, l.rows - k, 1);
        double complex w = 0;
        add_product(view_adjoint(column), v->x + k, &w);
        add_product(column, &w, y + k);
    }
    return y;
}

double complex *qr_product(struct vectors *v, struct view factors, struct view tau)
{
    const struct view r = view_shaped(view_rows(factors, 0, factors.cols), SHAPE_UPPER);
    double complex *y = product(v, r, v->x);
    for (int64_t k = factors.cols - 1; k >= 0; k--) {
        const struct view below = view_block(factors, k + 1, k, factors.rows - k - 1, 1);
        double complex w = y[k];
        add_product(view_adjoint(below), y + k + 1, &w);
        w *= -element_get(tau, k, 0);
        y[k] += w;
        add_product(below, &w, y + k + 1);
    }
    return y;
}

double complex *lu_product(struct vectors *v, struct view factors, const int64_t *ipiv)
{
    const struct view u = view_shaped(view_rows(factors, 0, factors.cols), SHAPE_UPPER);
    const double complex *ux = product(v, u, v->x);
    double complex *y = product(v, view_unit(factors, SHAPE_LOWER), ux);
    for (int64_t k = 0; k < factors.cols; k++)
        y[k] += ux[k];
    for (int64_t k = factors.cols - 1; k >= 0; k--) {
        const double complex kept = y[k];
        y[k] = y[ipiv[k] - 1];
        y[ipiv[k] - 1] = kept;
    }
    return y;
}

double vectors_close(struct vectors *v, const double complex *got, const double complex *want,
                     int64_t size, enum precision precision)
{
    double error = 0, norm = 0;
    for (int64_t i = 0; i < v->length; i++) {
        error += creal((got[i] - want[i]) * conj(got[i] - want[i]));
        norm += creal(want[i] * conj(want[i]));
    }
    free(v->x);
    return sqrt(error / norm / (double)size) / (is_single(precision) ? FLT_EPSILON : DBL_EPSILON);
}
