#include "support/ratios.h"

#include <lapacke.h>
#include <math.h>

static double ratio(char type, double error, struct dense shape, double scale)
{
    return error == 0
               ? 0
               : error / scale / (fmax((double)shape.rows, (double)shape.cols) * epsilon(type));
}

double error_ratio(char type, struct dense got, struct dense want)
{
    return ratio(type, norm(difference(got, want)), want, norm(want));
}

double cholesky_ratio(char type, char uplo, struct dense a, struct dense factor)
{
    struct dense l = op(uplo == 'L' ? 'N' : 'C', triangle(uplo, factor, 0));
    return error_ratio(type, product(l, op('C', l)), a);
}

static double size_of(double complex z)
{
    return fabs(creal(z)) + fabs(cimag(z));
}

double lu_ratio(char type, struct dense a, struct dense factors, const int64_t *ipiv)
{
    int64_t steps = a.rows < a.cols ? a.rows : a.cols;
    struct dense l = triangle('L', part(factors, 0, 0, a.rows, steps), 0);
    struct dense u = triangle('U', part(factors, 0, 0, steps, a.cols), 0);
    a = scaled(a, 1);
    for (int64_t k = 0; k < steps; k++) {
        *at(l, k, k) = 1;
        for (int64_t i = k; i < a.rows; i++)
            if (size_of(*at(l, i, k) * *at(u, k, k)) >
                size_of(*at(u, k, k)) * (1 + 8 * epsilon(type)))
                return INFINITY;
        if (ipiv[k] <= k || ipiv[k] > a.rows)
            return INFINITY;
        for (int64_t j = 0; j < a.cols; j++) {
            double complex kept = *at(a, k, j);
            *at(a, k, j) = *at(a, ipiv[k] - 1, j);
            *at(a, ipiv[k] - 1, j) = kept;
        }
    }
    return error_ratio(type, product(l, u), a);
}

double orthogonality_ratio(char type, struct dense q)
{
    return ratio(type, norm(difference(product(op('C', q), q), identity(q.cols, q.cols))), q, 1);
}

double solve_ratio(char type, struct dense a, struct dense x, struct dense b)
{
    return ratio(type, norm(difference(b, product(a, x))), a, norm(a) * norm(x));
}

double least_squares_ratio(char type, struct dense a, struct dense x, struct dense b)
{
    struct dense gradient = product(op('C', a), difference(b, product(a, x)));
    return ratio(type, norm(gradient), a, norm(a) * (norm(a) * norm(x) + norm(b)));
}

static int ld_of(struct dense a)
{
    return a.rows ? (int)a.rows : 1;
}

double least_norm_ratio(char type, struct dense a, struct dense x)
{
    struct dense v = op('C', a), tau = zeros(a.rows, 1);
    expect_equal(
        LAPACKE_zgeqrf(LAPACK_COL_MAJOR, (int)v.rows, (int)v.cols, v.data, ld_of(v), tau.data), 0);
    struct dense q = reference_q(v, tau, v.cols);
    return ratio(type, norm(difference(x, product(q, product(op('C', q), x)))), a, norm(x));
}

struct dense reference_q(struct dense v, struct dense tau, int64_t cols)
{
    struct dense q = part(v, 0, 0, v.rows, cols), work = zeros(cols + 1, 32);
    expect_equal(LAPACKE_zungqr_work(LAPACK_COL_MAJOR, (int)q.rows, (int)cols, (int)tau.rows,
                                     q.data, ld_of(q), tau.data, work.data,
                                     (int)(work.rows * work.cols)),
                 0);
    return q;
}
