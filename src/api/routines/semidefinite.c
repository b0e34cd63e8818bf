/* pstrf */
#include "api/semidefinite.h"

#include "api/routines/routines.h"

ashlar_status PUBLIC(pstrf)(ashlar_context *context, int layout, char uplo, int64_t n, scalar *a,
                            int64_t lda, int64_t *piv, int64_t *rank, real tol)
{
    struct call call;
    call_begin(&call, context, PRECISION, "pstrf", layout);
    struct view l = check_triangle(&call, uplo, n, ARRAY(a));
    check_pointer(&call, "piv", piv, n > 0);
    check_pointer(&call, "rank", rank, true);
    if (isnan(tol))
        call_fail(&call, ASHLAR_ERROR_ARGUMENT, "tol is NaN");
    l = on_host(&call, l);
    int64_t steps = run_pstrf(&call, l, piv, tol);
    write_back(&call, l);
    if (!call.status || call.status == ASHLAR_ERROR_NOT_POSITIVE_DEFINITE)
        *rank = steps;
    return call_end(&call, NULL);
}
