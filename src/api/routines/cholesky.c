/* Cholesky, and what is done with its factor. */
#include "algorithms/cholesky/cholesky.h"

#include <math.h>

#include "algorithms/level3/triangular.h"
#include "api/inverses.h"
#include "api/routines/routines.h"
#include "base/element.h"

ashlar_status PUBLIC(potrf)(ashlar_context *context, int layout, char uplo, int64_t n, scalar *a,
                            int64_t lda, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, PRECISION, "potrf", layout);
    run_cholesky(&call, &cholesky, check_triangle(&call, uplo, n, ARRAY(a)), (struct view){0});
    return call_end(&call, pivot);
}

static void check_and_solve(struct call *call, const struct algorithm *algorithm, char uplo,
                            int64_t n, int64_t nrhs, struct array a, struct array b)
{
    struct view l = check_triangle(call, uplo, n, a);
    check_size(call, "nrhs", nrhs);
    run_cholesky(call, algorithm, l, check_matrix(call, "b", b, n, nrhs));
}

ashlar_status PUBLIC(potrs)(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                            const scalar *a, int64_t lda, scalar *b, int64_t ldb)
{
    struct call call;
    call_begin(&call, context, PRECISION, "potrs", layout);
    check_and_solve(&call, &cholesky_solve, uplo, n, nrhs, ARRAY(a), ARRAY(b));
    return call_end(&call, NULL);
}

ashlar_status PUBLIC(posv)(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                           scalar *a, int64_t lda, scalar *b, int64_t ldb, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, PRECISION, "posv", layout);
    check_and_solve(&call, &cholesky, uplo, n, nrhs, ARRAY(a), ARRAY(b));
    return call_end(&call, pivot);
}

ashlar_status PUBLIC(potri)(ashlar_context *context, int layout, char uplo, int64_t n, scalar *a,
                            int64_t lda, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, PRECISION, "potri", layout);
    run_cholesky_inverse(&call, check_triangle(&call, uplo, n, ARRAY(a)));
    return call_end(&call, pivot);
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

ashlar_status PUBLIC(trtrs)(ashlar_context *context, int layout, char uplo, char trans, char diag,
                            int64_t n, int64_t nrhs, const scalar *a, int64_t lda, scalar *b,
                            int64_t ldb, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, PRECISION, "trtrs", layout);
    bool is_upper = check_letter(&call, "uplo", uplo, "LU") == 'U';
    trans = check_letter(&call, "trans", trans, "NTC");
    bool unit = check_letter(&call, "diag", diag, "NU") == 'U';
    struct view l = check_triangle(&call, uplo, n, ARRAY(a));
    check_size(&call, "nrhs", nrhs);
    struct view x = check_matrix(&call, "b", ARRAY(b), n, nrhs);
    bool conjugated = trans == 'T' && IS_COMPLEX;
    struct problem problem = {&triangular_solve, l, .adjoint = is_upper != (trans != 'N'),
                              .unit = unit};
    if (!(unit || call_require_full_rank(&call, l)) || view_is_empty(x))
        return call_end(&call, pivot);
    if (conjugated) {
        x = for_passes(&call, x);
        begin_trying_on_gpu(&call);
    }
    solve_triangular(&call, problem, conjugated, x);
    if (call_tolerates_failure(&call))
        solve_triangular(&call, problem, conjugated, on_host(&call, x));
    return call_end(&call, pivot);
}
