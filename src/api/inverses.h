/* The inverse of a matrix replaces its factors. A zero on their diagonal fails the call. */
#ifndef ASHLAR_API_INVERSES_H
#define ASHLAR_API_INVERSES_H

#include "api/call.h"
#include "kernels_cpu/inverse_kernels.h"

/* Whether inverse_kernels take it sooner than a graph. */
static inline bool is_small_inverse(struct view a)
{
    return view_bytes(a) <= 1 << 19;
}

void run_cholesky_inverse(struct call *call, struct view l);

/* `ipiv` is LAPACK's. */
void run_lu_inverse(struct call *call, struct view a, const int64_t *ipiv);

#endif
