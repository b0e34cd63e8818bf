#include "algorithms/qr/tasks.h"

#include "algorithms/level3/tasks.h"
#include "algorithms/qr/kernels.h"

enum { SLICE_COLS = 24 };

struct reflection reflection_of(const struct qr *qr, const struct elimination *e, bool adjoint)
{
    int64_t width = length(e->cols), middle = e->record + width;
    struct block t = block(qr->records, range(e->record, middle), e->cols);
    struct block triangle = block(qr->records, range(middle, middle + width), e->cols);
    t.adjoint = adjoint;
    if (e->kind == ELIMINATE_TRIANGLE)
        return (struct reflection){t, .tail = triangle};
    return (struct reflection){t, e->kind == ELIMINATE_DOMAIN ? triangle : (struct block){0},
                               block(qr->a, e->rows, e->cols)};
}

void geqrt(struct graph *graph, const struct qr *qr, struct block a, struct reflection h)
{
    if (is_chunked(&qr->chunks, h.tail))
        chunked_factor(graph, &qr->chunks, a, h.t, h.head);
    else
        submit(graph, &geqrt_kernel, a, h.t, h.head);
}

void tsqrt(struct graph *graph, struct block r, struct block a, struct reflection h)
{
    submit(graph, &tsqrt_kernel, r, h.t, a);
}

void ttqrt(struct graph *graph, struct block r, struct block a, struct reflection h)
{
    submit(graph, &ttqrt_kernel, r, h.t, h.tail, a);
}

void larft(struct graph *graph, struct block v, struct reflection h)
{
    submit(graph, &larft_kernel, h.t, h.head, v);
}

/* The first of C's columns that a panel meets. */
static int64_t first_column(const struct qr *qr, struct reflection h, const struct matrix *c)
{
    return c == qr->a ? h.t.cols.end : 0;
}

static bool is_next_panel(const struct qr *qr, struct reflection h, struct block c)
{
    return c.matrix == qr->a && c.cols.begin == h.t.cols.end;
}

/* Packing pays once a panel meets several tile columns. One core would be long over a GPU's wide
 * panel with the next panel waiting, so that update goes in slices. */
static void submit_update(struct graph *graph, const struct qr *qr, const struct kernel *kernel,
                          struct reflection h, struct block top, struct block bottom)
{
    const struct matrix *c = top.matrix;
    int64_t end = top.cols.end;
    bool sliced = is_next_panel(qr, h, top) && is_wide(&c->tiling, h.t.cols.begin) &&
                  !is_wide(&c->tiling, top.cols.begin);
    h.tail.shared = h.tail.matrix == qr->a &&
                    tile_around(&c->tiling, first_column(qr, h, c)).end < c->home.cols;
    for (int64_t j = top.cols.begin; j < end; j = top.cols.end) {
        top.cols = bottom.cols = range(j, sliced ? min64(j + SLICE_COLS, end) : end);
        graph_submit(
            graph, &(struct request){
                       kernel,
                       {top, bottom, upper(h.t), h.head, h.tail, adjoint(h.tail)},
                       .spanning = fleet_has_side_by_side(&graph->fleet, c) ? 1 << 0 | 1 << 1 : 0});
    }
}

void larfb(struct graph *graph, const struct qr *qr, struct reflection h, struct block top,
           struct block bottom)
{
    struct parts parts = parts_of_update(&qr->chunks, h.tail, top, first_column(qr, h, top.matrix),
                                         is_next_panel(qr, h, top));
    h.head = lower(h.head);
    if (parts.count)
        chunked_update(graph, parts, upper(h.t), h.head, h.tail, top, bottom);
    else
        submit_update(graph, qr, &larfb_kernel, h, top, bottom);
}

void ssrfb(struct graph *graph, const struct qr *qr, struct reflection h, struct block top,
           struct block bottom)
{
    submit_update(graph, qr, &ssrfb_kernel, h, top, bottom);
}

void ttmqr(struct graph *graph, const struct qr *qr, struct reflection h, struct block top,
           struct block bottom)
{
    h.tail = upper(h.tail);
    submit_update(graph, qr, &ttmqr_kernel, h, top, bottom);
}

struct range update_columns(const struct graph *graph, const struct qr *qr, const struct matrix *c,
                            int64_t from, int64_t limit)
{
    if (fleet_has_side_by_side(&graph->fleet, c))
        return range(from, limit);
    const struct tiling *tiling = &c->tiling;
    struct range cols = tile_column(tiling, from, limit);
    int64_t host_end = min64(from - from % tiling->tile + tiling->host_width, limit);
    while (cols.end < host_end && length(cols) < qr->chunks.update_cols)
        cols.end = tile_column(tiling, cols.end, limit).end;
    return cols;
}
