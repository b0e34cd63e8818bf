/* The matrix that timed runs factor: random, Hermitian, positive definite and Toeplitz. So a fresh
 * copy costs one memcpy for each column, and checking a factor needs no second matrix. For LU its
 * columns are shuffled, which scatters the pivots as in a random matrix, but with no growth. */
#ifndef ASHLAR_AUTOTUNE_TRIALS_WORKLOAD_H
#define ASHLAR_AUTOTUNE_TRIALS_WORKLOAD_H

#include "plan/table.h"

struct routine {
    enum factorization_kind kind;
    enum precision precision;
};

struct routines {
    int count;
    struct routine list[FACTORIZATIONS * PRECISIONS];
};

enum { SCALAR_BYTES = 16 }; /* enough for an element of tau or of ipiv */

/* Starts zeroed. */
struct workload {
    enum precision precision;
    int64_t n;
    char *a;
    void *scalars;   /* tau, or ipiv */
    char *diagonals; /* a(i, j) is element n - 1 + i - j */
};

double routine_flops(struct routine routine, int64_t n);

/* The order at which the routine takes this many flops. */
int64_t order_for(struct routine routine, double flops);

/* The largest order that leaves half of the job's memory free. */
int64_t largest_order(enum precision precision);

/* Makes `a` the unfactored matrix of this order. */
void workload_fill(struct workload *w, struct routine routine, int64_t n);

void workload_factor(ashlar_context *context, enum factorization_kind kind,
                     const struct workload *w);

/* The scaled residual of the factors. Fails the command if it is more than rounding error. */
double workload_check(enum factorization_kind kind, const struct workload *w);

void workload_free(struct workload *w);

#endif
