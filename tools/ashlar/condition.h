#ifndef ASHLAR_COMMAND_CONDITION_H
#define ASHLAR_COMMAND_CONDITION_H

#include "factorization.h"

/* A lower bound on the 1-norm condition number, in practice within a small factor of it: of A after
 * Cholesky, and of R after QR. Unless `row_sizes` is NULL, row i of R is first divided by
 * row_sizes[i]. Infinite, never NaN, for a failed or exactly singular factor. */
double estimate_condition(const struct factorization *f, const double *row_sizes);

#endif
