/* LU, and what is done with its factors. */
#include "api/lu.h"

#include <inttypes.h>

#include "algorithms/lu/kernels.h"
#include "api/inverses.h"
#include "api/routines/small_systems.h"
#include "base/element.h"

INLINE void check_pivots(struct call *call, int64_t n, const int64_t *ipiv)
{
    check_pointer(call, "ipiv", ipiv, n > 0);
    for (int64_t k = 0; !call->status && k < n; k++)
        if (ipiv[k] <= k || ipiv[k] > n)
            call_fail(call, ASHLAR_ERROR_ARGUMENT,
                      "ipiv[%" PRId64 "] is %" PRId64 ", but getrf's is from %" PRId64
                      " to %" PRId64,
                      k, ipiv[k], k + 1, n);
}

INLINE void factor_and_solve(struct call *call, struct view a, int64_t *ipiv, struct view b)
{
    struct executor x;
    int64_t steps = min64(a.rows, a.cols), longer = max64(a.rows, a.cols);
    bool is_small = is_small_system(steps, 2, b.cols) && is_small_system(longer, 0, 1) &&
                    is_small_system(steps, 0, longer);
    if (!call_stays_small(call, is_small, &x)) {
        run_lu(call, view_anew(a), ipiv, view_anew(b));
        return;
    }
    struct view pivots = view_of(PRECISION, x.scratch, 1, steps, 1), left = view_cols(a, 0, steps);
    x.scratch += round_up(steps * (int64_t)sizeof(scalar), SCRATCH_ALIGNMENT);
    if (steps <= GETF2_COLS)
        tiny_kernels_of(call)->getf2(&left, &pivots);
    else
        lu_by_halves(&x, left, pivots);
    if (a.cols > steps)
        lu_exchange_and_solve(&x, left, pivots, view_cols(a, steps, a.cols - steps));
    for (int64_t k = 0; k < steps; k++)
        ipiv[k] = k + 1 + *(pivot_offset *)(elements(pivots) + k);
    if (require_full_rank_directly(call, a) && b.cols > 0)
        solve_small(call, &x, LU_FACTORS, a, ipiv, 'N', b);
}

ashlar_status PUBLIC(getrf)(ashlar_context *context, int layout, int64_t m, int64_t n, scalar *a,
                            int64_t lda, int64_t *ipiv, int64_t *pivot)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "getrf", layout);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    struct view matrix = check_matrix(&call, "a", ARRAY(a), m, n);
    check_pointer(&call, "ipiv", ipiv, !view_is_empty(matrix));
    factor_and_solve(&call, matrix, ipiv, (struct view){0});
    return call_end_lightly(&call, pivot);
}

ashlar_status PUBLIC(gesv)(ashlar_context *context, int layout, int64_t n, int64_t nrhs, scalar *a,
                           int64_t lda, int64_t *ipiv, scalar *b, int64_t ldb, int64_t *pivot)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "gesv", layout);
    struct view matrix = check_square(&call, n, ARRAY(a));
    check_pointer(&call, "ipiv", ipiv, n > 0);
    factor_and_solve(&call, matrix, ipiv, check_right_sides(&call, n, nrhs, ARRAY(b)));
    return call_end_lightly(&call, pivot);
}

ashlar_status PUBLIC(getrs)(ashlar_context *context, int layout, char trans, int64_t n,
                            int64_t nrhs, const scalar *a, int64_t lda, const int64_t *ipiv,
                            scalar *b, int64_t ldb)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "getrs", layout);
    trans = check_letter(&call, "trans", trans, "NTC");
    struct view factors = check_square(&call, n, ARRAY(a));
    struct view rhs = check_right_sides(&call, n, nrhs, ARRAY(b));
    check_pivots(&call, rhs.cols ? n : 0, ipiv);
    struct executor x;
    if (call_stays_small(&call, rhs.cols > 0 && is_small_system(n, 0, nrhs), &x))
        solve_small(&call, &x, LU_FACTORS, factors, ipiv, trans, rhs);
    else
        run_lu_solve(&call, trans, view_anew(factors), ipiv, view_anew(rhs));
    return call_end_lightly(&call, NULL);
}

ashlar_status PUBLIC(getri)(ashlar_context *context, int layout, int64_t n, scalar *a, int64_t lda,
                            const int64_t *ipiv, int64_t *pivot)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "getri", layout);
    struct view factors = check_square(&call, n, ARRAY(a));
    check_pivots(&call, n, ipiv);
    struct executor x;
    if (!call_stays_small(&call, n <= LARGEST_DIRECT_INVERSE, &x))
        run_lu_inverse(&call, factors, ipiv);
    else if (require_full_rank_directly(&call, factors))
        kernel_sets[call.kernels].inverses[PRECISION]->from_lu(&factors, ipiv, x.scratch);
    return call_end_lightly(&call, pivot);
}

ashlar_status PUBLIC(gelogdet)(ashlar_context *context, int64_t n, const scalar *a, int64_t lda,
                               const int64_t *ipiv, double *logdet, scalar *sign)
{
    struct call call;
    call_begin(&call, context, PRECISION, "gelogdet", ASHLAR_COL_MAJOR);
    struct view factors = check_square(&call, n, ARRAY(a));
    check_pivots(&call, n, ipiv);
    check_pointer(&call, "logdet", logdet, true);
    check_pointer(&call, "sign", sign, true);
    struct view diagonal = diagonal_on_host(&call, factors);
    double sum = 0;
    double complex turn = 1;
    for (int64_t k = 0; k < diagonal.cols && turn != 0; k++) {
        double size = element_size(diagonal, 0, k);
        double complex z = element_get(diagonal, 0, k);
        z = size == 0 ? 0 : isinf(size) ? cexp(I * carg(z)) : z / size; /* so that |z| is finite */
        sum = size == 0 ? -INFINITY : sum + log(size) + log(cabs(z));
        turn *= size == 0 ? 0 : z / (ipiv[k] == k + 1 ? cabs(z) : -cabs(z));
    }
    if (!call.status) {
        *logdet = sum;
        *sign = (scalar)(turn == 0 ? 0 : turn / cabs(turn));
        exceptions_note_result(&call.exceptions, view_of(PRECISION_D, logdet, 1, 1, 1));
    }
    return call_end(&call, NULL);
}
