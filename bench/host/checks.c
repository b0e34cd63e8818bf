/* The identity that each routine's result must meet. */
#include <float.h>

#include "base/element.h"
#include "host/level3.h"

/* P x, where column k of P is the column of I that pivot k names. */
static double complex *permuted(struct vectors *v, const struct operands *out,
                                const double complex *x)
{
    double complex *y = zero_vector(v);
    for (int64_t k = 0; k < out->a.cols; k++)
        y[clamp(library_pivot(out, k), 0, out->a.cols - 1)] = x[k];
    return y;
}

/* P L U x */
static double complex *plu_product(struct vectors *v, const struct operands *out, struct view u)
{
    double complex *ux = product(v, u, v->x), *y = product(v, view_unit(out->a, SHAPE_LOWER), ux);
    for (int64_t k = u.rows - 1; k >= 0; k--) {
        int64_t other = clamp(library_pivot(out, k), k, out->a.rows - 1);
        double complex sum = y[k] + ux[k];
        y[k] = y[other];
        y[other] = sum;
    }
    return y;
}

/* Up to the error of column norms that are downdated. */
static bool diagonal_falls(struct view r)
{
    double slack = 1 + sqrt(is_single(r.precision) ? FLT_EPSILON : DBL_EPSILON);
    for (int64_t k = 1; k < r.cols; k++)
        if (!(cabs(element_get(r, k, k)) <= slack * cabs(element_get(r, k - 1, k - 1))))
            return false;
    return true;
}

static double triangle_residual(const struct bench_case *c, const struct operands *in,
                                const struct operands *out)
{
    struct view a = view_shaped(c->upper ? view_adjoint(in->a) : in->a, SHAPE_LOWER);
    struct view f = view_shaped(c->upper ? view_adjoint(out->a) : out->a, SHAPE_LOWER);
    struct vectors v = vectors_open(c->routine == POTRI ? c->n : max64(c->n, c->nrhs));
    double complex *got, *want;
    if (c->routine == POTRF) {
        got = cholesky_product(&v, f);
        want = hermitian_product(&v, a, v.x);
    } else if (c->routine == POTRI) { /* the input is the factor */
        got = product(&v, a, product(&v, view_adjoint(a), hermitian_product(&v, f, v.x)));
        want = v.x;
    } else if (c->routine == PSTRF) { /* P L L^H = A P */
        got = permuted(&v, out, cholesky_product(&v, view_cols(f, 0, c->rank)));
        want = hermitian_product(&v, a, permuted(&v, out, v.x));
    } else if (c->routine == POUPDATE) { /* the input is the factor, and B is V */
        got = cholesky_product(&v, f);
        want = cholesky_product(&v, a);
        add_product(in->b, product(&v, view_adjoint(in->b), v.x), want);
    } else if (c->routine == TRIANGLE) { /* A = 2 A + F */
        got = product(&v, f, v.x);
        add_product(a, v.x, got);
        add_product(a, v.x, got);
        want = product(&v, a, v.x);
    } else {
        got = hermitian_product(&v, a, product(&v, c->routine == POSV ? out->b : out->x, v.x));
        want = product(&v, in->b, v.x);
    }
    return vectors_close(&v, got, want, c->n, c->precision);
}

double routine_residual(const struct bench_case *c, const struct operands *in,
                        const struct operands *out)
{
    if (c->routine < GETRF)
        return triangle_residual(c, in, out);
    struct view r = view_shaped(view_rows(out->a, 0, c->n), SHAPE_UPPER), a_h = view_adjoint(in->a);
    if (c->routine == GEQP3 && !diagonal_falls(r))
        return INFINITY;
    struct vectors v = vectors_open(max64(c->m, c->nrhs));
    double complex *got, *want;
    if (c->routine == GETRF) {
        got = plu_product(&v, out, r);
        want = product(&v, in->a, v.x);
    } else if (c->routine == GELS || c->routine == GELSY) { /* A^H A X = A^H B */
        got = product(&v, a_h, product(&v, in->a, product(&v, view_rows(out->b, 0, c->n), v.x)));
        want = product(&v, a_h, product(&v, in->b, v.x));
    } else if (out->factors) { /* R^H R = A^H A */
        got = product(&v, view_adjoint(r), product(&v, r, v.x));
        want = product(&v, a_h, product(&v, in->a, v.x));
    } else {
        got = qr_product(&v, out->a, out->tau);
        want = product(&v, in->a, c->routine == GEQP3 ? permuted(&v, out, v.x) : v.x);
    }
    /* LU's elements grow, so its error is measured in n eps, as LAPACK measures it. */
    return vectors_close(&v, got, want, c->routine == GETRF ? c->n * c->n : c->m, c->precision);
}

/* y += A B x, or B A x from the right. */
static void add_chain(const struct level3_case *c, struct vectors *v, struct view a, struct view b,
                      double complex *y)
{
    double complex *z =
        (c->routine == SYMM ? hermitian_product : product)(v, c->right ? a : b, v->x);
    z = (c->routine == SYMM ? hermitian_product : product)(v, c->right ? b : a, z);
    for (int64_t i = 0; i < c->m; i++)
        y[i] += z[i];
}

/* A semiring has no such probe. Its results are exact, and one in each column is computed again. */
static bool semiring_is_right(const struct level3_case *c, const struct level3_arrays *x,
                              struct view old)
{
    for (int64_t j = 0; j < c->n; j++) {
        int64_t i = (int64_t)((noise(j) + 1) / 2 * (double)c->m);
        double best = creal(element_get(old, i, j));
        for (int64_t p = 0; p < c->k; p++) {
            double a = creal(element_get(x->a, i, p)), b = creal(element_get(x->b, p, j));
            best = c->semiring == ASHLAR_MIN_PLUS ? fmin(best, a + b) : fmax(best, a * b);
        }
        if (element_get(x->c, i, j) != (is_single(c->precision) ? (float)best : best))
            return false;
    }
    return true;
}

double level3_residual(const struct level3_case *c, const struct level3_arrays *x, struct view old)
{
    if (c->routine == SEMIRING)
        return semiring_is_right(c, x, old) ? 0 : INFINITY;
    struct vectors v = vectors_open(max64(max64(c->m, c->n), c->k));
    struct view result = c->routine == TRSM ? old : x->c;
    double complex *sum = c->routine >= TRMM ? zero_vector(&v) : hermitian_product(&v, old, v.x);
    if (c->routine == SYR2K)
        add_chain(c, &v, x->b, view_adjoint(x->a), sum);
    const struct view others[] = {
        [GEMM] = x->b, [SYMM] = x->b, [SYRK] = view_adjoint(x->a), [SYR2K] = view_adjoint(x->b),
        [TRMM] = old,  [TRSM] = x->c};
    add_chain(c, &v, x->a, others[c->routine], sum);
    return vectors_close(&v, hermitian_product(&v, result, v.x), sum, c->k, c->precision);
}
