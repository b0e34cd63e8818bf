#include "api/pivoted_qr/any_rank.h"

#include "algorithms/qr/rules.h"
#include "api/direct_qr.h"
#include "api/passes.h"
#include "api/pivoted_qr/leading_rank.h"
#include "api/pivoted_qr/pivoted_qr.h"
#include "api/solves.h"
#include "base/element.h"

/* Inverse iteration may stop short of the least singular value by about this factor. */
#define MARGIN 4

/* A row is light if it is under this share of A's largest element. */
#define LIGHT 0x1p-10

/* A narrower run of a band's columns does not repay a graph. */
enum { LEAST_RUN = 48 };

static void lay_out(void *owner, struct carver *carver)
{
    struct any_rank *s = owner;
    enum precision precision = s->a.precision;
    int64_t m = s->a.rows, n = s->a.cols, k = min64(m, n);
    if (m >= n && n > 0 && !s->is_weighted) {
        double cost = qr_cost(m, n);
        s->reduces_here = n > TINY_GELSY_COLS &&
                          stays_here(&s->host, &s->a, cost + reflecting_cost(m, n, s->b.cols));
        s->reduces = s->reduces_here || repays_graph(&s->host, cost);
    }
    s->probe_memory = carve(carver, s->reduces ? rank_probe_bytes(precision, n) : 0);
    s->pivoted.a = carve_view(carver, precision, s->reduces ? n : m, n + s->b.cols);
    s->pivoted.tau = carve_view(carver, precision, k, 1);
    partial_qr_lay_out(&s->pivoted, carver);
    s->estimates = carve(carver, 2 * k * (int64_t)sizeof *s->estimates);
    s->x = carve_view(carver, precision, n, s->b.cols);
    s->z = carve_view(carver, precision, n, k);
}

/* Plain QR errs in every row by a rounding of the heaviest, where pivoted QR spares the light ones.
 * A row's search starts in the column that ended the last, and so mostly reads one element. */
static bool has_light_row(struct view a, double largest)
{
    for (int64_t i = 0, j = 0; i < a.rows; i++) {
        double size = 0;
        for (int64_t left = a.cols; left > 0; left--, j = j + 1 < a.cols ? j + 1 : 0)
            if ((size = fmax(size, element_size(a, i, j))) >= LIGHT * largest)
                break;
        if (size > 0 && size < LIGHT * largest)
            return true;
    }
    return false;
}

bool any_rank_begin(struct any_rank *s, struct call *call, struct view a, struct view b,
                    int64_t *jpvt, double rcond)
{
    *s = (struct any_rank){.a = a, .b = b, rcond, .plain = {.tree = ASHLAR_TREE_COLUMN}};
    s->largest = view_is_empty(a) ? 0 : pass_largest(call, a);
    s->is_weighted = a.rows >= a.cols && isfinite(s->largest) && has_light_row(a, s->largest);
    s->pivoted = (struct partial_qr){&s->host, .cols = a.cols, .order = jpvt};
    if (!host_begin(&s->host, call, lay_out, s))
        return false;
    /* Whether R will be pivoted is not yet known, and progress must not go back. */
    int64_t k = min64(a.rows, a.cols);
    call->settings.progress.cost =
        qr_cost(a.rows, a.cols) + reflecting_cost(a.rows, k, b.cols) + pivoting_cost(k, a.cols);
    if (s->reduces && !s->reduces_here)
        call_start(call,
                   &(struct problem){&qr_factor, a, b, .adjoint = true, .details = &s->plain});
    if (call->status)
        any_rank_end(s);
    return !call->status;
}

void any_rank_end(struct any_rank *s)
{
    if (s->host.call->has_graph)
        call_finish(s->host.call);
    host_end(&s->host);
}

static struct view upper_triangle(struct view v, int64_t order)
{
    return view_shaped(view_block(v, 0, 0, order, order), SHAPE_UPPER);
}

static double frobenius_norm(struct any_rank *s, struct view r)
{
    double *norms = s->pivoted.norms;
    for (int64_t j = 0; j < r.cols; j++) {
        struct view line = r.adjoint ? view_stored(view_block(r, j, j, 1, r.cols - j))
                                     : view_block(r, 0, j, j + 1, 1);
        s->host.kernels->measure(&line, norms + j);
    }
    return column_norm(view_of(PRECISION_D, norms, r.cols, 1, r.cols));
}

/* For the R of plain QR. In whatever order the columns come, no leading triangle's condition number
 * is over R's, and the incremental estimate is never over the true one. So a bound on R's that is
 * under 1 / rcond shows that pivoting would find full rank. */
static bool has_full_rank(struct any_rank *s, struct view r)
{
    struct rank_probe probe = rank_probe_in(s->probe_memory, r.precision, s->a.rows, r.cols);
    probe.executor = &s->host.x;
    return is_far_from_singular(&probe, r, frobenius_norm(s, r), MARGIN * s->rcond);
}

/* A = Q R and B = Q^H B. True if the problem is then solved. */
static bool reduce_here(struct any_rank *s)
{
    struct host *host = &s->host;
    struct view r = upper_triangle(s->a, s->a.cols);
    host->kernels->factor(&s->a, &s->pivoted.tau, host->x.scratch);
    if (!view_is_empty(s->b))
        host->kernels->apply(&s->a, &s->pivoted.tau, true, &s->b, host->x.scratch);
    bool is_full = host_advance(host, qr_cost(s->a.rows, r.cols)) && has_full_rank(s, r);
    if (is_full && !view_is_empty(s->b))
        solve_here(&host->x, r, view_rows(s->b, 0, r.cols));
    return is_full;
}

static bool reduce_on_graph(struct any_rank *s)
{
    struct call *call = s->host.call;
    struct view r = upper_triangle(s->a, s->a.cols);
    bool is_full = call_run(call, &qr_factor) && has_full_rank(s, r);
    if (!view_is_empty(s->b) && is_full) {
        call->problem.adjoint = false;
        run_qr_solve(call, r);
    } else if (!view_is_empty(s->b)) {
        call_run(call, &qr_apply);
    }
    call_finish(call);
    return is_full;
}

static void clear_under_diagonal(struct call *call, struct view v)
{
    for (int64_t j = 0; j < v.rows; j++)
        pass_clear(call, view_block(v, j + 1, j, v.rows - j - 1, 1));
}

static void reverse_columns(struct any_rank *s, struct view v)
{
    for (int64_t j = 0; j < v.cols / 2; j++)
        s->pivoted.swaps[j] = v.cols - 1 - j;
    s->host.kernels->swap(&v, v.cols / 2, s->pivoted.swaps);
}

/* The X of least norm with R1 X = C, and with its rows in reverse order. Returns T.
 *
 * With both its rows and its columns reversed, R1^H is a band: column j ends in row j + n - rank.
 * So each run of columns is eliminated on the rows that it reaches. */
static struct view solve_for_least_norm(struct any_rank *s, struct view r1, struct view c)
{
    int64_t rank = r1.rows, nullity = r1.cols - rank;
    struct partial_qr z = {&s->host, view_cols(s->z, 0, rank), rank, .tau = s->pivoted.tau};
    clear_under_diagonal(s->host.call, r1);
    reverse_columns(s, r1);
    host_copy(&s->host, view_adjoint(r1), z.a);
    reverse_columns(s, z.a);
    while (z.done < rank && !s->host.call->status) {
        int64_t count = min64(max64(LEAST_RUN, nullity / 2), rank - z.done);
        z.a.rows = z.done + count + nullity;
        eliminate(&z, count);
    }

    pass_clear(s->host.call, s->x);
    for (int64_t j = 0; j < c.cols; j++)
        for (int64_t i = 0; i < rank; i++)
            element_set(s->x, rank - 1 - i, j, element_get(c, i, j));
    solve_triangle(&s->host, view_adjoint(upper_triangle(z.a, rank)), view_rows(s->x, 0, rank));
    multiply_by_q(&z, s->x);
    return upper_triangle(z.a, rank);
}

/* A pivot under rcond times the first already puts the estimate past the limit. */
static int64_t find_rank(struct any_rank *s)
{
    struct partial_qr *f = &s->pivoted;
    int64_t rows = f->a.rows, n = s->a.cols;
    host_copy(&s->host, view_rows(s->a, 0, rows), view_cols(f->a, 0, n));
    host_copy(&s->host, view_rows(s->b, 0, rows), view_cols(f->a, n, s->b.cols));
    f->is_triangular = s->reduces;
    if (s->reduces)
        clear_under_diagonal(s->host.call, f->a);
    factor_with_pivoting(f, s->rcond / 2);
    int64_t order = s->host.call->status ? 0 : f->done;
    return leading_rank(view_block(f->a, 0, 0, order, order), s->rcond, s->estimates);
}

static void solve_pivoted(struct any_rank *s, int64_t rank)
{
    const struct partial_qr *f = &s->pivoted;
    int64_t n = s->a.cols;
    struct view c = view_cols(f->a, n, s->b.cols), t = upper_triangle(f->a, rank);
    if (rank == n)
        solve_triangle(&s->host, t, view_rows(c, 0, n));
    else
        t = solve_for_least_norm(s, view_block(f->a, 0, 0, rank, n), c);
    pass_copy(s->host.call, t, upper_triangle(s->a, rank));
    for (int64_t j = 0; j < c.cols; j++) {
        for (int64_t i = 0; i < n; i++)
            element_set(s->b, f->order[i] - 1, j,
                        rank == n ? element_get(c, i, j) : element_get(s->x, n - 1 - i, j));
        for (int64_t i = n; i < c.rows; i++)
            element_set(s->b, i, j, element_get(c, i, j));
    }
}

int64_t any_rank_solve(struct any_rank *s)
{
    double largest = s->largest;
    struct call *call = s->host.call;
    int64_t rank = largest == 0 ? 0 : min64(s->a.rows, s->a.cols);
    if (largest == 0 || !isfinite(largest)) {
        pass_clear(call, s->b);
        if (largest != 0)
            pass_scale(call, s->b, NAN, NAN);
    } else if (!s->reduces || !(s->reduces_here ? reduce_here : reduce_on_graph)(s)) {
        rank = call->status ? 0 : find_rank(s);
        if (!call->status)
            solve_pivoted(s, rank);
        return rank;
    }
    for (int64_t j = 0; j < s->a.cols; j++)
        s->pivoted.order[j] = j + 1;
    return rank;
}
