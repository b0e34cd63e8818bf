/* A test matrix, and checks of its factors with a random vector in O(n^2) time. */
#ifndef ASHLAR_BENCH_GPU_PROBLEM_H
#define ASHLAR_BENCH_GPU_PROBLEM_H

#include "card.h"

/* A scaled residual passes if it is under this, so NaN fails. */
enum { RESIDUAL_LIMIT = 30 };

/* A is m x n, with leading dimension m. If square, it is symmetric and positive definite. */
struct problem {
    int64_t m, n;
    double *a, *x, *ax;
    double norm; /* of A, by columns; no element of x is over 1 */
};

/* An m x n array: m on the diagonal, and the rest symmetric and random in [-1, 1]. */
double *dominant_matrix(int64_t m, int64_t n);

struct problem problem_of(int64_t m, int64_t n, double *a); /* takes over the array */
void problem_free(const struct problem *p);

/* |A x - L L^T x| or |A x - Q R x|, over m |A| eps. Cholesky ignores tau. */
double factor_residual(const struct problem *p, enum method method, const double *factor,
                       const double *tau);

/* For a square A: |A (A x) - C x| / (n |A|^2 eps) */
double square_residual(const struct problem *p, const double *c);

#endif
