#include "api/solves.h"

#include "algorithms/cholesky/cholesky.h"
#include "algorithms/level3/triangular.h"
#include "algorithms/qr/qr.h"
#include "api/headroom.h"
#include "api/passes.h"

/* B is first written when every pivot has been checked. */
void run_cholesky(struct call *call, const struct algorithm *algorithm, struct view l,
                  struct view b)
{
    bool factors = algorithm == &cholesky, solves = !view_is_empty(b);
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

void run_geqrf(struct call *call, struct view a, struct view tau)
{
    struct headroom room = headroom_begin(call, &a, a.rows);
    struct qr qr = {ASHLAR_TREE_COLUMN, .tau = tau};
    if (call_start(call, &(struct problem){&qr_factor, a, .details = &qr})) {
        if (headroom_make(call, &room) && call_run(call, &qr_factor))
            qr_store_tau(&qr);
        call_finish(call);
    }
    headroom_end(call, &room, SHAPE_UPPER);
    write_back(call, tau);
}

void run_qr_solve(struct call *call, struct view r)
{
    struct problem *problem = &call->problem;
    if (!gpus_cannot_solve(call, r)) {
        call_run(call, &qr_solve);
    } else if (problem->adjoint) {
        solve_on_host(call, view_adjoint(r), problem->b);
        call_run(call, &qr_apply_to_top);
    } else {
        problem->adjoint = true; /* for qr_apply, that asks for Q^H B */
        if (call_run(call, &qr_apply))
            solve_on_host(call, r, problem->b);
    }
}
