#include "api/batch/alone.h"

#include "algorithms/cholesky/cholesky.h"
#include "algorithms/level3/triangular.h"
#include "algorithms/lu/kernels.h"
#include "algorithms/lu/lu.h"
#include "algorithms/qr/rules.h"
#include "api/direct_qr.h"
#include "api/least_squares.h"
#include "api/lu.h"
#include "api/solves.h"
#include "base/element.h"
#include "base/primitives/operations.h"
#include "kernels_cpu/batch_kernels.h"
#include "kernels_cpu/elementwise.h"
#include "kernels_cpu/reflector_kernels.h"

/* The threads that a graph's tiles are chosen for. */
enum { PLANNED_THREADS = 4 };

static bool is_cholesky(const struct batch *batch)
{
    return batch->routine <= BATCH_POSV;
}

static bool is_qr(const struct batch *batch)
{
    return batch->routine >= BATCH_GEQRF;
}

double cost_of_one(const struct batch *batch)
{
    struct view a = batch->a;
    double share = !batch_factors(batch) ? 0 : is_cholesky(batch) ? 0.25 : is_qr(batch) ? 1 : 0.5;
    double solves = (double)a.rows * (double)a.cols * (double)batch->b.cols * (1 + is_qr(batch));
    return share * qr_cost(a.rows, a.cols) + solves;
}

static struct least_squares least_squares_of(const struct batch *one)
{
    return (struct least_squares){batch_factored(one), one->b, batch_is_least_norm(one),
                                  .tests_rank = true};
}

static int64_t cholesky_here(const struct executor *x, const struct batch *one)
{
    int64_t pivot = batch_factors(one) ? x->ops->potrf(x, one->a) : 0;
    if (!pivot && one->b.cols > 0) {
        op_solve(x, one->a, one->b);
        op_solve(x, view_adjoint(one->a), one->b);
    }
    return pivot;
}

static int64_t factor_lu(const struct executor *x, struct view a, struct view pivots, int64_t *ipiv)
{
    int64_t steps = pivots.cols, pivot = 0;
    lu_by_halves(x, view_cols(a, 0, steps), pivots);
    if (a.cols > steps)
        lu_exchange_and_solve(x, view_cols(a, 0, steps), pivots,
                              view_cols(a, steps, a.cols - steps));
    for (int64_t k = steps - 1; k >= 0; k--) {
        ipiv[k] = k + 1 + pivot_get(pivots, k);
        pivot = element_get(a, k, k) == 0 ? k + 1 : pivot;
    }
    return pivot;
}

/* A^T X = B is A^H conj(X) = conj(B). */
static void solve_lu(const struct executor *x, const struct batch *one, struct view pivots)
{
    struct view b = one->b;
    bool conjugated = one->trans == 'T' && is_complex(b.precision);
    bool adjoint = one->trans == 'T' || one->trans == 'C';
    if (conjugated)
        elementwise(b)->scale(b, 1, -1);
    if (!adjoint)
        x->ops->laswp(x, b, pivots, false);
    op_solve(x, lu_triangle(one->a, adjoint, false), b);
    op_solve(x, lu_triangle(one->a, adjoint, true), b);
    if (adjoint)
        x->ops->laswp(x, b, pivots, true);
    if (conjugated)
        elementwise(b)->scale(b, 1, -1);
}

static int64_t lu_here(const struct executor *outer, const struct batch *one)
{
    struct executor x = *outer;
    struct view a = one->a;
    int64_t steps = min64(a.rows, a.cols);
    struct view pivots =
        view_of(a.precision, scratch_view(&x, a.precision, steps, 1).data, 1, steps, 1);
    for (int64_t k = 0; !batch_factors(one) && k < steps; k++)
        pivot_set(pivots, k, one->ipiv[k] - (k + 1));
    int64_t pivot = batch_factors(one) ? factor_lu(&x, a, pivots, one->ipiv) : 0;
    if (!pivot && one->b.cols > 0)
        solve_lu(&x, one, pivots);
    return pivot;
}

int64_t compute_here(const struct executor *x, const struct batch *one)
{
    if (!is_qr(one))
        return is_cholesky(one) ? cholesky_here(x, one) : lu_here(x, one);
    struct least_squares p = least_squares_of(one);
    if (one->routine == BATCH_GEQRF)
        direct_geqrf(x, &one->a, &one->tau);
    else if (view_is_empty(one->a))
        x->ops->clear(x, view_stored(one->b));
    else
        return direct_gels(x, &p);
    return 0;
}

/* A few vectors have an element for each column. */
int64_t scratch_to_compute_here(const struct batch *batch)
{
    struct view a = batch_factored(batch);
    return (is_qr(batch) ? reflector_scratch_bytes(a.rows, min64(a.rows, a.cols)) : 0) +
           64 * a.cols + 4 * (int64_t)SCRATCH_ALIGNMENT;
}

void fix_graphs(struct call *call, const struct batch *batch)
{
    int64_t *option = call->settings.options.value, threads = option[ASHLAR_OPTION_NUM_THREADS];
    struct problem problem = {is_cholesky(batch) ? &cholesky
                              : is_qr(batch)     ? &qr_factor
                                                 : &lu_factor,
                              batch_factored(batch),
                              .details = &(struct qr){.tree = ASHLAR_TREE_COLUMN},
                              .cost = cost_of_one(batch)};
    struct graph_plan plan;
    option[ASHLAR_OPTION_NUM_THREADS] = PLANNED_THREADS;
    bool planned = call_plan(call, &problem, &call->limits, &plan);
    option[ASHLAR_OPTION_NUM_THREADS] = threads;
    if (planned)
        option[ASHLAR_OPTION_GPUS] = (int64_t)plan.gpus;
    if (planned && !plan.gpus) {
        option[ASHLAR_OPTION_TILE] = plan.tiling.tile;
        option[ASHLAR_OPTION_NARROW_WIDTH] = plan.tiling.narrow_width;
        option[ASHLAR_OPTION_INNER_BLOCK] = plan.inner_block;
    }
}

int64_t compute_on_graphs(struct call *call, const struct batch *one)
{
    struct least_squares p = least_squares_of(one);
    unsigned tolerated = call->tolerated;
    if (is_cholesky(one))
        run_cholesky(call, batch_factors(one) ? &cholesky : &cholesky_solve, one->a, one->b);
    else if (one->routine == BATCH_GETRS)
        run_lu_solve(call, one->trans, one->a, one->ipiv, one->b);
    else if (!is_qr(one))
        run_lu(call, one->a, one->ipiv, one->b);
    else if (one->routine == BATCH_GEQRF)
        run_geqrf(call, one->a, one->tau);
    else
        run_gels(call, p.a, p.least_norm, p.b);
    int64_t pivot = call->pivot;
    call->pivot = 0;
    call->tolerated = tolerated;
    if (call_has_results(call))
        call->status = ASHLAR_SUCCESS;
    return pivot;
}
