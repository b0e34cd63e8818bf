/* QR in LAPACK's format: one domain for each column, with tau as the diagonals of the T factors. */
#include "algorithms/level3/tasks.h"
#include "api/headroom.h"
#include "api/in_place.h"
#include "api/routines/routines.h"
#include "base/element.h"

double qr_cost(int64_t rows, int64_t cols)
{
    double k = (double)min64(rows, cols);
    return k * k * ((double)max64(rows, cols) - k / 3);
}

double apply_cost(int64_t rows, int64_t reflectors, int64_t cols)
{
    return (double)(2 * rows - reflectors) * (double)reflectors * (double)cols;
}

struct view check_product(struct call *call, char side, char trans, int64_t m, int64_t n,
                          struct array c, enum q_form *form)
{
    bool from_right = check_letter(call, "side", side, "LR") == 'R';
    *form = check_trans(call, trans) != from_right ? APPLY_Q_ADJOINT : APPLY_Q;
    check_size(call, "m", m);
    check_size(call, "n", n);
    struct view v = check_matrix(call, "c", c, m, n);
    return from_right ? view_adjoint(v) : v;
}

/* As a column, conjugated along with a row-major matrix. */
static struct view check_tau(struct call *call, const void *tau, int64_t k)
{
    struct array array = {tau, call->layout == ASHLAR_ROW_MAJOR ? 1 : k, false};
    return on_host(call, check_matrix(call, "tau", array, k, 1));
}

static struct view t_factor(const struct qr *qr, int64_t panel)
{
    struct range cols = qr->list->items[panel].cols;
    return home_view(block(qr->records, range(0, length(cols)), cols));
}

static void store_tau(const struct qr *qr, struct view tau)
{
    for (int64_t panel = 0, k = 0; panel < qr->list->count; panel++) {
        struct view t = t_factor(qr, panel);
        for (int64_t j = 0; j < t.cols; j++)
            element_set(tau, k++, 0, element_get(t, j, j));
    }
}

static void load_tau(struct call *call, struct view tau)
{
    for (int64_t panel = 0, k = 0; panel < call->qr.list->count; panel++) {
        struct view t = t_factor(&call->qr, panel);
        call_host_kernels(call)->clear(NULL, t);
        for (int64_t j = 0; j < t.cols; j++)
            element_set(t, j, j, element_get(tau, k++, 0));
    }
}

static void apply_reflectors(struct call *call, enum q_form form)
{
    qr_rebuild_records(&call->graph, &call->qr);
    qr_apply(&call->graph, &call->qr, form, call->b);
}

static void form_q(struct call *call, const void *taus)
{
    struct view tau = *(const struct view *)taus;
    set_identity(&call->graph, call->a, range(tau.rows, call->a->home.cols));
    if (tau.rows > 0) {
        load_tau(call, tau);
        qr_rebuild_records(&call->graph, &call->qr);
        qr_form_in_place(&call->graph, &call->qr);
    }
}

ashlar_status api_geqrf(ashlar_context *context, enum precision precision, int layout, int64_t m,
                        int64_t n, struct array a, void *tau)
{
    struct call call;
    call_begin(&call, context, precision, "geqrf");
    check_layout(&call, layout);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    struct problem problem = {STEP_QR, qr_cost(m, n), .a = check_matrix(&call, "a", a, m, n),
                              .reflectors = min64(m, n), .tree = ASHLAR_TREE_COLUMN};
    struct view taus = check_tau(&call, tau, problem.reflectors);
    struct headroom room = headroom_begin(&call, &problem.a, problem.a.rows);
    struct executor x;
    if (layout == ASHLAR_COL_MAJOR && m >= n && call_go_direct(&call, problem.a, &x)) {
        struct view diagonal = taus;
        diagonal.ld = 0;
        if (headroom_make(&call, &room))
            x.ops->geqrf(&x, problem.a, diagonal);
    } else if (call_start(&call, &problem)) {
        if (headroom_make(&call, &room))
            RUN(&call.graph, INPUTS_STAY, qr_factor(&call.graph, &call.qr));
        if (!call.status && graph_succeeded(&call.graph))
            store_tau(&call.qr, taus);
        call_finish(&call);
    }
    headroom_end(&call, &room, SHAPE_UPPER);
    write_back(&call, taus);
    return call_end(&call, NULL);
}

ashlar_status api_ormqr(ashlar_context *context, enum precision precision, int layout, char side,
                        char trans, int64_t m, int64_t n, int64_t k, struct array a,
                        const void *tau, struct array c)
{
    struct call call;
    enum q_form form;
    call_begin(&call, context, precision, is_complex(precision) ? "unmqr" : "ormqr");
    check_layout(&call, layout);
    struct view target = check_product(&call, side, trans, m, n, c, &form);
    check_size(&call, "k", k);
    check_at_most(&call, "k", k, target.rows, "the order of Q");
    struct view v = check_matrix(&call, "a", a, target.rows, k);
    struct view taus = check_tau(&call, tau, k);
    struct problem problem = {STEP_REBUILD | STEP_APPLY_Q,
                              apply_cost(v.rows, v.cols, target.cols),
                              .a = v,
                              .b = target,
                              .reflectors = k,
                              .tree = ASHLAR_TREE_COLUMN};
    struct headroom room = headroom_begin(&call, &problem.b, problem.b.rows);
    if (!view_is_empty(target) && call_start(&call, &problem)) {
        load_tau(&call, taus);
        if (headroom_make(&call, &room))
            RUN(&call.graph, INPUTS_STAY, apply_reflectors(&call, form));
        call_finish(&call);
    }
    headroom_end(&call, &room, SHAPE_FULL);
    return call_end(&call, NULL);
}

ashlar_status api_orgqr(ashlar_context *context, enum precision precision, int layout, int64_t m,
                        int64_t n, int64_t k, struct array a, const void *tau)
{
    struct call call;
    call_begin(&call, context, precision, is_complex(precision) ? "ungqr" : "orgqr");
    check_layout(&call, layout);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    check_at_most(&call, "n", n, m, "m");
    check_size(&call, "k", k);
    check_at_most(&call, "k", k, n, "n");
    struct view q = check_matrix(&call, "a", a, m, n);
    struct view taus = check_tau(&call, tau, k);
    struct problem problem = {STEP_REBUILD | STEP_FORM_Q,
                              qr_cost(q.rows, taus.rows) +
                                  apply_cost(q.rows, taus.rows, q.cols - taus.rows),
                              .a = q, .reflectors = k, .tree = ASHLAR_TREE_COLUMN};
    run_in_place(&call, problem, form_q, &taus);
    return call_end(&call, NULL);
}
