/* Cholesky, and what is done with its factor. */
#include "algorithms/cholesky/cholesky.h"

#include <math.h>

#include "algorithms/level3/triangular.h"
#include "api/in_place.h"
#include "api/passes.h"
#include "api/routines/routines.h"
#include "base/element.h"

static double square(int64_t n)
{
    return (double)n * (double)n;
}

struct problem cholesky_problem(unsigned steps, struct view l, struct view b)
{
    double cost =
        square(l.rows) * ((steps & STEP_CHOLESKY ? (double)l.rows / 6 : 0) + (double)b.cols);
    return (struct problem){steps, cost, .a = l, .b = b};
}

/* B is first written when every pivot has been checked. */
void run_cholesky(struct call *call, unsigned steps, struct view l, struct view b)
{
    if (view_is_empty(b))
        steps &= ~STEP_SOLVE;
    struct executor x;
    if (steps == STEP_CHOLESKY && call_go_direct(call, l, &x)) {
        int64_t pivot = x.ops->potrf(&x, l);
        if (pivot)
            call_fail_at_pivot(call, pivot);
        return;
    }
    struct problem problem = cholesky_problem(steps, l, b);
    if (!steps || !call_start(call, &problem))
        return;
    struct graph *graph = &call->graph;
    /* A factor that this call has made has roots on its diagonal, which are far from the limits. */
    bool is_given = steps == STEP_SOLVE && l.precision == call->precision;
    if (graph->scales && !call->settings.experiment.predicted)
        cholesky_set_scales(graph, diagonal_on_host(call, l));
    if (steps & STEP_CHOLESKY && !call->status)
        RUN(graph, INPUTS_STAY, cholesky(graph, call->a));
    if (is_given && gpus_cannot_solve(call, l)) {
        solve_on_host(call, l, b);
        solve_on_host(call, view_adjoint(l), b);
    } else if (steps & STEP_SOLVE && !call->status && graph_succeeded(graph))
        RUN(graph, INPUTS_STAY, cholesky_solve(graph, triangle(call->a, SHAPE_LOWER), call->b));
    call_finish(call);
}

ashlar_status api_potrf(ashlar_context *context, enum precision precision, int layout, char uplo,
                        int64_t n, struct array a, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, precision, "potrf");
    check_layout(&call, layout);
    run_cholesky(&call, STEP_CHOLESKY, check_triangle(&call, uplo, n, a), (struct view){0});
    return call_end(&call, pivot);
}

static void check_and_solve(struct call *call, unsigned steps, int layout, char uplo, int64_t n,
                            int64_t nrhs, struct array a, struct array b)
{
    check_layout(call, layout);
    struct view l = check_triangle(call, uplo, n, a);
    check_size(call, "nrhs", nrhs);
    run_cholesky(call, steps, l, check_matrix(call, "b", b, n, nrhs));
}

ashlar_status api_potrs(ashlar_context *context, enum precision precision, int layout, char uplo,
                        int64_t n, int64_t nrhs, struct array a, struct array b)
{
    struct call call;
    call_begin(&call, context, precision, "potrs");
    check_and_solve(&call, STEP_SOLVE, layout, uplo, n, nrhs, a, b);
    return call_end(&call, NULL);
}

ashlar_status api_posv(ashlar_context *context, enum precision precision, int layout, char uplo,
                       int64_t n, int64_t nrhs, struct array a, struct array b, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, precision, "posv");
    check_and_solve(&call, STEP_CHOLESKY | STEP_SOLVE, layout, uplo, n, nrhs, a, b);
    return call_end(&call, pivot);
}

static void invert(struct call *call, const void *unused)
{
    (void)unused;
    cholesky_inverse(&call->graph, call->a);
}

ashlar_status api_potri(ashlar_context *context, enum precision precision, int layout, char uplo,
                        int64_t n, struct array a, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, precision, "potri");
    check_layout(&call, layout);
    struct view l = check_triangle(&call, uplo, n, a);
    if (call_require_full_rank(&call, l))
        run_in_place(&call, (struct problem){STEP_INVERSE, square(n) * (double)n / 3, .a = l},
                     invert, NULL);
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

/* `t` has only its flags. A^T X = B is A^H conj(X) = conj(B). */
static void solve_triangular(struct call *call, struct view l, struct block t, bool conjugated,
                             struct view x)
{
    double cost = square(l.rows) * (double)x.cols / 2;
    if (!call_start(call, &(struct problem){STEP_SOLVE, cost, .a = l, .b = x}))
        return;
    struct block whole = triangle(call->a, SHAPE_LOWER);
    whole.unit = t.unit;
    whole.adjoint = t.adjoint;
    if (conjugated)
        pass_scale(call, x, 1, -1);
    l.unit = t.unit;
    if (gpus_cannot_solve(call, l))
        solve_on_host(call, t.adjoint ? view_adjoint(l) : l, x);
    else if (!call->status)
        RUN(&call->graph, INPUTS_STAY, triangular_solve(&call->graph, whole, call->b));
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
    struct block t = {.unit = unit, .adjoint = is_upper != (trans != 'N')};
    if (!(unit || call_require_full_rank(&call, l)) || view_is_empty(x))
        return call_end(&call, pivot);
    if (conjugated) {
        x = for_passes(&call, x);
        begin_trying_on_gpu(&call);
    }
    solve_triangular(&call, l, t, conjugated, x);
    if (call_tolerates_failure(&call))
        solve_triangular(&call, l, t, conjugated, on_host(&call, x));
    return call_end(&call, pivot);
}
