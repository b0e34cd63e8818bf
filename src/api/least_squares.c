/* gels: least squares and solutions of least norm, by QR of A or of its adjoint. */
#include <float.h>
#include <math.h>

#include "api/passes.h"
#include "api/routines.h"

/* The power of two that brings a matrix's largest element into the range where LAPACK solves
 * unscaled: within a factor of 1 / epsilon from underflow and overflow. */
static double safe_scale(enum precision precision, double largest)
{
    int limit = is_single(precision) ? -FLT_MIN_EXP - FLT_MANT_DIG : -DBL_MIN_EXP - DBL_MANT_DIG;
    if (!(largest > 0 && isfinite(largest)))
        return 1;
    int exponent = ilogb(largest);
    return ldexp(1, (int)max64(-limit, min64(exponent, limit)) - exponent);
}

static void rescale(struct call *call, struct view v, double factor)
{
    if (factor != 1)
        pass_scale(call, v, factor, factor);
}

static void factor_and_solve(struct call *call, struct view matrix, bool transposed, struct view b)
{
    if (call->status)
        return;
    bool wide = matrix.rows < matrix.cols, least_norm = transposed != wide;
    struct view a = wide ? view_adjoint(matrix) : matrix;
    double a_largest = pass_largest(call, a);
    if (a_largest == 0) {
        pass_clear(call, b);
        return;
    }
    struct problem problem = {STEP_QR | STEP_APPLY_Q | STEP_SOLVE,
                              qr_cost(a.rows, a.cols) + apply_cost(a.rows, a.cols, b.cols),
                              .a = a,
                              .b = b,
                              .reflectors = a.cols,
                              .tree = ASHLAR_TREE_COLUMN};
    if (!call_start(call, &problem))
        return;
    struct view given = view_rows(b, 0, least_norm ? a.cols : a.rows);
    double a_scale = safe_scale(a.precision, a_largest);
    double b_scale = safe_scale(a.precision, pass_largest(call, given));
    rescale(call, a, a_scale);
    if (!call->status)
        RUN(&call->graph, INPUTS_STAY, qr_factor(&call->graph, &call->qr));
    if (graph_succeeded(&call->graph) && call_require_full_rank(call, a)) {
        rescale(call, given, b_scale);
        RUN(&call->graph, INPUTS_STAY, qr_solve(&call->graph, &call->qr, least_norm, call->b));
    }
    call_finish(call);
    rescale(call, view_shaped(a, SHAPE_UPPER), 1 / a_scale);
    if (call->status)
        return;
    int64_t unknowns = least_norm ? a.rows : a.cols;
    rescale(call, view_rows(b, 0, unknowns), a_scale / b_scale);
    rescale(call, view_rows(b, unknowns, b.rows - unknowns), 1 / b_scale);
}

ashlar_status api_gels(ashlar_context *context, enum precision precision, int layout, char trans,
                       int64_t m, int64_t n, int64_t nrhs, struct array a, struct array b,
                       int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, precision, "gels");
    check_layout(&call, layout);
    bool transposed = check_trans(&call, trans);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    check_size(&call, "nrhs", nrhs);
    struct view matrix = check_matrix(&call, "a", a, m, n);
    struct view x = check_matrix(&call, "b", b, max64(m, n), nrhs);
    if (view_is_empty(x))
        return call_end(&call, pivot);
    matrix = for_passes(&call, matrix);
    x = for_passes(&call, x);
    begin_trying_on_gpu(&call);
    factor_and_solve(&call, matrix, transposed, x);
    if (call_tolerates_failure(&call)) {
        matrix = on_host(&call, matrix);
        x = on_host(&call, x);
        factor_and_solve(&call, matrix, transposed, x);
    }
    write_back(&call, matrix);
    if (!call.status)
        write_back(&call, x);
    return call_end(&call, pivot);
}
