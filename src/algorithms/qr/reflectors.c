/* Q in LAPACK's format: reflectors below A's diagonal, and tau. */
#include "algorithms/level3/tasks.h"
#include "algorithms/qr/rules.h"
#include "algorithms/qr/tasks.h"
#include "base/element.h"

static struct view t_factor(const struct qr *qr, int64_t panel)
{
    return home_view(reflection_of(qr, &qr->list->items[panel], false).t);
}

void qr_store_tau(const struct qr *qr)
{
    for (int64_t panel = 0, k = 0; panel < qr->list->count; panel++) {
        struct view t = t_factor(qr, panel);
        for (int64_t j = 0; j < t.cols; j++)
            element_set(qr->tau, k++, 0, element_get(t, j, j));
    }
}

void qr_load_tau(const struct graph *graph, const struct qr *qr)
{
    for (int64_t panel = 0, k = 0; panel < qr->list->count; panel++) {
        struct view t = t_factor(qr, panel);
        graph->plan.kernels->clear(NULL, t);
        for (int64_t j = 0; j < t.cols; j++)
            element_set(t, j, j, element_get(qr->tau, k++, 0));
    }
}

static void rebuild_records(struct graph *graph, const struct qr *qr)
{
    for (const struct elimination *e = qr->list->items; e < qr->list->items + qr->list->count; e++)
        larft(graph, block(qr->a, domain_rows(e), e->cols), reflection_of(qr, e, false));
}

static void apply(struct graph *graph, const struct problem *problem)
{
    rebuild_records(graph, problem->details);
    qr_apply.loop(graph, problem);
}

/* A panel's own columns of Q are [I; 0] - V Y, with Y = T V1^H, an upper triangle. */
static void form(struct graph *graph, const struct problem *problem)
{
    const struct qr *qr = problem->details;
    struct matrix *a = problem->in_graph.a;
    set_identity(graph, a, range(qr->tau.rows, a->home.cols));
    if (qr->tau.rows == 0)
        return;
    qr_load_tau(graph, qr);
    rebuild_records(graph, qr);
    for (int64_t i = qr->list->count - 1; i >= 0; i--) {
        struct reflection h = reflection_of(qr, &qr->list->items[i], false);
        struct range k = h.t.cols;
        qr_update(graph, qr, false, range(i, i + 1), a, range(k.end, a->home.cols));
        trmm(graph, RIGHT, 1, adjoint(lower(h.head)), h.t);
        set_zero(graph, block(a, range(0, k.begin), k));
        set_unit(graph, block(a, k, k));
        gsmm(graph, -1, h.head, h.t, block(a, k, k));
        trmm(graph, RIGHT, -1, upper(h.t), h.tail);
    }
}

static double cost_of_forming(const struct problem *problem)
{
    int64_t rows = problem->a.rows, k = qr_reflectors(problem);
    return qr_cost(rows, k) + reflecting_cost(rows, k, problem->a.cols - k);
}

const struct algorithm qr_apply_reflectors = {
    .name = "ormqr",
    .cost = qr_apply_cost,
    .loop = apply,
    .effect = READS_A,
    .tiles = &qr_tiles,
    .reserve = qr_reserve,
};

const struct algorithm qr_form_in_place = {
    .name = "orgqr",
    .cost = cost_of_forming,
    .loop = form,
    .effect = REPLACES_A,
    .tiles = &qr_tiles,
    .reserve = qr_reserve,
};
