#include "api/pivoted_qr/steps.h"

#include "algorithms/qr/rules.h"
#include "base/element.h"

static void measure_share(const void *argument, struct range share)
{
    const struct partial_qr *f = argument;
    int64_t first = f->done + share.begin;
    struct view columns = view_cols(trailing_part(f), share.begin, length(share));
    f->host->kernels->measure(&columns, f->norms + first);
    for (int64_t j = first; j < first + length(share); j++)
        f->measured[j] = f->norms[j];
}

void measure_columns(struct partial_qr *f)
{
    share_out(f->host, f->cols - f->done, f->a.rows - f->done, measure_share, f);
}

/* The first of the longest, counted from the trailing part's first. */
static int64_t longest_column(const struct partial_qr *f)
{
    int64_t longest = 0;
    double most = 0;
    for (int64_t j = f->done; j < f->cols; j++) {
        if (f->norms[j] > most) {
            most = f->norms[j];
            longest = j - f->done;
        }
    }
    return longest;
}

struct swapping {
    const struct partial_qr *f;
    int64_t count;
};

static inline void swap_share(const void *argument, struct range rows)
{
    const struct swapping *s = argument;
    const struct partial_qr *f = s->f;
    struct view columns = view_block(f->a, rows.begin, f->done, length(rows), f->cols - f->done);
    f->host->kernels->swap(&columns, s->count, f->swaps);
}

void swap_columns(struct partial_qr *f, int64_t count)
{
    share_out(f->host, f->a.rows, count, swap_share, &(struct swapping){f, count});
    f->is_triangular &= count == 0;
    int64_t *order = f->order + f->done;
    for (int64_t j = 0; j < count; j++) {
        int64_t kept = order[j];
        order[j] = order[f->swaps[j]];
        order[f->swaps[j]] = kept;
    }
}

/* Reflector k meets columns of C, which has A's rows. */
struct reflecting {
    const struct partial_qr *f;
    int64_t k;
    double complex tau;
    const struct view *c;
    int64_t first;   /* of those columns; they go on to C's last */
    int64_t tracked; /* the columns before this one have norms to keep */
};

static inline void reflect_share(const void *argument, struct range share)
{
    const struct reflecting *r = argument;
    const struct partial_qr *f = r->f;
    int64_t first = r->first + share.begin, rows = f->a.rows - r->k;
    struct view v = view_block(f->a, r->k, r->k, rows, 1);
    struct view c = view_block(*r->c, r->k, first, rows, length(share));
    f->host->kernels->reflect(&v, r->tau, &c);
    c.cols = min64(c.cols, r->tracked - first);
    if (c.cols > 0)
        f->host->kernels->downdate(&c, f->norms + first, f->measured + first);
}

static inline void reflect(const struct reflecting *r)
{
    const struct partial_qr *f = r->f;
    int64_t rows = f->a.rows - r->k, cols = r->c->cols - r->first;
    share_out(f->host, cols, rows, reflect_share, r);
    host_advance(f->host, 2 * (double)rows * (double)cols);
}

static void take_step(struct partial_qr *f, bool keeps_norms)
{
    int64_t k = f->done++;
    struct view v = view_block(f->a, k, k, f->a.rows - k, 1);
    double complex tau = f->host->kernels->make(&v);
    element_set(f->tau, k, 0, tau);
    reflect(&(struct reflecting){f, k, tau, &f->a, k + 1, keeps_norms && v.rows > 1 ? f->cols : 0});
}

void take_greedy_steps(struct partial_qr *f, int64_t count, double least)
{
    for (int64_t end = f->done + count; f->done < end && !f->host->call->status;) {
        f->swaps[0] = longest_column(f);
        int64_t longest = f->done + f->swaps[0];
        if (f->norms[longest] <= least)
            return;
        swap_columns(f, 1);
        f->norms[longest] = f->norms[f->done];
        f->measured[longest] = f->measured[f->done];
        take_step(f, true);
    }
}

void eliminate(struct partial_qr *f, int64_t count)
{
    struct call *call = f->host->call;
    int64_t k = f->done, rows = f->a.rows - k, end = k + count;
    struct qr qr = {ASHLAR_TREE_COLUMN, .tau = view_rows(f->tau, k, count)};
    struct view rest = view_block(f->a, k, end, rows, f->a.cols - end);
    struct problem problem = {&qr_factor, view_block(f->a, k, k, rows, count), rest,
                              .adjoint = true, .details = &qr};
    double cost = qr_cost(rows, count) + reflecting_cost(rows, count, rest.cols);
    if (count > 0 && !call->status && stays_here(f->host, &problem.a, cost)) {
        f->host->kernels->factor(&problem.a, &qr.tau, f->host->x.scratch);
        if (!view_is_empty(rest))
            f->host->kernels->apply(&problem.a, &qr.tau, true, &rest, f->host->x.scratch);
        host_advance(f->host, cost);
        f->done = end;
    } else if (try_graph(f->host, &problem)) {
        if (call_run(call, &qr_factor))
            qr_store_tau(&qr);
        if (!view_is_empty(rest))
            call_run(call, &qr_apply);
        call_finish(call);
        f->done = end;
    }
    while (f->done < end && !call->status)
        take_step(f, false);
}

void multiply_by_q(struct partial_qr *f, struct view b)
{
    struct call *call = f->host->call;
    struct qr qr = {ASHLAR_TREE_COLUMN, .tau = view_rows(f->tau, 0, f->done)};
    struct problem problem = {&qr_apply_reflectors, view_cols(f->a, 0, f->done), b, .details = &qr};
    double cost = reflecting_cost(b.rows, f->done, b.cols);
    if (cost > 0 && !call->status && stays_here(f->host, &problem.a, cost)) {
        f->host->kernels->apply(&problem.a, &qr.tau, false, &b, f->host->x.scratch);
        host_advance(f->host, cost);
        return;
    }
    /* The graph first rebuilds T, which costs more than reflecting a few columns. */
    if ((b.cols > 8 || f->host->is_tiled) && b.cols > 0 && try_graph(f->host, &problem)) {
        qr_load_tau(&call->graph, &qr);
        call_run(call, &qr_apply_reflectors);
        call_finish(call);
        return;
    }
    for (int64_t k = f->done - 1; k >= 0 && !call->status; k--)
        reflect(&(struct reflecting){f, k, conj(element_get(f->tau, k, 0)), .c = &b});
}
