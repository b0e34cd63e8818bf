/* From a matrix's Cholesky factor to that of a changed matrix. The graphs have no GPUs, and a
 * breakdown leaves the factor as it was. */
#ifndef ASHLAR_ALGORITHMS_CHOLESKY_CHANGES_H
#define ASHLAR_ALGORITHMS_CHOLESKY_CHANGES_H

#include "algorithms/algorithm.h"
#include "kernels_cpu/rotation_kernels.h"

/* The factor of L L^H + alpha X X^H replaces L. The details are alpha, a double. */
extern const struct algorithm cholesky_update;

/* A's first rows are a factor, and the others are factored. The details are how many the first
 * are, an int64_t. A pivot is counted from the first of the others. */
extern const struct algorithm cholesky_append;

/* cholesky_update on the calling thread. Returns 0 or the pivot. It takes scratch for five times X.
 */
int64_t cholesky_update_here(struct executor host, const struct rotation_kernels *kernels,
                             struct view l, struct view x, double alpha);

#endif
