#include "problem.h"

#include <stdlib.h>

double *dominant_matrix(int64_t m, int64_t n)
{
    double *a = host_array(m * n);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < m; i++)
            a[i + j * m] = i == j ? (double)m : noise(max64(i, j) << 32 | min64(i, j));
    return a;
}

void shuffle_columns(int64_t m, int64_t n, double *a)
{
    for (int64_t j = 1; j < n; j++) {
        double *x = a + j * m, *y = a + (int64_t)((noise(j) + 1) / 2 * (double)j) * m;
        for (int64_t i = 0; i < m; i++) {
            const double kept = x[i];
            x[i] = y[i], y[i] = kept;
        }
    }
}

static struct view shaped_like(const struct problem *p, const double *array)
{
    return view_of(PRECISION_D, array, p->m, p->n, p->m);
}

struct problem problem_of(int64_t m, int64_t n, double *a)
{
    struct problem p = {m, n, a, .vectors = vectors_open(m)};
    p.ax = product(&p.vectors, shaped_like(&p, a), p.vectors.x);
    return p;
}

void problem_shuffle(struct problem *p)
{
    shuffle_columns(p->m, p->n, p->a);
    p->ax = product(&p->vectors, shaped_like(p, p->a), p->vectors.x);
}

void problem_free(const struct problem *p)
{
    free(p->a);
    free(p->vectors.x);
}

double factor_residual(const struct problem *p, enum method method, const double *factor,
                       const void *scalars)
{
    struct vectors v = vectors_open(p->m);
    const struct view f = shaped_like(p, factor), t = view_of(PRECISION_D, scalars, p->n, 1, p->n);
    const double complex *got = method == CHOLESKY ? cholesky_product(&v, f)
                                : method == LU     ? lu_product(&v, f, scalars)
                                                   : qr_product(&v, f, t);
    return vectors_close(&v, got, p->ax, p->m, PRECISION_D);
}

double square_residual(const struct problem *p, const double *c)
{
    struct vectors v = vectors_open(p->m);
    const double complex *want = product(&v, shaped_like(p, p->a), p->ax);
    return vectors_close(&v, product(&v, shaped_like(p, c), v.x), want, p->m, PRECISION_D);
}
