/* The uses of Q. */
#include "algorithms/level3/tasks.h"
#include "algorithms/level3/triangular.h"
#include "algorithms/qr/rules.h"

static void apply(struct graph *graph, const struct problem *problem)
{
    const struct qr *qr = problem->details;
    struct matrix *c = problem->in_graph.b;
    FOR_BATCHES (batch, graph, c)
        qr_update(graph, qr, problem->adjoint, range(0, qr->list->count), c, batch);
}

/* A panel changes no column of the identity before its own. */
static void form(struct graph *graph, const struct problem *problem)
{
    const struct qr *qr = problem->details;
    struct matrix *q = problem->in_graph.b;
    FOR_BATCHES (batch, graph, q) {
        set_identity(graph, q, batch);
        for (struct range panel = panel_items_before(qr->list, qr->list->count); !is_empty(panel);
             panel = panel_items_before(qr->list, panel.begin)) {
            int64_t first = qr->list->items[panel.begin].cols.begin;
            qr_update(graph, qr, false, panel, q, range(max64(first, batch.begin), batch.end));
        }
    }
}

static void update_top(struct graph *graph, const struct qr *qr, struct matrix *b,
                       struct range cols)
{
    FOR_TILE_COLUMNS (j, &b->tiling, cols)
        set_zero(graph, block(b, range(qr->list->cols, b->home.rows), j));
    qr_update(graph, qr, false, range(0, qr->list->count), b, cols);
}

static void apply_to_top(struct graph *graph, const struct problem *problem)
{
    FOR_BATCHES (batch, graph, problem->in_graph.b)
        update_top(graph, problem->details, problem->in_graph.b, batch);
}

static void solve(struct graph *graph, const struct problem *problem)
{
    const struct qr *qr = problem->details;
    struct matrix *b = problem->in_graph.b;
    struct block r = triangle(qr->a, SHAPE_UPPER);
    FOR_BATCHES (batch, graph, b) {
        if (problem->adjoint) {
            triangular_update(graph, adjoint(r), b, batch);
            update_top(graph, qr, b, batch);
        } else {
            qr_update(graph, qr, true, range(0, qr->list->count), b, batch);
            triangular_update(graph, r, b, batch);
        }
    }
}

const struct algorithm qr_apply = {
    .name = "qr_apply",
    .cost = qr_apply_cost,
    .loop = apply,
    .effect = READS_A,
    .tiles = &qr_tiles,
    .reserve = qr_reserve,
};

const struct algorithm qr_form = {
    .name = "qr_form",
    .cost = qr_apply_cost,
    .loop = form,
    .effect = READS_A,
    .tiles = &qr_tiles,
    .reserve = qr_reserve,
};

const struct algorithm qr_apply_to_top = {
    .name = "qr_apply_to_top",
    .cost = qr_apply_cost,
    .loop = apply_to_top,
    .effect = READS_A,
    .tiles = &qr_tiles,
    .reserve = qr_reserve,
};

const struct algorithm qr_solve = {
    .name = "qr_solve",
    .cost = qr_apply_cost,
    .loop = solve,
    .effect = READS_A,
    .tiles = &qr_tiles,
    .reserve = qr_reserve,
};
