#include "api/pivoted_qr/steps.h"

#include "algorithms/qr/qr.h"
#include "base/element.h"

static void measure_share(const void *argument, struct range share)
{
    const struct partial_qr *f = argument;
    int64_t first = f->done + share.begin;
    f->host->kernels->measure(view_cols(trailing_part(f), share.begin, length(share)),
                              f->norms + first);
    for (int64_t j = first; j < first + length(share); j++)
        f->measured[j] = f->norms[j];
}

void measure_columns(struct partial_qr *f)
{
    share_cols(f->host, trailing_part(f), measure_share, f);
}

int64_t longest_column(const struct partial_qr *f)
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
    struct view columns;
    int64_t count;
};

static void swap_share(const void *argument, struct range rows)
{
    const struct swapping *s = argument;
    s->f->host->kernels->swap(view_rows(s->columns, rows.begin, length(rows)), s->count,
                              s->f->swaps);
}

void swap_columns(struct partial_qr *f, int64_t count)
{
    struct view columns = view_cols(f->a, f->done, f->cols - f->done);
    share_rows(f->host, view_cols(columns, 0, count), swap_share,
               &(struct swapping){f, columns, count});
    int64_t *order = f->order + f->done;
    for (int64_t j = 0; j < count; j++) {
        int64_t kept = order[j];
        order[j] = order[f->swaps[j]];
        order[f->swaps[j]] = kept;
    }
}

struct reflecting {
    const struct partial_qr *f;
    struct view v, c;
    double complex tau;
    int64_t tracked; /* so many of C's first columns, which follow v in A, have norms to keep */
};

static void reflect_share(const void *argument, struct range share)
{
    const struct reflecting *r = argument;
    const struct partial_qr *f = r->f;
    f->host->kernels->reflect(r->v, r->tau, view_cols(r->c, share.begin, length(share)));
    int64_t first = f->done + 1 + share.begin, count = min64(share.end, r->tracked) - share.begin;
    if (count > 0)
        f->host->kernels->downdate(view_cols(r->c, share.begin, count),
                                   trusted_drop(r->c.precision), f->norms + first,
                                   f->measured + first);
}

/* R's diagonal element gives way to v's first meanwhile. */
static void reflect(const struct reflecting *r)
{
    double complex beta = element_get(r->v, 0, 0);
    element_set(r->v, 0, 0, 1);
    share_cols(r->f->host, r->c, reflect_share, r);
    element_set(r->v, 0, 0, beta);
    host_advance(r->f->host, 2 * area(r->c));
}

static void take_step(struct partial_qr *f, bool keeps_norms)
{
    int64_t k = f->done, rows = f->a.rows - k;
    struct view v = view_block(f->a, k, k, rows, 1);
    double complex tau = f->host->kernels->make(v);
    element_set(f->tau, k, 0, tau);
    reflect(&(struct reflecting){f, v, view_block(f->a, k, k + 1, rows, f->a.cols - k - 1), tau,
                                 keeps_norms && rows > 1 ? f->cols - k - 1 : 0});
    f->done++;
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
    if (try_graph(f->host, &problem)) {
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
    /* The graph first rebuilds T, which costs more than reflecting a few columns. */
    if ((b.cols > 8 || f->host->is_tiled) && b.cols > 0 && try_graph(f->host, &problem)) {
        qr_load_tau(&call->graph, &qr);
        call_run(call, &qr_apply_reflectors);
        call_finish(call);
        return;
    }
    for (int64_t k = f->done - 1; k >= 0 && !call->status; k--)
        reflect(&(struct reflecting){f, view_block(f->a, k, k, b.rows - k, 1),
                                     view_rows(b, k, b.rows - k),
                                     .tau = conj(element_get(f->tau, k, 0))});
}
