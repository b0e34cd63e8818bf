/* Cholesky, and what is done with its factor. */
#include "algorithms/cholesky/cholesky.h"

#include <math.h>

#include "algorithms/level3/triangular.h"
#include "api/inverses.h"
#include "api/routines/small_systems.h"
#include "base/element.h"

/* B is first written when every pivot has been checked. */
INLINE void factor_or_solve(struct call *call, bool factors, struct view l, struct view b)
{
    struct executor x;
    if (!call_stays_small(call, is_small_system(l.rows, factors, b.cols), &x)) {
        run_cholesky(call, factors ? &cholesky : &cholesky_solve, view_anew(l), view_anew(b));
        return;
    }
    struct view a = view_anew(l);
    int64_t pivot = factors ? tiny_kernels_of(call)->potrf(&x, &a) : 0;
    if (pivot)
        call_fail_at_pivot(call, pivot);
    else if (b.cols > 0)
        solve_small(call, &x, CHOLESKY_FACTOR, l, NULL, 'N', b);
}

ashlar_status PUBLIC(potrf)(ashlar_context *context, int layout, char uplo, int64_t n, scalar *a,
                            int64_t lda, int64_t *pivot)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "potrf", layout);
    factor_or_solve(&call, true, check_triangle(&call, uplo, n, ARRAY(a)), (struct view){0});
    return call_end_lightly(&call, pivot);
}

ashlar_status PUBLIC(potrs)(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                            const scalar *a, int64_t lda, scalar *b, int64_t ldb)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "potrs", layout);
    struct view l = check_triangle(&call, uplo, n, ARRAY(a));
    factor_or_solve(&call, false, l, check_right_sides(&call, n, nrhs, ARRAY(b)));
    return call_end_lightly(&call, NULL);
}

ashlar_status PUBLIC(posv)(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                           scalar *a, int64_t lda, scalar *b, int64_t ldb, int64_t *pivot)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "posv", layout);
    struct view l = check_triangle(&call, uplo, n, ARRAY(a));
    factor_or_solve(&call, true, l, check_right_sides(&call, n, nrhs, ARRAY(b)));
    return call_end_lightly(&call, pivot);
}

ashlar_status PUBLIC(potri)(ashlar_context *context, int layout, char uplo, int64_t n, scalar *a,
                            int64_t lda, int64_t *pivot)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "potri", layout);
    struct view l = check_triangle(&call, uplo, n, ARRAY(a));
    struct executor x;
    if (!call_stays_small(&call, n <= LARGEST_DIRECT_INVERSE, &x))
        run_cholesky_inverse(&call, l);
    else if (require_full_rank_directly(&call, l))
        kernel_sets[call.kernels].inverses[PRECISION]->from_cholesky(&l, x.scratch);
    return call_end_lightly(&call, pivot);
}

ashlar_status PUBLIC(pologdet)(ashlar_context *context, int64_t n, const scalar *a, int64_t lda,
                               double *logdet)
{
    struct call call;
    call_begin(&call, context, PRECISION, "pologdet", ASHLAR_COL_MAJOR);
    struct view l = check_triangle(&call, 'L', n, ARRAY(a));
    check_pointer(&call, "logdet", logdet, true);
    double sum = 0;
    struct view diagonal = diagonal_on_host(&call, l);
    for (int64_t k = 0; k < diagonal.cols; k++)
        sum += log(cabs(element_get(diagonal, 0, k)));
    if (!call.status) {
        *logdet = 2 * sum;
        exceptions_note_result(&call.exceptions, view_of(PRECISION_D, logdet, 1, 1, 1));
    }
    return call_end(&call, NULL);
}

/* A^T X = B is A^H conj(X) = conj(B). */
static void solve_triangular(struct call *call, struct problem problem, bool conjugated,
                             struct view x)
{
    struct view l = problem.a;
    problem.b = x;
    if (!call_start(call, &problem))
        return;
    if (conjugated)
        pass_scale(call, x, 1, -1);
    l.unit = problem.unit;
    if (gpus_cannot_solve(call, l) || gpus_would_spread(call, l) || gpus_would_spread(call, x))
        solve_on_host(call, problem.adjoint ? view_adjoint(l) : l, x);
    else
        call_run(call, &triangular_solve);
    call_finish(call);
    if (conjugated)
        pass_scale(call, x, 1, -1);
    write_back(call, x);
}

static void run_triangular(struct call *call, struct problem problem, bool conjugated,
                           struct view x)
{
    if (!(problem.unit || call_require_full_rank(call, problem.a)) || view_is_empty(x))
        return;
    if (conjugated) {
        x = for_passes(call, x);
        begin_trying_on_gpu(call);
    }
    solve_triangular(call, problem, conjugated, x);
    if (call_tolerates_failure(call))
        solve_triangular(call, problem, conjugated, on_host(call, x));
}

ashlar_status PUBLIC(trtrs)(ashlar_context *context, int layout, char uplo, char trans, char diag,
                            int64_t n, int64_t nrhs, const scalar *a, int64_t lda, scalar *b,
                            int64_t ldb, int64_t *pivot)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "trtrs", layout);
    bool is_upper = check_letter(&call, "uplo", uplo, "LU") == 'U';
    trans = check_letter(&call, "trans", trans, "NTC");
    bool unit = check_letter(&call, "diag", diag, "NU") == 'U';
    struct view l = check_triangle(&call, uplo, n, ARRAY(a));
    struct view rhs = check_right_sides(&call, n, nrhs, ARRAY(b));
    bool conjugated = trans == 'T' && IS_COMPLEX, adjoint = is_upper != (trans != 'N');
    struct executor x;
    if (!call_stays_small(&call, is_small_system(l.rows, 0, rhs.cols), &x)) {
        run_triangular(
            &call,
            (struct problem){&triangular_solve, view_anew(l), .adjoint = adjoint, .unit = unit},
            conjugated, view_anew(rhs));
    } else if ((unit || require_full_rank_directly(&call, l)) && nrhs > 0) {
        l.unit = unit;
        solve_small(&call, &x, ONE_TRIANGLE, adjoint ? view_adjoint(l) : l, NULL, trans, rhs);
    }
    return call_end_lightly(&call, pivot);
}
