#include "algorithms/tall_panel.h"

#include "algorithms/tasks.h"
#include "kernels_cpu/tall_panel.h"

/* The chunk space's top-level columns. In each, chunk i has the i-th square of rows. Bulk updates
 * take two in turn, so that one's projections overlap the other's products. */
enum slot { SLOT_STACK, SLOT_T, SLOT_NEXT_PANEL, SLOT_BULK, SLOTS = SLOT_BULK + 2 };

void chunk_space_add(struct graph *graph, struct qr *qr, int64_t cols)
{
    int64_t width = host_panel_width(qr->list);
    int64_t slot = max64(width, min64(graph->plan.tiling.host_width, cols));
    int64_t squares = qr->list->rows / qr->chunks.rows + 2;
    qr->chunk_space = graph_add_workspace(graph, squares * width, SLOTS * slot,
                                          (struct tiling){slot, slot, slot});
}

bool is_chunked(const struct qr *qr, const struct elimination *e)
{
    return qr->chunk_space && e->kind == ELIMINATE_DOMAIN &&
           length(e->rows) >= qr->chunks.least_rows && !is_wide(&qr->list->tiling, e->cols.begin);
}

static int64_t chunk_count(const struct qr *qr, struct range rows)
{
    return (length(rows) + qr->chunks.rows / 2) / qr->chunks.rows;
}

/* The last chunk is from half to one and a half times the others. */
static struct range chunk_rows(const struct qr *qr, struct range rows, int64_t i)
{
    int64_t begin = rows.begin + i * qr->chunks.rows;
    return range(begin, i + 1 < chunk_count(qr, rows) ? begin + qr->chunks.rows : rows.end);
}

/* `count` squares of a slot from the `first`, each as high as the panel is wide. */
static struct block squares(const struct qr *qr, const struct elimination *e, int64_t slot,
                            int64_t first, int64_t count, struct range cols)
{
    int64_t width = length(e->cols), col = slot * qr->chunk_space->tiling.tile;
    return block(qr->chunk_space, range(first * width, (first + count) * width),
                 range(col, col + length(cols)));
}

void chunked_factor(struct graph *graph, const struct qr *qr, const struct elimination *e)
{
    struct range k = e->cols, rows = range(e->top.begin, e->rows.end);
    int64_t count = chunk_count(qr, rows);
    struct block head = triangle_of(qr, e), r = squares(qr, e, SLOT_T, count, 1, k);
    for (int64_t i = 0; i < count; i++)
        submit(graph, &chunk_qr_kernel, block(qr->a, chunk_rows(qr, rows, i), k),
               squares(qr, e, SLOT_T, i, 1, k), squares(qr, e, SLOT_STACK, i, 1, k));
    submit(graph, &chunk_join_kernel, squares(qr, e, SLOT_STACK, 0, count, k), t_of(qr, e), head, r,
           block(qr->a, e->top, k), squares(qr, e, SLOT_T, 0, 1, k));
    /* Backwards, since the last chunks are still in cache. */
    for (int64_t i = count - 1; i >= 0; i--)
        submit(graph, &chunk_expand_kernel, block(qr->a, chunk_rows(qr, rows, i), k),
               squares(qr, e, SLOT_T, i, 1, k), squares(qr, e, SLOT_STACK, i, 1, k),
               i == 0 ? head : (struct block){0}, i == 0 ? r : (struct block){0});
}

void chunked_update(struct graph *graph, const struct qr *qr, const struct elimination *e,
                    struct block t, struct matrix *c, struct range cols)
{
    bool next_panel = c == qr->a && cols.begin == e->cols.end;
    int64_t slot = next_panel ? SLOT_NEXT_PANEL : SLOT_BULK + cols.begin / c->tiling.tile % 2;
    int64_t count = chunk_count(qr, e->rows);
    for (int64_t i = 0; i < count; i++) {
        struct range rows = chunk_rows(qr, e->rows, i);
        graph_submit(graph,
                     &(struct request){&chunk_project_kernel,
                                       {squares(qr, e, slot, i, 1, cols),
                                        adjoint(block(qr->a, rows, e->cols)), block(c, rows, cols)},
                                       .critical = next_panel});
    }
    submit(graph, &chunk_reduce_kernel, squares(qr, e, slot, 0, count, cols),
           block(c, e->top, cols), t, lower(triangle_of(qr, e)));
    for (int64_t i = count - 1; i >= 0; i--) {
        struct range rows = chunk_rows(qr, e->rows, i);
        gsmm(graph, -1, block(qr->a, rows, e->cols), squares(qr, e, slot, 0, 1, cols),
             block(c, rows, cols));
    }
}
