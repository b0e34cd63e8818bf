/* Least squares and solutions of least norm: gels by QR of A or of its adjoint, and gelsy for any
 * rank. */
#include <math.h>

#include "api/direct_qr.h"
#include "api/least_squares.h"
#include "api/rank.h"
#include "api/routines/routines.h"

ashlar_status PUBLIC(gels)(ashlar_context *context, int layout, char trans, int64_t m, int64_t n,
                           int64_t nrhs, scalar *a, int64_t lda, scalar *b, int64_t ldb,
                           int64_t *pivot)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "gels", layout);
    bool transposed = check_trans(&call, trans);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    check_size(&call, "nrhs", nrhs);
    struct view matrix = check_matrix(&call, "a", ARRAY(a), m, n);
    struct view x = check_matrix(&call, "b", ARRAY(b), max64(m, n), nrhs);
    if (view_is_empty(x))
        return call_end(&call, pivot);
    struct least_squares p = {view_anew(m < n ? view_adjoint(matrix) : matrix), view_anew(x),
                              .least_norm = transposed != (m < n)};
    bool is_small =
        direct_solve_fits(p.a, nrhs) &&
        direct_qr_pays(PRECISION, qr_cost(m, n) + reflecting_cost(p.a.rows, p.a.cols, nrhs));
    struct executor executor;
    if (call_stays_small(&call, is_small, &executor)) {
        p.tests_rank = !context_is_drop_in(context);
        int64_t dependent = direct_gels(&executor, &p);
        if (dependent)
            call_fail_for_rank(&call, p.a, dependent);
    } else {
        run_gels(&call, p.a, p.least_norm, x);
    }
    return call_end_lightly(&call, pivot);
}

ashlar_status PUBLIC(gelsy)(ashlar_context *context, int layout, int64_t m, int64_t n, int64_t nrhs,
                            scalar *a, int64_t lda, scalar *b, int64_t ldb, int64_t *jpvt,
                            real rcond, int64_t *rank)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "gelsy", layout);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    check_size(&call, "nrhs", nrhs);
    struct view matrix = check_matrix(&call, "a", ARRAY(a), m, n);
    struct view x = check_matrix(&call, "b", ARRAY(b), max64(m, n), nrhs);
    check_pointer(&call, "jpvt", jpvt, n > 0);
    if (isnan(rcond))
        call_fail(&call, ASHLAR_ERROR_ARGUMENT, "rcond is NaN");
    check_pointer(&call, "rank", rank, true);
    bool is_tiny =
        n <= TINY_GELSY_COLS && nrhs > 0 && is_small_to_pivot(matrix) && is_small_to_pivot(x);
    struct executor executor;
    int64_t found = 0;
    if (call_stays_small(&call, is_tiny, &executor) &&
        (found = direct_gelsy(&executor, &matrix, &x, jpvt, fmax(rcond, 0)))) {
        *rank = found;
        return call_end_lightly(&call, NULL);
    }
    call_open(&call);
    matrix = on_host(&call, matrix);
    x = on_host(&call, x);
    found = run_gelsy(&call, matrix, x, jpvt, fmax(rcond, 0));
    write_back(&call, matrix);
    write_back(&call, x);
    if (!call.status)
        *rank = found;
    return call_end_lightly(&call, NULL);
}
