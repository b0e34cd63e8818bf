#include "api/lu.h"

#include <stdlib.h>

#include "algorithms/lu/kernels.h"
#include "algorithms/lu/lu.h"
#include "api/passes.h"
#include "base/element.h"

struct view make_pivots(struct call *call, int64_t count, const int64_t *ipiv)
{
    void *memory = call_allocate(call, count * element_bytes(call->precision));
    struct view pivots = view_of(call->precision, memory, 1, memory ? count : 0, 1);
    for (int64_t k = 0; ipiv && k < pivots.cols; k++)
        pivot_set(pivots, k, ipiv[k] - (k + 1));
    return pivots;
}

static void solve(struct call *call, struct view pivots)
{
    const struct problem *problem = &call->problem;
    bool stays_on_host = gpus_cannot_solve(call, problem->a);
    if (!problem->adjoint)
        pass_laswp(call, problem->b, pivots, false);
    engine_wait(&call->graph.engine);
    if (!stays_on_host)
        call_run(call, &lu_solve);
    for (int second = 0; stays_on_host && second < 2; second++)
        solve_on_host(call, lu_triangle(problem->a, problem->adjoint, second), problem->b);
    if (problem->adjoint)
        pass_laswp(call, problem->b, pivots, true);
    engine_wait(&call->graph.engine);
}

/* In one pass, each column of L gets the exchanges of the top-level columns after its own. */
static void finish_lower(struct call *call, const struct lu *lu)
{
    struct view a = lu->a->home;
    int64_t steps = lu->pivots.cols;
    FOR_TOP_TILES (t, &lu->a->tiling, range(0, steps))
        pass_laswp(call, view_block(a, t.end, t.begin, a.rows - t.end, length(t)),
                   view_cols(lu->pivots, t.end, steps - t.end), false);
    engine_wait(&call->graph.engine);
    graph_forget_copies(&call->graph, lu->a);
}

static void factor_and_solve(struct call *call, struct view a, struct lu *lu, struct view b)
{
    if (!call_start(call, &(struct problem){&lu_factor, a, b, .details = lu}))
        return;
    if (call_run(call, &lu_factor))
        finish_lower(call, lu);
    if (graph_succeeded(&call->graph) && !call->settings.experiment.predicted &&
        call_require_full_rank(call, a) && !view_is_empty(b))
        solve(call, lu->pivots);
    call_finish(call);
}

/* Device arrays whose GPU cannot take part are worked on in host memory. */
void run_lu(struct call *call, struct view a, int64_t *ipiv, struct view b)
{
    struct lu lu = {.pivots = make_pivots(call, min64(a.rows, a.cols), NULL)};
    a = for_passes(call, a);
    b = for_passes(call, b);
    factor_and_solve(call, a, &lu, b);
    write_back(call, a);
    write_back(call, b);
    for (int64_t k = 0; call_has_results(call) && k < lu.pivots.cols; k++)
        ipiv[k] = k + 1 + pivot_get(lu.pivots, k);
    free(lu.pivots.data);
}

/* A^T X = B is A^H conj(X) = conj(B). */
void run_lu_solve(struct call *call, char trans, struct view a, const int64_t *ipiv, struct view b)
{
    if (view_is_empty(b))
        return;
    bool conjugated = trans == 'T' && is_complex(call->precision);
    struct view pivots = make_pivots(call, a.rows, ipiv);
    b = for_passes(call, b);
    if (call_start(call, &(struct problem){&lu_solve, a, b, .adjoint = trans != 'N'})) {
        if (conjugated)
            pass_scale(call, b, 1, -1);
        solve(call, pivots);
        call_finish(call);
        if (conjugated)
            pass_scale(call, b, 1, -1);
    }
    write_back(call, b);
    free(pivots.data);
}
