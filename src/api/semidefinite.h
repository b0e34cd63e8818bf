/* Pivoted Cholesky, for the routines that are built on it. */
#ifndef ASHLAR_API_SEMIDEFINITE_H
#define ASHLAR_API_SEMIDEFINITE_H

#include "api/call.h"

/* As ashlar_dpstrf, on a lower triangle in host memory, for a call that has no graph. Returns the
 * rank. An indefinite rest, NaN included, only ends the steps. The rest of the diagonal gets that
 * of the Schur complement. */
int64_t run_pivoted_cholesky(struct call *call, struct view l, int64_t *order, double tol);

#endif
