/* pstrf */
#include <inttypes.h>

#include "algorithms/cholesky/pivoted.h"
#include "api/routines/routines.h"

/* Past this, a panel of all the columns is too large for the cache. */
enum { MOST_DIRECT_BYTES = DIRECT_SCRATCH_BYTES / 4 };

ashlar_status PUBLIC(pstrf)(ashlar_context *context, int layout, char uplo, int64_t n, scalar *a,
                            int64_t lda, int64_t *piv, int64_t *rank, real tol)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "pstrf", layout);
    struct view l = check_triangle(&call, uplo, n, ARRAY(a));
    check_pointer(&call, "piv", piv, n > 0);
    check_pointer(&call, "rank", rank, true);
    if (isnan(tol))
        call_fail(&call, ASHLAR_ERROR_ARGUMENT, "tol is NaN");
    struct pivoting result = {.tol = tol, .order = piv};
    struct executor x;
    if (call_stays_small(&call, l.rows * l.rows <= MOST_DIRECT_BYTES / (int64_t)sizeof(scalar),
                         &x)) {
        pivoted_cholesky_here(&x, kernel_sets[call.kernels].pstrf[PRECISION], &l, &result);
    } else {
        l = on_host(&call, l);
        call_compute_on_host(&call, &(struct problem){&pivoted_cholesky, l, .details = &result});
        write_back(&call, l);
    }
    if (result.indefinite)
        call_fail(&call, ASHLAR_ERROR_NOT_POSITIVE_DEFINITE,
                  "what is left after %" PRId64 " steps is not positive semidefinite", result.rank);
    if (call_has_results(&call))
        *rank = result.rank;
    return call_end_lightly(&call, NULL);
}
