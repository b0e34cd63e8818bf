/* QR in LAPACK's format: one domain for each column, with tau as the diagonals of the T factors. */
#include "api/direct_qr.h"
#include "api/headroom.h"
#include "api/pivoted_qr/pivoted_qr.h"
#include "api/routines/routines.h"

/* As a column, conjugated along with a row-major matrix. */
INLINE struct view check_tau(struct call *call, const void *tau, int64_t k)
{
    struct array array = {tau, call->layout == ASHLAR_ROW_MAJOR ? 1 : k, false};
    struct view v = check_matrix(call, "tau", array, k, 1);
    return view_anew(call->residence.count ? on_host(call, view_anew(v)) : v);
}

ashlar_status PUBLIC(geqrf)(ashlar_context *context, int layout, int64_t m, int64_t n, scalar *a,
                            int64_t lda, scalar *tau)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "geqrf", layout);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    struct view matrix = check_matrix(&call, "a", ARRAY(a), m, n);
    struct view taus = check_tau(&call, tau, min64(m, n));
    struct executor x;
    if (call_stays_small(&call, direct_qr_fits(matrix) && direct_qr_pays(PRECISION, qr_cost(m, n)),
                         &x))
        direct_geqrf(&x, &matrix, &taus);
    else
        run_geqrf(&call, matrix, taus);
    return call_end_lightly(&call, NULL);
}

ashlar_status PUBLIC(geqp3)(ashlar_context *context, int layout, int64_t m, int64_t n, scalar *a,
                            int64_t lda, int64_t *jpvt, scalar *tau)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "geqp3", layout);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    struct view matrix = check_matrix(&call, "a", ARRAY(a), m, n);
    check_pointer(&call, "jpvt", jpvt, n > 0);
    struct view taus = check_tau(&call, tau, min64(m, n));
    struct executor x;
    int64_t done = 0;
    if (call_stays_small(&call, is_small_to_pivot(matrix), &x) &&
        (done = direct_geqp3(&x, &matrix, jpvt, &taus)) == taus.rows)
        return call_end_lightly(&call, NULL);
    call_open(&call);
    matrix = on_host(&call, matrix);
    run_pivoted_qr(&call, matrix, jpvt, taus, done);
    write_back(&call, matrix);
    write_back(&call, taus);
    return call_end_lightly(&call, NULL);
}

static void apply_on_graph(struct call *call, struct view v, struct view tau, bool adjoint,
                           struct view c)
{
    struct qr qr = {ASHLAR_TREE_COLUMN, .tau = tau};
    struct problem problem = {&qr_apply_reflectors, v, c, .adjoint = adjoint, .details = &qr};
    struct headroom room = headroom_begin(call, &problem.b, problem.b.rows);
    if (!view_is_empty(problem.b) && call_start(call, &problem)) {
        qr_load_tau(&call->graph, &qr);
        if (headroom_make(call, &room))
            call_run(call, &qr_apply_reflectors);
        call_finish(call);
    }
    headroom_end(call, &room, SHAPE_FULL);
}

ashlar_status PUBLIC_EITHER(ormqr, unmqr)(ashlar_context *context, int layout, char side,
                                          char trans, int64_t m, int64_t n, int64_t k,
                                          const scalar *a, int64_t lda, const scalar *tau,
                                          scalar *c, int64_t ldc)
{
    struct call call;
    struct problem problem; /* only A, B and `adjoint` are set */
    call_begin_lightly(&call, context, PRECISION, IS_COMPLEX ? "unmqr" : "ormqr", layout);
    check_product(&call, side, trans, m, n, ARRAY(c), &problem);
    check_size(&call, "k", k);
    check_at_most(&call, "k", k, problem.b.rows, "the order of Q");
    problem.a = check_matrix(&call, "a", ARRAY(a), problem.b.rows, k);
    struct view taus = check_tau(&call, tau, k);
    struct executor x;
    if (call_stays_small(&call, is_direct_product(problem.a, problem.b), &x))
        direct_ormqr(&x, &problem.a, &taus, problem.adjoint, &problem.b);
    else
        apply_on_graph(&call, problem.a, taus, problem.adjoint, problem.b);
    return call_end_lightly(&call, NULL);
}

ashlar_status PUBLIC_EITHER(orgqr, ungqr)(ashlar_context *context, int layout, int64_t m, int64_t n,
                                          int64_t k, scalar *a, int64_t lda, const scalar *tau)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, IS_COMPLEX ? "ungqr" : "orgqr", layout);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    check_at_most(&call, "n", n, m, "m");
    check_size(&call, "k", k);
    check_at_most(&call, "k", k, n, "n");
    struct view q = check_matrix(&call, "a", ARRAY(a), m, n);
    struct view taus = check_tau(&call, tau, k);
    struct executor x;
    bool is_small = !call.status && direct_qr_fits(q) &&
                    direct_qr_pays(PRECISION, qr_cost(m, k) + reflecting_cost(m, k, n - k));
    if (call_stays_small(&call, is_small, &x))
        x.ops->reflectors->form(&q, &taus, x.scratch);
    else
        call_compute(&call,
                     &(struct problem){&qr_form_in_place, q,
                                       .details = &(struct qr){ASHLAR_TREE_COLUMN, .tau = taus}});
    return call_end_lightly(&call, NULL);
}
