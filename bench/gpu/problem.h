/* A test matrix, and the checks of its factors and its square. */
#ifndef ASHLAR_BENCH_GPU_PROBLEM_H
#define ASHLAR_BENCH_GPU_PROBLEM_H

#include "autotune/trials/residual.h"
#include "card.h"

/* An m x n array, to be freed: m on the diagonal, and the rest symmetric and random in [-1, 1]. If
 * square, it is positive definite. */
double *dominant_matrix(int64_t m, int64_t n);

/* Scatters LU's pivots, as in a random matrix. No element grows. */
void shuffle_columns(int64_t m, int64_t n, double *a);

/* A is m x n, with leading dimension m. */
struct problem {
    int64_t m, n;
    double *a;
    struct vectors vectors;
    double complex *ax; /* kept, since a pass over the largest A takes seconds */
};

struct problem problem_of(int64_t m, int64_t n, double *a); /* takes over the array */
void problem_shuffle(struct problem *p);                    /* A is then of no use to Cholesky */
void problem_free(const struct problem *p);

/* Scaled residuals of A's factors, of which Cholesky ignores the scalars, and of C = A A. */
double factor_residual(const struct problem *p, enum method method, const double *factor,
                       const void *scalars);
double square_residual(const struct problem *p, const double *c);

#endif
