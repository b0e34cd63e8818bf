#include "algorithms/qr/qr.h"

#include "algorithms/level3/tasks.h"
#include "algorithms/level3/triangular.h"
#include "algorithms/qr/chunks.h"
#include "algorithms/qr/kernels.h"

enum { SLICE_COLS = 24 };

static struct block domain_of(const struct qr *qr, const struct elimination *e)
{
    return block(qr->a, range(e->top.begin, e->rows.end), e->cols);
}

static void eliminate(struct graph *graph, const struct qr *qr, const struct elimination *e)
{
    struct block r = block(qr->a, e->top, e->cols), below = block(qr->a, e->rows, e->cols);
    struct block t = t_of(qr, e), v = triangle_of(qr, e);
    if (is_chunked(qr, e))
        chunked_factor(graph, qr, e);
    else if (e->kind == ELIMINATE_DOMAIN)
        submit(graph, &geqrt_kernel, domain_of(qr, e), t, v);
    else if (e->kind == ELIMINATE_SQUARE)
        submit(graph, &tsqrt_kernel, r, t, below);
    else
        submit(graph, &ttqrt_kernel, r, t, v, below);
}

static struct block t_for(const struct qr *qr, const struct elimination *e, enum q_form form)
{
    struct block t = upper(t_of(qr, e));
    return form == APPLY_Q ? t : adjoint(t);
}

static void reflect(struct graph *graph, const struct qr *qr, const struct elimination *e,
                    enum q_form form, struct matrix *c, struct range j, bool share)
{
    const struct kernel *kernel = &ssrfb_kernel;
    struct block t = t_for(qr, e, form), head = {0}, tail = block(qr->a, e->rows, e->cols);
    tail.shared = share;
    if (e->kind == ELIMINATE_DOMAIN) {
        kernel = &larfb_kernel;
        head = lower(triangle_of(qr, e));
    } else if (e->kind == ELIMINATE_TRIANGLE) {
        kernel = &ttmqr_kernel;
        tail = upper(triangle_of(qr, e));
    }

    graph_submit(
        graph,
        &(struct request){kernel,
                          {block(c, e->top, j), block(c, e->rows, j), t, head, tail, adjoint(tail)},
                          .spanning = graph_has_side_by_side(graph, c) ? 1 << 0 | 1 << 1 : 0});
}

/* The columns from `from` that one update takes: whole tile columns, with one owner. */
static struct range update_columns(const struct graph *graph, const struct qr *qr,
                                   const struct matrix *c, int64_t from, int64_t limit)
{
    if (graph_has_side_by_side(graph, c))
        return range(from, limit);
    const struct tiling *tiling = &c->tiling;
    struct range cols = tile_column(tiling, from, limit);
    int64_t host_end = min64(from - from % tiling->tile + tiling->host_width, limit);
    while (cols.end < host_end && length(cols) < qr->chunks.update_cols)
        cols.end = tile_column(tiling, cols.end, limit).end;
    return cols;
}

static void apply_panel(struct graph *graph, const struct qr *qr, enum q_form form,
                        struct range panel, struct matrix *c, struct range j, bool share)
{
    const struct elimination *first = &qr->list->items[panel.begin];
    bool next_panel = c == qr->a && j.begin == first->cols.end;
    if (is_chunked(qr, first) && !is_wide(&c->tiling, j.begin) &&
        (qr->chunks.narrow || next_panel)) {
        chunked_update(graph, qr, first, t_for(qr, first, form), c, j);
        return;
    }
    /* One core would be long over a GPU's wide panel, with the next panel waiting. */
    bool sliced =
        next_panel && is_wide(&c->tiling, first->cols.begin) && !is_wide(&c->tiling, j.begin);
    for (struct range slice = range(j.begin, j.begin); slice.end < j.end;) {
        slice = range(slice.end, sliced ? min64(slice.end + SLICE_COLS, j.end) : j.end);
        for (int64_t i = 0; i < length(panel); i++)
            reflect(graph, qr, &first[form == APPLY_Q ? length(panel) - 1 - i : i], form, c, slice,
                    share);
    }
}

void qr_update(struct graph *graph, const struct qr *qr, enum q_form form, struct range items,
               struct matrix *c, struct range cols)
{
    /* Packing pays once a panel meets several tile columns. */
    bool share = tile_column(&c->tiling, cols.begin, c->home.cols).end < c->home.cols;
    for (int64_t done = 0; done < length(items) && !graph_has_stopped(graph);) {
        struct range panel = form == APPLY_Q ? panel_items_before(qr->list, items.end - done)
                                             : panel_items(qr->list, items.begin + done);
        for (struct range j = update_columns(graph, qr, c, cols.begin, cols.end); !is_empty(j);
             j = update_columns(graph, qr, c, j.end, cols.end))
            apply_panel(graph, qr, form, panel, c, j, share);
        done += length(panel);
    }
}

/* Look-ahead: the next panel is updated and factored before the rest are updated. A wide matrix's
 * last panel may end within a tile column, which it then finishes. Returns the last panel so far.
 */
static struct range factor_batch(struct graph *graph, const struct qr *qr, struct range previous,
                                 struct range batch)
{
    struct matrix *a = qr->a;
    int64_t reflectors = qr->list->cols;
    FOR_TILE_STEPS (k, graph, &a->tiling, range(batch.begin, min64(batch.end, reflectors))) {
        struct range panel = panel_items(qr->list, previous.end);
        struct range own = tile_column(&a->tiling, k.begin, batch.end);
        struct range ahead =
            qr->chunks.narrow ? update_columns(graph, qr, a, k.begin, batch.end) : own;
        qr_update(graph, qr, APPLY_Q_ADJOINT, previous, a, ahead);
        for (int64_t i = panel.begin; i < panel.end; i++)
            eliminate(graph, qr, &qr->list->items[i]);
        qr_update(graph, qr, APPLY_Q_ADJOINT, panel, a, range(k.end, own.end));
        graph_publish(graph, a, own);
        qr_update(graph, qr, APPLY_Q_ADJOINT, previous, a, range(ahead.end, batch.end));
        previous = panel;
    }
    int64_t rest = max64(batch.begin, tile_around(&a->tiling, reflectors - 1).end);
    qr_update(graph, qr, APPLY_Q_ADJOINT, previous, a, range(rest, batch.end));
    return previous;
}

/* Left-looking from batch to batch, and right-looking within one. */
void qr_factor(struct graph *graph, const struct qr *qr)
{
    struct range previous = range(0, 0);
    FOR_BATCHES (batch, graph, qr->a) {
        qr_update(graph, qr, APPLY_Q_ADJOINT, range(0, previous.begin), qr->a, batch);
        previous = factor_batch(graph, qr, previous, batch);
    }
}

void qr_apply(struct graph *graph, const struct qr *qr, enum q_form form, struct matrix *c)
{
    FOR_BATCHES (batch, graph, c)
        qr_update(graph, qr, form, range(0, qr->list->count), c, batch);
}

/* A panel changes no column of the identity before its own. */
void qr_form(struct graph *graph, const struct qr *qr, struct matrix *q)
{
    FOR_BATCHES (batch, graph, q) {
        set_identity(graph, q, batch);
        for (struct range panel = panel_items_before(qr->list, qr->list->count); !is_empty(panel);
             panel = panel_items_before(qr->list, panel.begin)) {
            int64_t first = qr->list->items[panel.begin].cols.begin;
            qr_update(graph, qr, APPLY_Q, panel, q, range(max64(first, batch.begin), batch.end));
        }
    }
}

static void apply_to_top(struct graph *graph, const struct qr *qr, struct matrix *b,
                         struct range cols)
{
    FOR_TILE_COLUMNS (j, &b->tiling, cols)
        set_zero(graph, block(b, range(qr->list->cols, b->home.rows), j));
    qr_update(graph, qr, APPLY_Q, range(0, qr->list->count), b, cols);
}

void qr_apply_to_top(struct graph *graph, const struct qr *qr, struct matrix *b)
{
    FOR_BATCHES (batch, graph, b)
        apply_to_top(graph, qr, b, batch);
}

void qr_solve(struct graph *graph, const struct qr *qr, bool least_norm, struct matrix *b)
{
    struct block r = triangle(qr->a, SHAPE_UPPER);
    struct range items = range(0, qr->list->count);
    FOR_BATCHES (batch, graph, b) {
        if (least_norm) {
            triangular_update(graph, adjoint(r), b, batch);
            apply_to_top(graph, qr, b, batch);
        } else {
            qr_update(graph, qr, APPLY_Q_ADJOINT, items, b, batch);
            triangular_update(graph, r, b, batch);
        }
    }
}

void qr_rebuild_records(struct graph *graph, const struct qr *qr)
{
    for (int64_t i = 0; i < qr->list->count; i++) {
        const struct elimination *e = &qr->list->items[i];
        submit(graph, &larft_kernel, t_of(qr, e), triangle_of(qr, e), domain_of(qr, e));
    }
}

/* A panel's own columns of Q are [I; 0] - V Y, with Y = T V1^H, an upper triangle. */
void qr_form_in_place(struct graph *graph, const struct qr *qr)
{
    struct matrix *a = qr->a;
    for (int64_t i = qr->list->count - 1; i >= 0; i--) {
        const struct elimination *e = &qr->list->items[i];
        struct range k = e->cols;
        struct block y = t_of(qr, e), head = lower(triangle_of(qr, e));
        qr_update(graph, qr, APPLY_Q, range(i, i + 1), a, range(k.end, a->home.cols));
        trmm(graph, RIGHT, 1, adjoint(head), y);
        set_zero(graph, block(a, range(0, k.begin), k));
        set_unit(graph, block(a, k, k));
        gsmm(graph, -1, triangle_of(qr, e), y, block(a, k, k));
        trmm(graph, RIGHT, -1, upper(y), block(a, e->rows, k));
    }
}
