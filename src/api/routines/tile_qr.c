/* Tile QR with any tree, behind opaque factors. */
#include <inttypes.h>
#include <stdlib.h>

#include "api/direct_qr.h"
#include "api/headroom.h"
#include "api/rank.h"
#include "api/routines/routines.h"

ashlar_status PUBLIC(qr_factor)(ashlar_context *context, int layout, ashlar_tree tree, int64_t m,
                                int64_t n, scalar *a, int64_t lda, ashlar_qr **qr)
{
    struct call call;
    call_begin(&call, context, PRECISION, "qr_factor", layout);
    if (tree < ASHLAR_TREE_AUTO || tree > ASHLAR_TREE_BINARY)
        call_fail(&call, ASHLAR_ERROR_ARGUMENT, "tree is %d, which names no tree", (int)tree);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    struct qr details = {.tree = tree};
    struct problem problem = {&qr_factor, check_matrix(&call, "a", ARRAY(a), m, n),
                              .details = &details};
    check_pointer(&call, "qr", qr, true);

    details.keep = malloc(sizeof *details.keep);
    if (details.keep)
        *details.keep = (ashlar_qr){.precision = PRECISION, .layout = layout, .rows = m, .cols = n};
    else
        call_fail(&call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for the factors");
    struct headroom room = headroom_begin(&call, &problem.a, problem.a.rows);
    if (call_start(&call, &problem)) {
        if (headroom_make(&call, &room))
            call_run(&call, &qr_factor);
        call_finish(&call);
    }
    headroom_end(&call, &room, SHAPE_UPPER);
    if (qr)
        *qr = call.status ? NULL : details.keep;
    if (call.status || !qr)
        ashlar_qr_destroy(details.keep);
    return call_end(&call, NULL);
}

/* Takes the layout from the factors, and gives a problem with no other matrix yet. */
static struct problem check_factors(struct call *call, const struct algorithm *algorithm,
                                    struct qr *details, struct array a)
{
    struct problem problem = {algorithm, .details = details};
    const ashlar_qr *qr = details->factors;
    check_pointer(call, "qr", qr, true);
    if (!qr)
        return problem;
    if (qr->precision != call->precision)
        call_fail(call, ASHLAR_ERROR_ARGUMENT, "qr holds factors of another precision");
    call->layout = qr->layout;
    problem.a = check_matrix(call, "a", a, qr->rows, qr->cols);
    return problem;
}

/* With one domain for each column, the factors are LAPACK's, and tau is the diagonals of their T.
 * False unless the call goes direct. Then tau is in the scratch. */
static bool go_direct(struct call *call, const ashlar_qr *qr, bool is_small, struct executor *x,
                      struct view *tau)
{
    if (call->status || !is_small || qr->list.tree != ASHLAR_TREE_COLUMN ||
        !call_go_direct(call, x))
        return false;
    struct view records = records_of(qr);
    *tau = scratch_view(x, PRECISION, qr->list.cols, 1);
    for (const struct elimination *e = qr->list.items; e < qr->list.items + qr->list.count; e++)
        for (int64_t j = e->cols.begin; j < e->cols.end; j++)
            elements(*tau)[j] = elements(records)[e->record + j - e->cols.begin + j * records.ld];
    return true;
}

static void clear(struct call *call, struct view array)
{
    struct view reached = for_passes(call, array);
    pass_clear(call, reached);
    write_back(call, reached);
}

ashlar_status PUBLIC(qr_apply)(ashlar_context *context, const ashlar_qr *qr, char side, char trans,
                               int64_t m, int64_t n, const scalar *a, int64_t lda, scalar *c,
                               int64_t ldc)
{
    struct call call;
    call_begin(&call, context, PRECISION, "qr_apply", ASHLAR_COL_MAJOR);
    struct problem problem = check_factors(&call, &qr_apply, &(struct qr){.factors = qr}, ARRAY(a));
    check_product(&call, side, trans, m, n, ARRAY(c), &problem);
    if (problem.b.rows != problem.a.rows)
        call_fail(&call, ASHLAR_ERROR_ARGUMENT, "%s is %" PRId64 ", but the order of Q is %" PRId64,
                  side == 'L' || side == 'l' ? "m" : "n", problem.b.rows, problem.a.rows);
    struct view v = problem.a, tau;
    v.cols = min64(v.rows, v.cols);
    struct executor x;
    if (go_direct(&call, qr, direct_qr_fits(v) && is_direct_product(v, problem.b), &x, &tau)) {
        direct_ormqr(&x, &v, &tau, problem.adjoint, &problem.b);
        return call_end(&call, NULL);
    }
    struct headroom room = headroom_begin(&call, &problem.b, problem.b.rows);
    if (!view_is_empty(problem.b) && call_start(&call, &problem)) {
        if (headroom_make(&call, &room))
            call_run(&call, &qr_apply);
        call_finish(&call);
    }
    headroom_end(&call, &room, SHAPE_FULL);
    return call_end(&call, NULL);
}

ashlar_status PUBLIC(qr_form)(ashlar_context *context, const ashlar_qr *qr, int64_t n,
                              const scalar *a, int64_t lda, scalar *q, int64_t ldq)
{
    struct call call;
    call_begin(&call, context, PRECISION, "qr_form", ASHLAR_COL_MAJOR);
    struct problem problem = check_factors(&call, &qr_form, &(struct qr){.factors = qr}, ARRAY(a));
    check_size(&call, "n", n);
    check_at_most(&call, "n", n, problem.a.rows, "the order of Q");
    problem.b = check_matrix(&call, "q", ARRAY(q), problem.a.rows, n);
    if (!view_is_empty(problem.b))
        call_compute(&call, &problem);
    if (!call.status && view_is_empty(problem.a))
        clear(&call, view_unit(problem.b, SHAPE_FULL)); /* no reflectors */
    return call_end(&call, NULL);
}

static void solve(struct call *call, struct problem problem)
{
    bool least_norm = problem.adjoint;
    int64_t n = problem.a.cols;
    if (n == 0 && least_norm)
        clear(call, problem.b); /* no equations */
    if (n == 0 || view_is_empty(problem.b))
        return;
    struct view r = for_passes(call, view_shaped(view_rows(problem.a, 0, n), SHAPE_UPPER));
    struct rank_probe probe = rank_probe_make(call, problem.a.rows, n);
    struct headroom room = headroom_begin(call, &problem.b, least_norm ? n : problem.b.rows);
    if (call_start(call, &problem)) {
        if (require_independent_columns(&probe, r) && headroom_make(call, &room))
            run_qr_solve(call, r);
        call_finish(call);
    }
    headroom_end(call, &room, SHAPE_FULL);
    free(probe.norms);
}

ashlar_status PUBLIC(qr_solve)(ashlar_context *context, const ashlar_qr *qr, char trans,
                               int64_t nrhs, const scalar *a, int64_t lda, scalar *b, int64_t ldb,
                               int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, PRECISION, "qr_solve", ASHLAR_COL_MAJOR);
    struct problem problem = check_factors(&call, &qr_solve, &(struct qr){.factors = qr}, ARRAY(a));
    if (problem.a.rows < problem.a.cols)
        call_fail(&call, ASHLAR_ERROR_ARGUMENT,
                  "qr holds factors of a wide matrix: factor its adjoint instead, or call gels");
    problem.adjoint = check_trans(&call, trans);
    check_size(&call, "nrhs", nrhs);
    problem.b = check_matrix(&call, "b", ARRAY(b), problem.a.rows, nrhs);
    struct least_squares p = {problem.a, problem.b, problem.adjoint, .tests_rank = true};
    struct view tau;
    struct executor x;
    if (go_direct(&call, qr, direct_solve_fits(p.a, nrhs) && is_direct_product(p.a, p.b), &x,
                  &tau)) {
        int64_t dependent = direct_qr_solve(&x, &p, &tau);
        if (dependent)
            call_fail_for_rank(&call, p.a, dependent);
    } else if (call_require_full_rank(&call, problem.a)) {
        solve(&call, problem);
    }
    return call_end(&call, pivot);
}
