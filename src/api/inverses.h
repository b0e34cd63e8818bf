/* The inverse of a matrix replaces its factors. A zero on their diagonal fails the call. */
#ifndef ASHLAR_API_INVERSES_H
#define ASHLAR_API_INVERSES_H

#include "api/call.h"
#include "kernels_cpu/inverse_kernels.h"

/* Up to this order, inverse_kernels are done sooner than a graph on two threads. */
enum { LARGEST_DIRECT_INVERSE = 180 };

void run_cholesky_inverse(struct call *call, struct view l);

/* `ipiv` is LAPACK's. */
void run_lu_inverse(struct call *call, struct view a, const int64_t *ipiv);

#endif
