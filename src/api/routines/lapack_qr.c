/* QR in LAPACK's format: one domain for each column, with tau as the diagonals of the T factors. */
#include "algorithms/qr/qr.h"
#include "api/headroom.h"
#include "api/pivoted_qr/pivoted_qr.h"
#include "api/routines/routines.h"

/* As a column, conjugated along with a row-major matrix. */
static struct view check_tau(struct call *call, const void *tau, int64_t k)
{
    struct array array = {tau, call->layout == ASHLAR_ROW_MAJOR ? 1 : k, false};
    return on_host(call, check_matrix(call, "tau", array, k, 1));
}

ashlar_status PUBLIC(geqrf)(ashlar_context *context, int layout, int64_t m, int64_t n, scalar *a,
                            int64_t lda, scalar *tau)
{
    struct call call;
    call_begin(&call, context, PRECISION, "geqrf", layout);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    struct view matrix = check_matrix(&call, "a", ARRAY(a), m, n);
    struct view taus = check_tau(&call, tau, min64(m, n));
    struct headroom room = headroom_begin(&call, &matrix, matrix.rows);
    struct executor x;
    if (layout == ASHLAR_COL_MAJOR && m >= n && m * n <= 2560 && call_go_direct(&call, &x)) {
        struct view diagonal = taus;
        diagonal.ld = 0;
        if (headroom_make(&call, &room))
            x.ops->geqrf(&x, matrix, diagonal);
    } else {
        struct qr qr = {ASHLAR_TREE_COLUMN, .tau = taus};
        if (call_start(&call, &(struct problem){&qr_factor, matrix, .details = &qr})) {
            if (headroom_make(&call, &room) && call_run(&call, &qr_factor))
                qr_store_tau(&qr);
            call_finish(&call);
        }
    }
    headroom_end(&call, &room, SHAPE_UPPER);
    write_back(&call, taus);
    return call_end(&call, NULL);
}

ashlar_status PUBLIC(geqp3)(ashlar_context *context, int layout, int64_t m, int64_t n, scalar *a,
                            int64_t lda, int64_t *jpvt, scalar *tau)
{
    struct call call;
    call_begin(&call, context, PRECISION, "geqp3", layout);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    struct view matrix = check_matrix(&call, "a", ARRAY(a), m, n);
    check_pointer(&call, "jpvt", jpvt, n > 0);
    struct view taus = check_tau(&call, tau, min64(m, n));
    matrix = on_host(&call, matrix);
    run_pivoted_qr(&call, matrix, jpvt, taus);
    write_back(&call, matrix);
    write_back(&call, taus);
    return call_end(&call, NULL);
}

ashlar_status PUBLIC_EITHER(ormqr, unmqr)(ashlar_context *context, int layout, char side,
                                          char trans, int64_t m, int64_t n, int64_t k,
                                          const scalar *a, int64_t lda, const scalar *tau,
                                          scalar *c, int64_t ldc)
{
    struct call call;
    struct qr qr = {.tree = ASHLAR_TREE_COLUMN};
    struct problem problem = {&qr_apply_reflectors, .details = &qr};
    call_begin(&call, context, PRECISION, IS_COMPLEX ? "unmqr" : "ormqr", layout);
    check_product(&call, side, trans, m, n, ARRAY(c), &problem);
    check_size(&call, "k", k);
    check_at_most(&call, "k", k, problem.b.rows, "the order of Q");
    problem.a = check_matrix(&call, "a", ARRAY(a), problem.b.rows, k);
    qr.tau = check_tau(&call, tau, k);
    struct headroom room = headroom_begin(&call, &problem.b, problem.b.rows);
    if (!view_is_empty(problem.b) && call_start(&call, &problem)) {
        qr_load_tau(&call.graph, &qr);
        if (headroom_make(&call, &room))
            call_run(&call, &qr_apply_reflectors);
        call_finish(&call);
    }
    headroom_end(&call, &room, SHAPE_FULL);
    return call_end(&call, NULL);
}

ashlar_status PUBLIC_EITHER(orgqr, ungqr)(ashlar_context *context, int layout, int64_t m, int64_t n,
                                          int64_t k, scalar *a, int64_t lda, const scalar *tau)
{
    struct call call;
    call_begin(&call, context, PRECISION, IS_COMPLEX ? "ungqr" : "orgqr", layout);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    check_at_most(&call, "n", n, m, "m");
    check_size(&call, "k", k);
    check_at_most(&call, "k", k, n, "n");
    struct view q = check_matrix(&call, "a", ARRAY(a), m, n);
    struct qr qr = {ASHLAR_TREE_COLUMN, .tau = check_tau(&call, tau, k)};
    call_compute(&call, &(struct problem){&qr_form_in_place, q, .details = &qr});
    return call_end(&call, NULL);
}
