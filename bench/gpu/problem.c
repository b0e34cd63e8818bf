#include "problem.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* In [-1, 1], from SplitMix64's mixing of the two indices. */
static double noise(uint64_t i, uint64_t j)
{
    uint64_t z = (i << 32 | j) + 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return (double)(int64_t)z * 0x1p-63;
}

double *dominant_matrix(int64_t m, int64_t n)
{
    double *a = host_array(m * n);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < m; i++)
            a[i + j * m] = i == j ? (double)m : i > j ? noise(i, j) : noise(j, i);
    return a;
}

static void add_multiple(int64_t count, double alpha, const double *x, double *y)
{
    for (int64_t i = 0; i < count; i++)
        y[i] += alpha * x[i];
}

static double dot(int64_t count, const double *x, const double *y)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

static double *times_vector(const struct problem *p, const double *a, const double *x)
{
    double *y = host_array(p->m);
    for (int64_t j = 0; j < p->n; j++)
        add_multiple(p->m, x[j], a + j * p->m, y);
    return y;
}

struct problem problem_of(int64_t m, int64_t n, double *a)
{
    struct problem p = {.m = m, .n = n, .a = a, .x = host_array(n)};
    for (int64_t j = 0; j < n; j++) {
        double sum = 0;
        for (int64_t i = 0; i < m; i++)
            sum += fabs(p.a[i + j * m]);
        p.norm = fmax(p.norm, sum);
        p.x[j] = noise(j, j);
    }
    p.ax = times_vector(&p, p.a, p.x);
    return p;
}

void problem_free(const struct problem *p)
{
    free(p->a);
    free(p->x);
    free(p->ax);
}

static double scaled_distance(int64_t n, const double *x, const double *y, double norm)
{
    double largest = 0;
    for (int64_t i = 0; i < n && !isnan(largest); i++)
        if (!(fabs(x[i] - y[i]) <= largest))
            largest = fabs(x[i] - y[i]);
    return largest / norm / ((double)n * DBL_EPSILON / 2);
}

/* y = L L^T x, as the sum of l (l^T x) over the columns l */
static void apply_cholesky(int64_t n, const double *l, const double *x, double *y)
{
    for (int64_t j = 0; j < n; j++)
        add_multiple(n - j, dot(n - j, l + j + j * n, x + j), l + j + j * n, y + j);
}

/* y = Q R x */
static void apply_qr(int64_t m, int64_t n, const double *a, const double *tau, const double *x,
                     double *y)
{
    for (int64_t j = 0; j < n; j++)
        add_multiple(j + 1, x[j], a + j * m, y);
    for (int64_t j = n - 1; j >= 0; j--) {
        const double *below = a + j + 1 + j * m;
        double w = tau[j] * (y[j] + dot(m - j - 1, below, y + j + 1));
        y[j] -= w;
        add_multiple(m - j - 1, -w, below, y + j + 1);
    }
}

double factor_residual(const struct problem *p, enum method method, const double *factor,
                       const double *tau)
{
    double *y = host_array(p->m);
    if (method == CHOLESKY)
        apply_cholesky(p->n, factor, p->x, y);
    else
        apply_qr(p->m, p->n, factor, tau, p->x, y);
    double residual = scaled_distance(p->m, p->ax, y, p->norm);
    free(y);
    return residual;
}

double square_residual(const struct problem *p, const double *c)
{
    double *expected = times_vector(p, p->a, p->ax), *got = times_vector(p, c, p->x);
    double residual = scaled_distance(p->n, expected, got, p->norm * p->norm);
    free(expected);
    free(got);
    return residual;
}
