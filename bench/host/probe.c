/* Residuals from one random vector, in plain loops that share nothing with the kernels under test.
 */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "host/level3.h"

typedef double complex number;

static inline number stored(const struct view *v, int64_t i, int64_t j)
{
    int64_t k = i + j * v->ld;
    return v->precision == PRECISION_S   ? ((float *)v->data)[k]
           : v->precision == PRECISION_D ? ((double *)v->data)[k]
           : v->precision == PRECISION_C ? ((float complex *)v->data)[k]
                                         : ((number *)v->data)[k];
}

static number element(struct view v, int64_t i, int64_t j)
{
    return v.adjoint ? conj(stored(&v, j, i)) : stored(&v, i, j);
}

/* y += A x, over A's shape; a `unit` shape leaves the diagonal out. */
static void add_product(struct view a, const number *x, number *y)
{
    struct view s = view_stored(a);
    for (int64_t j = 0; j < s.cols; j++) {
        int64_t first = s.shape == SHAPE_LOWER ? j + s.unit : 0;
        int64_t end = s.shape == SHAPE_UPPER ? min64(j + !s.unit, s.rows) : s.rows;
        number sum = 0;
        for (int64_t i = first; i < end; i++) {
            if (a.adjoint)
                sum += conj(stored(&s, i, j)) * x[i];
            else
                y[i] += stored(&s, i, j) * x[j];
        }
        if (a.adjoint)
            y[j] += sum;
    }
}

enum { VECTORS = 10 };

struct vectors {
    number *memory;
    int64_t length;
    int used;
};

static number *new_vector(struct vectors *v)
{
    return v->memory + v->length * v->used++;
}

static number *product(struct vectors *v, struct view a, const number *x)
{
    number *y = new_vector(v);
    add_product(a, x, y);
    return y;
}

static number *hermitian_product(struct vectors *v, struct view lower, const number *x)
{
    number *y = product(v, lower, x);
    add_product(view_adjoint(view_unit(lower, SHAPE_LOWER)), x, y);
    return y;
}

static double norm(const number *x, int64_t n)
{
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += creal(x[i] * conj(x[i]));
    return sqrt(sum);
}

static double relative_error(number *got, const number *want, int64_t n)
{
    for (int64_t i = 0; i < n; i++)
        got[i] -= want[i];
    return norm(got, n) / norm(want, n);
}

/* y = Q y, for LAPACK's reflectors. */
static void apply_reflectors(const struct operands *out, number *y)
{
    for (int64_t k = out->a.cols - 1; k >= 0; k--) {
        struct view v = view_block(out->a, k + 1, k, out->a.rows - k - 1, 1);
        number w = y[k];
        add_product(view_adjoint(v), y + k + 1, &w);
        w *= -element(out->tau, k, 0);
        y[k] += w;
        add_product(v, &w, y + k + 1);
    }
}

static double relative_residual(const struct bench_case *c, const struct operands *in,
                                const struct operands *out, struct vectors *v, const number *x)
{
    struct view a = view_shaped(c->upper ? view_adjoint(in->a) : in->a, SHAPE_LOWER);
    struct view f = view_shaped(c->upper ? view_adjoint(out->a) : out->a, SHAPE_LOWER);
    struct view r = view_shaped(view_rows(out->a, 0, c->n), SHAPE_UPPER);
    struct view solution = view_rows(c->routine == MIXED_POSV ? out->x : out->b, 0, c->n);
    if (c->routine == POTRF)
        return relative_error(product(v, f, product(v, view_adjoint(f), x)),
                              hermitian_product(v, a, x), c->n);
    if (c->routine == POTRI) /* the input is the factor */
        return relative_error(
            product(v, a, product(v, view_adjoint(a), hermitian_product(v, f, x))), x, c->n);
    if (c->routine == POSV || c->routine == MIXED_POSV)
        return relative_error(hermitian_product(v, a, product(v, solution, x)),
                              product(v, in->b, x), c->n);
    if (c->routine == GELS) /* A^H A X = A^H B */
        return relative_error(
            product(v, view_adjoint(in->a), product(v, in->a, product(v, solution, x))),
            product(v, view_adjoint(in->a), product(v, in->b, x)), c->n);
    if (out->factors) /* R^H R = A^H A */
        return relative_error(product(v, view_adjoint(r), product(v, r, x)),
                              product(v, view_adjoint(in->a), product(v, in->a, x)), c->n);
    number *y = product(v, r, x);
    apply_reflectors(out, y);
    return relative_error(y, product(v, in->a, x), c->m);
}

/* The first vector is the random one. */
static struct vectors start_probe(int64_t length)
{
    struct vectors v = {calloc(length * VECTORS, sizeof(number)), length, 1};
    if (!v.memory)
        abort();
    for (int64_t i = 0; i < length; i++)
        v.memory[i] = noise(-i);
    return v;
}

/* Rounding errors in a 2-norm grow as the root of the size. */
static double end_probe(struct vectors *v, double residual, int64_t size, enum precision precision)
{
    free(v->memory);
    return residual / (sqrt((double)size) * (is_single(precision) ? FLT_EPSILON : DBL_EPSILON));
}

double probe_residual(const struct bench_case *c, const struct operands *in,
                      const struct operands *out)
{
    struct vectors v = start_probe(max64(c->m, c->nrhs));
    return end_probe(&v, relative_residual(c, in, out, &v, v.memory), c->m, c->precision);
}

static number *factor_product(struct vectors *v, struct view a, bool hermitian, const number *x)
{
    if (!hermitian || a.shape == SHAPE_FULL)
        return product(v, a, x);
    return hermitian_product(v, a.shape == SHAPE_UPPER ? view_adjoint(a) : a, x);
}

/* y += A B x, or B A x from the right. */
static void add_chain(const struct level3_case *c, struct vectors *v, struct view a, struct view b,
                      number *y)
{
    bool hermitian = c->routine == SYMM;
    number *z = factor_product(v, c->right ? a : b, hermitian, v->memory);
    z = factor_product(v, c->right ? b : a, hermitian, z);
    for (int64_t i = 0; i < c->m; i++)
        y[i] += z[i];
}

/* A semiring has no such probe. Its results are exact, and one in each column is computed again. */
static bool semiring_is_right(const struct level3_case *c, const struct level3_arrays *x,
                              struct view old)
{
    for (int64_t j = 0; j < c->n; j++) {
        int64_t i = (int64_t)((noise(j) + 1) / 2 * (double)c->m);
        double best = creal(element(old, i, j));
        for (int64_t p = 0; p < c->k; p++) {
            double a = creal(element(x->a, i, p)), b = creal(element(x->b, p, j));
            best = c->semiring == ASHLAR_MIN_PLUS ? fmin(best, a + b) : fmax(best, a * b);
        }
        if (element(x->c, i, j) != (is_single(c->precision) ? (float)best : best))
            return false;
    }
    return true;
}

double level3_residual(const struct level3_case *c, const struct level3_arrays *x, struct view old)
{
    if (c->routine == SEMIRING)
        return semiring_is_right(c, x, old) ? 0 : INFINITY;
    struct vectors v = start_probe(max64(max64(c->m, c->n), c->k));
    struct view result = c->routine == TRSM ? old : x->c;
    number *sum = c->routine >= TRMM ? new_vector(&v) : factor_product(&v, old, true, v.memory);
    if (c->routine == SYR2K)
        add_chain(c, &v, x->b, view_adjoint(x->a), sum);
    const struct view others[] = {
        [GEMM] = x->b, [SYMM] = x->b, [SYRK] = view_adjoint(x->a), [SYR2K] = view_adjoint(x->b),
        [TRMM] = old,  [TRSM] = x->c};
    add_chain(c, &v, x->a, others[c->routine], sum);
    double error = relative_error(factor_product(&v, result, true, v.memory), sum, c->m);
    return end_probe(&v, error, c->k, c->precision);
}
