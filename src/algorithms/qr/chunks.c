#include "algorithms/qr/chunks.h"

#include "algorithms/level3/kernels.h"
#include "algorithms/level3/tasks.h"
#include "algorithms/qr/chunk_kernels.h"

/* A workspace is a few slots, each a top-level column in which chunk i has the i-th square of rows.
 * Updates take their slots in turn, so that one's projections overlap another's products. */
enum { SLOT_STACK, SLOT_T, PANEL_SLOTS, UPDATE_SLOTS = 2 };

static struct matrix *add_slots(struct graph *graph, const struct qr *qr, int64_t slot,
                                int64_t cols)
{
    int64_t squares = qr->list->rows / qr->chunks.rows + 2;
    return graph_add_workspace(graph, squares * host_panel_width(qr->list), round_up(cols, slot),
                               (struct tiling){slot, slot, slot}, MATRIX_ON_HOST);
}

void chunk_space_add(struct graph *graph, struct qr *qr, int64_t cols)
{
    const struct tiling *tiling = &graph->plan.tiling;
    int64_t width = host_panel_width(qr->list);
    int64_t slot =
        max64(1, min64(cols, qr->chunks.update_cols ? tiling->host_width : tiling->narrow_width));
    qr->panel_space = add_slots(graph, qr, width, PANEL_SLOTS * width);
    qr->update_space = add_slots(graph, qr, slot, min64(cols, UPDATE_SLOTS * slot));
}

bool is_chunked(const struct qr *qr, const struct elimination *e)
{
    return qr->chunks.rows && e->kind == ELIMINATE_DOMAIN &&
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
static struct block squares(struct matrix *space, const struct elimination *e, int64_t slot,
                            int64_t first, int64_t count, struct range cols)
{
    int64_t width = length(e->cols), col = slot * space->tiling.tile;
    return block(space, range(first * width, (first + count) * width),
                 range(col, col + length(cols)));
}

void chunked_factor(struct graph *graph, const struct qr *qr, const struct elimination *e)
{
    struct range k = e->cols, rows = range(e->top.begin, e->rows.end);
    struct matrix *space = qr->panel_space;
    int64_t count = chunk_count(qr, rows);
    struct block head = triangle_of(qr, e), r = squares(space, e, SLOT_T, count, 1, k);
    for (int64_t i = 0; i < count; i++)
        submit(graph, &chunk_qr_kernel, block(qr->a, chunk_rows(qr, rows, i), k),
               squares(space, e, SLOT_T, i, 1, k), squares(space, e, SLOT_STACK, i, 1, k));
    submit(graph, &chunk_join_kernel, squares(space, e, SLOT_STACK, 0, count, k), t_of(qr, e), head,
           r, block(qr->a, e->top, k), squares(space, e, SLOT_T, 0, 1, k));
    /* Backwards, since the last chunks are still in cache. */
    for (int64_t i = count - 1; i >= 0; i--)
        submit(graph, &chunk_expand_kernel, block(qr->a, chunk_rows(qr, rows, i), k),
               squares(space, e, SLOT_T, i, 1, k), squares(space, e, SLOT_STACK, i, 1, k),
               i == 0 ? head : (struct block){0}, i == 0 ? r : (struct block){0});
    submit(graph, &chunk_tidy_kernel, block(qr->a, e->top, k), t_of(qr, e),
           block(qr->a, e->rows, k));
}

void chunked_update(struct graph *graph, const struct qr *qr, const struct elimination *e,
                    struct block t, struct matrix *c, struct range cols)
{
    bool next_panel = c == qr->a && cols.begin == e->cols.end;
    struct matrix *space = qr->update_space;
    int64_t slot = cols.begin / c->tiling.tile % (space->home.cols / space->tiling.tile);
    int64_t count = chunk_count(qr, e->rows);
    for (int64_t i = 0; i < count; i++) {
        struct range rows = chunk_rows(qr, e->rows, i);
        graph_submit(graph,
                     &(struct request){&chunk_project_kernel,
                                       {squares(space, e, slot, i, 1, cols),
                                        adjoint(block(qr->a, rows, e->cols)), block(c, rows, cols)},
                                       .critical = next_panel});
    }
    submit(graph, &chunk_reduce_kernel, squares(space, e, slot, 0, count, cols),
           block(c, e->top, cols), t, lower(triangle_of(qr, e)));
    for (int64_t i = count - 1; i >= 0; i--) {
        struct range rows = chunk_rows(qr, e->rows, i);
        graph_submit(graph, &(struct request){&gsmm_kernel,
                                              {block(c, rows, cols), block(qr->a, rows, e->cols),
                                               squares(space, e, slot, 0, 1, cols)},
                                              .alpha = -1});
    }
}
