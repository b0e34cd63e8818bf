#include "api/rank.h"

#include <float.h>
#include <inttypes.h>

#include "api/passes.h"
#include "base/element.h"
#include "kernels_cpu/kernel_sets.h"
#include "kernels_cpu/reflector_kernels.h"

enum { MOST_SOLVES = 8 };

/* A start has at least this much of any one direction, beside the usual share, but for a chance of
 * about the same size. */
#define LEAST_SHARE 1e-6

int64_t rank_probe_bytes(enum precision precision, int64_t cols)
{
    return cols * (2 * (int64_t)sizeof(double) + element_bytes(precision));
}

struct rank_probe rank_probe_in(double *all, enum precision precision, int64_t rows, int64_t cols)
{
    return (struct rank_probe){
        all, all + cols, view_of(precision, all + 2 * cols, cols, 1, max64(cols, 1)), .rows = rows};
}

struct rank_probe rank_probe_make(struct call *call, int64_t rows, int64_t cols)
{
    double *all = call_allocate(call, rank_probe_bytes(call->precision, cols));
    struct rank_probe probe =
        all ? rank_probe_in(all, call->precision, rows, cols) : (struct rank_probe){0};
    probe.call = call;
    return probe;
}

/* Sums of equal terms err in proportion to their length, up to that of the kernels' blocks, but
 * only the rows to spare can show it. Single precision has no digits for a wide margin. */
double rank_tolerance(enum precision precision, int64_t spare_rows)
{
    double roundings = 6 + (double)spare_rows / 8, most = is_single(precision) ? 256 : 4096;
    return (is_single(precision) ? FLT_EPSILON : DBL_EPSILON) *
           (roundings < most ? roundings : most);
}

static double tolerance_of(const struct rank_probe *probe, int64_t count)
{
    return rank_tolerance(probe->x.precision, probe->rows - count);
}

double column_norm(struct view column)
{
    double norm = 0; /* of an empty view */
    kernel_sets[best_kernels()].reflectors[column.precision]->measure(&column, &norm);
    return isfinite(norm) ? norm : INFINITY;
}

void fill_at_random(struct view x)
{
    uint64_t state = 0;
    for (int64_t i = 0; i < x.rows; i++) {
        state = state * UINT64_C(6364136223846793005) + UINT64_C(0x9e3779b97f4a7c15);
        element_set(x, i, 0, (double)(int64_t)state * 0x1p-63);
    }
}

/* With M = R N^-1 for the norms N: M^-1 x or M^-H x replaces x, once that is scaled to norm 1.
 * Returns the new norm. The solve runs near the top of the range, which leaves room below for
 * columns of any sizes. It overflows only for a gain far past the limit. */
static double apply_inverse(const struct rank_probe *probe, bool adjoint, double norm)
{
    struct view x = probe->x;
    double extreme = 1, top = is_single(x.precision) ? 0x1p90 : 0x1p940;
    for (int64_t i = 0; i < x.rows; i++)
        extreme = (probe->norms[i] > extreme) == adjoint ? probe->norms[i] : extreme;
    double shift = adjoint ? top / extreme : top * extreme;
    for (int64_t i = 0; i < x.rows; i++)
        element_set(x, i, 0,
                    element_get(x, i, 0) / norm * (adjoint ? probe->norms[i] * shift : shift));
    probe->solve(probe, adjoint);
    for (int64_t i = 0; i < x.rows; i++)
        element_set(x, i, 0, element_get(x, i, 0) * (adjoint ? 1 : probe->norms[i]) / shift);
    return column_norm(x);
}

/* Inverse iteration. Its gains rise towards 1 / sigma, and after k solves they are within the k-th
 * root of the start's share of that (Dixon). */
static bool is_singular(const struct rank_probe *probe, double tolerance)
{
    fill_at_random(probe->x);
    double gain = column_norm(probe->x), share = LEAST_SHARE / sqrt((double)probe->x.rows);
    for (int k = 1; k <= MOST_SOLVES && !(probe->call && probe->call->status); k++) {
        gain = apply_inverse(probe, k % 2, gain);
        if (!(gain * tolerance < 1))
            return true;
        if (pow(gain * tolerance, k) < share)
            break;
    }
    return false;
}

/* R's diagonal has each column's distance from the span of those before it, and their product is
 * the product of the singular values. Those have squares that add up to n, so all but the least
 * make a product under the root of e. That clears most small matrices, and most tall ones. */
int64_t find_dependent_column(const struct rank_probe *probe)
{
    int64_t n = probe->x.rows, nearest = 0;
    for (int64_t j = 0; j < n; j++)
        if (!isfinite(probe->norms[j]))
            return 0;
    double least = INFINITY, volume = 1;
    for (int64_t j = 0; j < n; j++) {
        double distance = probe->diagonal[j] / probe->norms[j];
        if (distance <= tolerance_of(probe, j))
            return j + 1;
        nearest = distance < least ? j + 1 : nearest;
        least = distance < least ? distance : least;
        volume *= distance;
    }
    double tolerance = tolerance_of(probe, n - 1);
    return volume < 4 * tolerance && is_singular(probe, tolerance) ? nearest : 0;
}

void call_fail_at_dependent_column(struct call *call, int64_t pivot)
{
    if (!call->status)
        call->pivot = pivot;
    call_fail(call, ASHLAR_ERROR_RANK_DEFICIENT,
              "the triangular factor is singular to working precision, at column %" PRId64, pivot);
}

void call_fail_for_rank(struct call *call, struct view r, int64_t pivot)
{
    if (call_require_full_rank(call, r))
        call_fail_at_dependent_column(call, pivot);
}

static void solve_where_it_is(const struct rank_probe *probe, bool adjoint)
{
    struct view t = adjoint ? view_adjoint(probe->r) : probe->r;
    if (probe->executor)
        solve_here(probe->executor, t, probe->x);
    else
        pass_solve(probe->call, t, probe->x);
}

int64_t find_dependent_column_here(const struct executor *outer, struct view r, int64_t rows)
{
    struct executor x = *outer;
    struct rank_probe probe = rank_probe_in((double *)x.scratch, r.precision, rows, r.cols);
    x.scratch += round_up(rank_probe_bytes(r.precision, r.cols), SCRATCH_ALIGNMENT);
    probe.executor = &x;
    probe.solve = solve_where_it_is;
    probe.r = r;
    x.ops->reflectors->measure(&r, probe.norms);
    for (int64_t j = 0; j < r.cols; j++)
        probe.diagonal[j] = element_size(r, j, j);
    return find_dependent_column(&probe);
}

/* Bounds on the norms take one quick pass, and clear nearly every matrix. */
bool require_independent_columns(struct rank_probe *probe, struct view r)
{
    struct call *call = probe->call;
    struct view diagonal = diagonal_on_host(call, r);
    if (call->status)
        return false;
    probe->solve = solve_where_it_is;
    probe->r = r;
    pass_largest_of_columns(call, r, probe->norms);
    for (int64_t j = 0; j < r.cols; j++) {
        probe->diagonal[j] = element_size(diagonal, 0, j);
        if (isfinite(probe->norms[j]))
            probe->norms[j] = fmin(probe->norms[j] * sqrt(2 * (double)(j + 1)), DBL_MAX);
    }
    if (!find_dependent_column(probe))
        return !call->status;

    probe->r = on_host(call, r);
    for (int64_t j = 0; j < probe->r.cols; j++)
        probe->norms[j] = column_norm(view_block(probe->r, 0, j, j + 1, 1));
    int64_t pivot = find_dependent_column(probe);
    if (pivot)
        call_fail_at_dependent_column(call, pivot);
    return !call->status;
}

bool is_far_from_singular(struct rank_probe *probe, struct view r, double norm, double share)
{
    probe->solve = solve_where_it_is;
    probe->r = r;
    for (int64_t j = 0; j < r.cols; j++) {
        if (!(element_size(r, j, j) > share * norm))
            return false;
        probe->norms[j] = norm;
    }
    return !is_singular(probe, share);
}
