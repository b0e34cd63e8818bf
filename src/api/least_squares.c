#include "api/least_squares.h"

#include <math.h>
#include <stdlib.h>

#include "algorithms/qr/qr.h"
#include "api/headroom.h"
#include "api/passes.h"
#include "api/pivoted_qr/any_rank.h"
#include "api/rank.h"
#include "api/solves.h"

/* A scale for each of B's columns, to be freed; or NULL, if none is needed. */
static double *find_scales(struct call *call, struct view b)
{
    double largest = pass_largest(call, b);
    if (isfinite(largest) && scale_of_side(call->precision, largest) == 1)
        return NULL;
    double *scales = call_allocate(call, b.cols * (int64_t)sizeof *scales);
    if (scales)
        pass_largest_of_columns(call, b, scales);
    for (int64_t j = 0; scales && j < b.cols; j++)
        scales[j] = scale_of_side(call->precision, scales[j]);
    return scales;
}

static void rescale(struct call *call, struct view v, double factor)
{
    if (factor != 1)
        pass_scale(call, v, factor, factor);
}

/* Multiplies column j by factor * scales[j]^power. */
static void rescale_columns(struct call *call, struct view v, double factor, const double *scales,
                            int power)
{
    if (!scales)
        rescale(call, v, factor);
    for (int64_t j = 0; scales && j < v.cols; j++)
        rescale(call, view_cols(v, j, 1), factor * pow(scales[j], power));
}

/* The rows under the unknowns are the residual's. */
static void scale_solution_back(struct call *call, struct view b, int64_t unknowns, double a_scale,
                                const double *b_scales)
{
    if (call->status)
        return;
    rescale_columns(call, view_rows(b, 0, unknowns), a_scale, b_scales, -1);
    rescale_columns(call, view_rows(b, unknowns, b.rows - unknowns), 1, b_scales, -1);
}

static bool has_full_rank(struct rank_probe *probe, struct view r)
{
    struct call *call = probe->call;
    return call_require_full_rank(call, r) &&
           (call->settings.is_drop_in || require_independent_columns(probe, r));
}

/* A is tall, and the graph has started. */
static void factor_and_solve(struct rank_probe *probe, struct view a, bool least_norm,
                             struct view b)
{
    struct call *call = probe->call;
    struct view r = view_shaped(view_rows(a, 0, a.cols), SHAPE_UPPER);
    struct view given = view_rows(b, 0, least_norm ? a.cols : a.rows);
    double a_largest = pass_largest(call, a), a_scale = scale_of_matrix(call->precision, a_largest);
    if (a_largest == 0 && graph_succeeded(&call->graph))
        pass_clear(call, b);
    double *b_scales = a_largest == 0 ? NULL : find_scales(call, given);
    if (a_largest == 0 || call->status) {
        call_finish(call);
        free(b_scales);
        return;
    }
    call->tolerated = 0;
    rescale(call, a, a_scale);
    if (call_run(call, &qr_factor) && has_full_rank(probe, r)) {
        rescale_columns(call, given, 1, b_scales, 1);
        run_qr_solve(call, r);
    }
    call_finish(call);
    rescale(call, r, 1 / a_scale);
    if (call->status == ASHLAR_ERROR_OUT_OF_MEMORY) /* for a copy of a device array; A is spent */
        call->status = ASHLAR_ERROR_DEVICE;
    scale_solution_back(call, b, least_norm ? a.rows : a.cols, a_scale, b_scales);
    free(b_scales);
}

static void solve(struct call *call, struct view a, bool least_norm, struct view b)
{
    if (call->status)
        return;
    if (view_is_empty(a)) {
        pass_clear(call, b);
        return;
    }
    struct problem problem = {&qr_factor, a, b, .adjoint = least_norm,
                              .details = &(struct qr){.tree = ASHLAR_TREE_COLUMN}};
    struct rank_probe probe = rank_probe_make(call, a.rows, a.cols);
    if (call_start(call, &problem))
        factor_and_solve(&probe, a, least_norm, b);
    free(probe.norms);
}

void run_gels(struct call *call, struct view a, bool least_norm, struct view b)
{
    a = for_passes(call, a);
    b = for_passes(call, b);
    begin_trying_on_gpu(call);
    solve(call, a, least_norm, b);
    if (call_tolerates_failure(call)) {
        a = on_host(call, a);
        b = on_host(call, b);
        solve(call, a, least_norm, b);
    }
    write_back(call, a);
    if (!call->status)
        write_back(call, b);
}

int64_t run_gelsy(struct call *call, struct view a, struct view b, int64_t *jpvt, double rcond)
{
    struct any_rank solver;
    if (a.cols == 0 || !any_rank_begin(&solver, call, a, b, jpvt, rcond))
        return 0;
    struct view given = view_rows(b, 0, a.rows);
    double a_scale = scale_of_matrix(call->precision, solver.largest);
    double *b_scales = view_is_empty(given) ? NULL : find_scales(call, given);
    int64_t rank = 0;
    if (!call->status) {
        rescale(call, a, a_scale);
        rescale_columns(call, given, 1, b_scales, 1);
        rank = any_rank_solve(&solver);
        rescale(call, view_shaped(view_block(a, 0, 0, rank, rank), SHAPE_UPPER), 1 / a_scale);
    }
    any_rank_end(&solver);
    scale_solution_back(call, b, a.cols, a_scale, b_scales);
    free(b_scales);
    return rank;
}
