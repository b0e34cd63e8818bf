#include "api/pivoted_qr/any_rank.h"

#include <stdlib.h>

#include "algorithms/qr/rules.h"
#include "api/passes.h"
#include "api/pivoted_qr/leading_rank.h"
#include "api/pivoted_qr/pivoted_qr.h"
#include "api/solves.h"
#include "base/element.h"

/* Inverse iteration may stop short of the least singular value by about this factor. */
#define MARGIN 4

static void lay_out(void *owner, struct carver *carver)
{
    struct any_rank *s = owner;
    enum precision precision = s->a.precision;
    int64_t m = s->a.rows, n = s->a.cols, k = min64(m, n);
    s->reduces = m >= n && n > 0 && repays_graph(&s->host, qr_cost(m, n));
    s->pivoted.a = carve_view(carver, precision, s->reduces ? n : m, n + s->b.cols);
    s->pivoted.tau = carve_view(carver, precision, k, 1);
    partial_qr_lay_out(&s->pivoted, carver);
    s->estimates = carve(carver, 2 * k * (int64_t)sizeof *s->estimates);
    s->x = carve_view(carver, precision, n, s->b.cols);
    s->z = carve_view(carver, precision, n, k);
}

bool any_rank_begin(struct any_rank *s, struct call *call, struct view a, struct view b,
                    int64_t *jpvt, double rcond)
{
    *s = (struct any_rank){.a = a, .b = b, rcond, .plain = {.tree = ASHLAR_TREE_COLUMN}};
    s->pivoted = (struct partial_qr){&s->host, .cols = a.cols, .order = jpvt};
    if (!host_begin(&s->host, call, lay_out, s))
        return false;
    /* Whether R will be pivoted is not yet known, and progress must not go back. */
    int64_t k = min64(a.rows, a.cols);
    call->settings.progress.cost =
        qr_cost(a.rows, a.cols) + reflecting_cost(a.rows, k, b.cols) + pivoting_cost(k, a.cols);
    if (s->reduces) {
        s->probe = rank_probe_make(call, a.rows, a.cols);
        call_start(call,
                   &(struct problem){&qr_factor, a, b, .adjoint = true, .details = &s->plain});
    }
    if (call->status)
        any_rank_end(s);
    return !call->status;
}

void any_rank_end(struct any_rank *s)
{
    if (s->host.call->has_graph)
        call_finish(s->host.call);
    free(s->probe.norms);
    host_end(&s->host);
}

static struct view upper_triangle(struct view v, int64_t order)
{
    return view_shaped(view_block(v, 0, 0, order, order), SHAPE_UPPER);
}

static double frobenius_norm(struct any_rank *s, struct view r)
{
    double *norms = s->pivoted.norms;
    for (int64_t j = 0; j < r.cols; j++)
        s->host.kernels->measure(r.adjoint ? view_stored(view_block(r, j, j, 1, r.cols - j))
                                           : view_block(r, 0, j, j + 1, 1),
                                 norms + j);
    return column_norm(view_of(PRECISION_D, norms, r.cols, 1, r.cols));
}

/* A = Q R and B = Q^H B. True if the problem is then solved. In whatever order the columns come, no
 * leading triangle's condition number is over R's, and the incremental estimate is never over the
 * true one. So a bound on R's that is under 1 / rcond shows that pivoting would find full rank. */
static bool reduce(struct any_rank *s)
{
    struct call *call = s->host.call;
    struct view r = upper_triangle(s->a, s->a.cols);
    bool is_full = call_run(call, &qr_factor) &&
                   is_far_from_singular(&s->probe, r, frobenius_norm(s, r), MARGIN * s->rcond);
    if (!view_is_empty(s->b) && is_full) {
        call->problem.adjoint = false;
        run_qr_solve(call, r);
    } else if (!view_is_empty(s->b)) {
        call_run(call, &qr_apply);
    }
    call_finish(call);
    return is_full;
}

/* The upper trapezoid, with zeros under it. */
static void copy_upper(struct host *host, struct view from, struct view to)
{
    host_copy(host, from, to);
    struct view stored = view_stored(to);
    for (int64_t j = 0; j < from.rows; j++)
        pass_clear(host->call, to.adjoint ? view_block(stored, 0, j, j, 1)
                                          : view_block(stored, j + 1, j, from.rows - j - 1, 1));
}

/* x = Z T^-H x, for the first `rank` rows of x. Returns T. */
static struct view solve_for_least_norm(struct any_rank *s, int64_t rank)
{
    struct partial_qr z = {&s->host, view_cols(s->z, 0, rank), rank, .tau = s->pivoted.tau};
    copy_upper(&s->host, view_block(s->pivoted.a, 0, 0, rank, s->a.cols), view_adjoint(z.a));
    eliminate(&z, rank);
    solve_triangle(&s->host, view_adjoint(upper_triangle(z.a, rank)), view_rows(s->x, 0, rank));
    multiply_by_q(&z, s->x);
    return upper_triangle(z.a, rank);
}

/* A pivot under rcond times the first already puts the estimate past the limit. */
static int64_t pivot_and_solve(struct any_rank *s)
{
    struct host *host = &s->host;
    struct partial_qr *f = &s->pivoted;
    int64_t rows = f->a.rows, n = s->a.cols;
    struct view c = view_cols(f->a, n, s->b.cols);
    (s->reduces ? copy_upper : host_copy)(host, view_rows(s->a, 0, rows), view_cols(f->a, 0, n));
    host_copy(host, view_rows(s->b, 0, rows), c);
    factor_with_pivoting(f, s->rcond / 2);
    if (host->call->status)
        return 0;

    int64_t rank = leading_rank(view_block(f->a, 0, 0, f->done, f->done), s->rcond, s->estimates);
    struct view t = upper_triangle(f->a, rank);
    pass_clear(host->call, s->x);
    host_copy(host, view_rows(c, 0, rank), view_rows(s->x, 0, rank));
    if (rank == n)
        solve_triangle(host, t, s->x);
    else
        t = solve_for_least_norm(s, rank);
    pass_copy(host->call, t, upper_triangle(s->a, rank));
    for (int64_t j = 0; j < c.cols; j++)
        for (int64_t i = 0; i < max64(rows, n); i++)
            element_set(s->b, i < n ? f->order[i] - 1 : i, j, element_get(i < n ? s->x : c, i, j));
    return rank;
}

int64_t any_rank_solve(struct any_rank *s, double largest)
{
    struct call *call = s->host.call;
    int64_t rank = largest == 0 ? 0 : min64(s->a.rows, s->a.cols);
    if (largest == 0 || !isfinite(largest)) {
        pass_clear(call, s->b);
        if (largest != 0)
            pass_scale(call, s->b, NAN, NAN);
    } else if (!s->reduces || !reduce(s)) {
        return call->status ? 0 : pivot_and_solve(s);
    }
    for (int64_t j = 0; j < s->a.cols; j++)
        s->pivoted.order[j] = j + 1;
    return rank;
}
