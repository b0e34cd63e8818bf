/* Cholesky, and what is done with its factor. */
#include "algorithms/cholesky/cholesky.h"

#include <math.h>

#include "algorithms/level3/triangular.h"
#include "api/passes.h"
#include "api/routines/routines.h"
#include "base/element.h"

/* B is first written when every pivot has been checked. */
void run_cholesky(struct call *call, const struct algorithm *algorithm, struct view l,
                  struct view b)
{
    bool factors = algorithm == &cholesky, solves = !view_is_empty(b);
    struct executor x;
    if (factors && !solves && call_go_direct(call, l, &x)) {
        int64_t pivot = x.ops->potrf(&x, l);
        if (pivot)
            call_fail_at_pivot(call, pivot);
        return;
    }
    if (!(factors || solves) || !call_start(call, &(struct problem){algorithm, l, .b = b}))
        return;
    if (call->graph.fleet.scales && !call->settings.experiment.predicted)
        cholesky_set_scales(&call->graph, diagonal_on_host(call, l));
    if (factors)
        call_run(call, &cholesky);
    /* A factor that this call has made has roots on its diagonal, which are far from the limits. */
    if (!factors && l.precision == call->precision && gpus_cannot_solve(call, l)) {
        solve_on_host(call, l, b);
        solve_on_host(call, view_adjoint(l), b);
    } else if (solves) {
        call_run(call, &cholesky_solve);
    }
    call_finish(call);
}

ashlar_status api_potrf(ashlar_context *context, enum precision precision, int layout, char uplo,
                        int64_t n, struct array a, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, precision, "potrf");
    check_layout(&call, layout);
    run_cholesky(&call, &cholesky, check_triangle(&call, uplo, n, a), (struct view){0});
    return call_end(&call, pivot);
}

static void check_and_solve(struct call *call, const struct algorithm *algorithm, int layout,
                            char uplo, int64_t n, int64_t nrhs, struct array a, struct array b)
{
    check_layout(call, layout);
    struct view l = check_triangle(call, uplo, n, a);
    check_size(call, "nrhs", nrhs);
    run_cholesky(call, algorithm, l, check_matrix(call, "b", b, n, nrhs));
}

ashlar_status api_potrs(ashlar_context *context, enum precision precision, int layout, char uplo,
                        int64_t n, int64_t nrhs, struct array a, struct array b)
{
    struct call call;
    call_begin(&call, context, precision, "potrs");
    check_and_solve(&call, &cholesky_solve, layout, uplo, n, nrhs, a, b);
    return call_end(&call, NULL);
}

ashlar_status api_posv(ashlar_context *context, enum precision precision, int layout, char uplo,
                       int64_t n, int64_t nrhs, struct array a, struct array b, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, precision, "posv");
    check_and_solve(&call, &cholesky, layout, uplo, n, nrhs, a, b);
    return call_end(&call, pivot);
}

ashlar_status api_potri(ashlar_context *context, enum precision precision, int layout, char uplo,
                        int64_t n, struct array a, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, precision, "potri");
    check_layout(&call, layout);
    struct view l = check_triangle(&call, uplo, n, a);
    if (call_require_full_rank(&call, l))
        call_compute(&call, &(struct problem){&cholesky_inverse, .a = l});
    return call_end(&call, pivot);
}

ashlar_status api_pologdet(ashlar_context *context, enum precision precision, int64_t n,
                           struct array a, double *logdet)
{
    struct call call;
    call_begin(&call, context, precision, "pologdet");
    struct view l = check_triangle(&call, 'L', n, a);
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
    if (gpus_cannot_solve(call, l))
        solve_on_host(call, problem.adjoint ? view_adjoint(l) : l, x);
    else
        call_run(call, &triangular_solve);
    call_finish(call);
    if (conjugated)
        pass_scale(call, x, 1, -1);
    write_back(call, x);
}

ashlar_status api_trtrs(ashlar_context *context, enum precision precision, int layout, char uplo,
                        char trans, char diag, int64_t n, int64_t nrhs, struct array a,
                        struct array b, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, precision, "trtrs");
    check_layout(&call, layout);
    bool is_upper = check_letter(&call, "uplo", uplo, "LU") == 'U';
    trans = check_letter(&call, "trans", trans, "NTC");
    bool unit = check_letter(&call, "diag", diag, "NU") == 'U';
    struct view l = check_triangle(&call, uplo, n, a);
    check_size(&call, "nrhs", nrhs);
    struct view x = check_matrix(&call, "b", b, n, nrhs);
    bool conjugated = trans == 'T' && is_complex(precision);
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
