#include "algorithms/qr/qr.h"

#include <stdlib.h>

#include "algorithms/qr/rules.h"
#include "algorithms/qr/tasks.h"

static void factor_panel(struct graph *graph, const struct qr *qr, struct range panel)
{
    for (int64_t i = panel.begin; i < panel.end; i++) {
        const struct elimination *e = &qr->list->items[i];
        struct reflection h = reflection_of(qr, e, false);
        struct block r = block(qr->a, e->top, e->cols), below = block(qr->a, e->rows, e->cols);
        if (e->kind == ELIMINATE_DOMAIN)
            geqrt(graph, qr, block(qr->a, domain_rows(e), e->cols), h);
        else if (e->kind == ELIMINATE_SQUARE)
            tsqrt(graph, r, below, h);
        else
            ttqrt(graph, r, below, h);
    }
}

static void apply_panel(struct graph *graph, const struct qr *qr, bool adjoint, struct range panel,
                        struct matrix *c, struct range cols)
{
    FOR_UPDATE_COLUMNS (j, graph, qr, c, cols) {
        for (int64_t i = 0; i < length(panel); i++) {
            const struct elimination *e =
                &qr->list->items[adjoint ? panel.begin + i : panel.end - 1 - i];
            struct reflection h = reflection_of(qr, e, adjoint);
            struct block top = block(c, e->top, j), bottom = block(c, e->rows, j);
            if (e->kind == ELIMINATE_DOMAIN)
                larfb(graph, qr, h, top, bottom);
            else if (e->kind == ELIMINATE_SQUARE)
                ssrfb(graph, qr, h, top, bottom);
            else
                ttmqr(graph, qr, h, top, bottom);
        }
    }
}

/* Left-looking from batch to batch, and right-looking within one. Look-ahead: the next panel is
 * updated and factored before the rest are updated. A wide matrix's last panel may end within a
 * tile column, which it then finishes. */
static void factor(struct graph *graph, const struct problem *problem)
{
    const struct qr *qr = problem->details;
    struct matrix *a = qr->a;
    int64_t reflectors = qr->list->cols, beyond = tile_around(&a->tiling, reflectors - 1).end;
    struct range previous = range(0, 0);
    FOR_BATCHES (batch, graph, a) {
        qr_update(graph, qr, true, range(0, previous.begin), a, batch);
        FOR_TILE_STEPS (k, graph, &a->tiling, range(batch.begin, min64(batch.end, reflectors))) {
            struct range panel = panel_items(qr->list, previous.end);
            struct range own = tile_column(&a->tiling, k.begin, batch.end);
            struct range ahead =
                qr->chunks.narrow ? update_columns(graph, qr, a, k.begin, batch.end) : own;
            apply_panel(graph, qr, true, previous, a, ahead);
            factor_panel(graph, qr, panel);
            apply_panel(graph, qr, true, panel, a, range(k.end, own.end));
            fleet_publish(&graph->fleet, a, own);
            apply_panel(graph, qr, true, previous, a, range(ahead.end, batch.end));
            previous = panel;
        }
        apply_panel(graph, qr, true, previous, a, range(max64(batch.begin, beyond), batch.end));
    }
}

void qr_update(struct graph *graph, const struct qr *qr, bool adjoint, struct range items,
               struct matrix *c, struct range cols)
{
    for (int64_t done = 0; done < length(items) && !graph_has_stopped(graph);) {
        struct range panel = adjoint ? panel_items(qr->list, items.begin + done)
                                     : panel_items_before(qr->list, items.end - done);
        apply_panel(graph, qr, adjoint, panel, c, cols);
        done += length(panel);
    }
}

static double cost(const struct problem *problem)
{
    return qr_cost(problem->a.rows, problem->a.cols) + qr_apply_cost(problem);
}

const struct algorithm qr_factor = {
    .name = "geqrf",
    .cost = cost,
    .loop = factor,
    .effect = FACTORS_A,
    .tiles = &qr_tiles,
    .reserve = qr_reserve,
    .methods = FAST_PANELS,
};

void ashlar_qr_destroy(ashlar_qr *qr)
{
    if (!qr)
        return;
    free(qr->list.items);
    memory_free(&qr->records);
    free(qr);
}
