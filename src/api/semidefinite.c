#include "api/semidefinite.h"

#include "algorithms/cholesky/pivoted.h"

int64_t run_pivoted_cholesky(struct call *call, struct view l, int64_t *order, double tol)
{
    struct pivoting pivoting = {.tol = tol, .order = order};
    call_compute_on_host(call, &(struct problem){&pivoted_cholesky, l, .details = &pivoting});
    return pivoting.rank;
}
