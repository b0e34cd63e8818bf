#include "api/semidefinite.h"

#include <inttypes.h>

#include "algorithms/cholesky/pivoted.h"
#include "api/passes.h"

/* Past this, a panel of all the columns is too large for the cache. */
enum { DIRECT_BYTES = DIRECT_SCRATCH_BYTES / 4 };

static struct pivoting factor(struct call *call, struct view l, int64_t *order, double tol)
{
    struct pivoting pivoting = {.tol = tol, .order = order};
    struct executor x;
    if (view_bytes(l) <= DIRECT_BYTES && call_go_direct(call, &x))
        pivoted_cholesky_here(x, kernels_of(call)->pstrf[l.precision], l, &pivoting);
    else
        call_compute_on_host(call, &(struct problem){&pivoted_cholesky, l, .details = &pivoting});
    return pivoting;
}

int64_t run_pivoted_cholesky(struct call *call, struct view l, int64_t *order, double tol)
{
    return factor(call, l, order, tol).rank;
}

int64_t run_pstrf(struct call *call, struct view l, int64_t *order, double tol)
{
    struct pivoting pivoting = factor(call, l, order, tol);
    if (pivoting.indefinite)
        call_fail(call, ASHLAR_ERROR_NOT_POSITIVE_DEFINITE,
                  "what is left after %" PRId64 " steps is not positive semidefinite",
                  pivoting.rank);
    return pivoting.rank;
}
