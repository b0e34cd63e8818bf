/* Starts and ends the local graph of a collective call. */
#include "distributed/grid/grid_call.h"
#include "distributed/grid/tree.h"

/* Unasked, GPUs get no narrower tiles than this. The host's are no wider than the others. */
enum { LEAST_GPU_TILE = 256, WIDEST_QR_PANEL = 192, WIDEST_HOST_TILE = 384 };

static const struct cyclic *output_of(const struct grid_problem *problem)
{
    return problem->b.cols ? &problem->b : &problem->a;
}

static struct view whole_view(const struct cyclic *m)
{
    return view_of(m->local.precision, NULL, m->rows, m->cols, 1);
}

/* With sizes that cover this process's arrays, and any block that it may be sent. */
static struct problem local_problem(struct grid_call *g)
{
    const struct grid_problem *problem = &g->problem;
    struct problem local = {problem->algorithm,      whole_view(&problem->a),
                            whole_view(&problem->b), .adjoint = problem->adjoint,
                            .upper = problem->upper, .details = &g->qr};
    local.cost = problem_cost(&local) / g->network->rows / g->network->cols;
    local.a = problem->a.local;
    local.b = problem->b.local;
    int64_t block = problem->a.axes[ROWS].block;
    local.a.rows = max64(local.a.rows, min64(block, problem->a.rows));
    local.a.cols = max64(local.a.cols, min64(block, problem->a.cols));
    return local;
}

/* Each GPU takes threads. */
static int64_t allowed_gpus(const struct network *network, int64_t option)
{
    return network->single_threaded && option == ASHLAR_AUTO ? 0 : option;
}

void ashlar_private_grid_cards(const struct network *network, struct cards *cards)
{
    int64_t option = 0;
    *cards = (struct cards){0};
    ashlar_get_option(network->context, ASHLAR_OPTION_GPUS, &option);
    cards->devices = plugin_gpus_among(allowed_gpus(network, option));
    for (int device = 0; cards->devices >> device; device++)
        memcpy(cards->uuids[device], plugin_get()->devices[device].uuid, sizeof *cards->uuids);
}

/* Sets the GPUs that are left out: those of other processes, unless there are no more. */
static struct tiling preferred_tiling(struct grid_call *g, const struct problem *local)
{
    struct call *call = &g->call;
    const int64_t *value = call->settings.options.value;
    int64_t tile = value[ASHLAR_OPTION_TILE];
    bool worthwhile = (value[ASHLAR_OPTION_GPUS] != ASHLAR_AUTO || tile >= LEAST_GPU_TILE) &&
                      value[ASHLAR_OPTION_HOST_WIDTH] < tile &&
                      !view_is_empty(output_of(&g->problem)->local);
    struct graph_plan plan;
    call->limits = (struct limits){worthwhile ? 0 : ASHLAR_ALL_GPUS, .is_part = true};
    if (!call_plan(call, local, &call->limits, &plan))
        return (struct tiling){tile, tile, tile};
    if (plan.gpus & g->network->others_gpus && plan.gpus & ~g->network->others_gpus) {
        call->limits.left_out = g->network->others_gpus;
        call_plan(call, local, &call->limits, &plan);
    }
    int64_t widest = g->problem.keep || g->problem.factors ? WIDEST_QR_PANEL : WIDEST_HOST_TILE;
    if (!plan.gpus && value[ASHLAR_OPTION_NARROW_WIDTH] == ASHLAR_AUTO)
        plan.tiling.narrow_width = ceil_div(tile, ceil_div(tile, widest));
    return plan.tiling;
}

/* The layout's block is the tile. All take the same cut of it: the one with the smallest share for
 * the host. A process with no GPU computes the wide tiles itself. */
static void plan_together(struct grid_call *g, const struct problem *local)
{
    int64_t *value = g->call.settings.options.value;
    int64_t tile = value[ASHLAR_OPTION_TILE] = output_of(&g->problem)->axes[COLS].block;
    if (value[ASHLAR_OPTION_NUM_THREADS] == ASHLAR_AUTO)
        value[ASHLAR_OPTION_NUM_THREADS] =
            g->network->single_threaded
                ? 1
                : max64(1, options_threads(&g->call.settings.options) / g->network->cores.count);
    value[ASHLAR_OPTION_GPUS] = allowed_gpus(g->network, value[ASHLAR_OPTION_GPUS]);
    struct tiling mine = preferred_tiling(g, local);
    int64_t key = (tile - mine.host_width) << 31 | mine.narrow_width;
    g->network->largest(g->network, &key, 1);
    g->call.limits.agreed = (struct tiling){tile, tile - (key >> 31), key & INT32_MAX};
}

static struct spread_matrix add_cyclic(struct graph *graph, const struct cyclic *m,
                                       struct tiling tiling, enum matrix_use use)
{
    return (struct spread_matrix){{.home = whole_view(m), .tiling = tiling, .use = use},
                                  {m->axes[ROWS], m->axes[COLS]},
                                  graph_add_matrix(graph, m->local, tiling, use)};
}

static struct cyclic records_for(const struct ashlar_mpi_qr *qr)
{
    struct cyclic records = qr->a;
    records.cols = qr->factors.list.cols;
    records.local = records_of(&qr->factors);
    records.local.cols = axis_count(&records.axes[COLS], records.cols, records.axes[COLS].me);
    return records;
}

static void add_matrices(struct call *call)
{
    struct grid_call *g = (struct grid_call *)call;
    const struct grid_problem *problem = &g->problem;
    const struct ashlar_mpi_qr *qr = problem->keep ? problem->keep : problem->factors;
    struct graph *graph = &call->graph;
    int64_t block = problem->a.axes[COLS].block;
    bool factors = problem->b.cols == 0;
    struct tiling tiling = factors ? graph->plan.tiling
                           : qr    ? qr->factors.list.tiling
                                   : (struct tiling){block, block, block};
    graph->lent = &g->workspace;
    g->a = add_cyclic(graph, &problem->a, tiling, factors ? MATRIX_FACTORED : MATRIX_READ);
    g->a.local->axes = g->a.axes;
    g->a.local->name = "A";
    if (!factors) {
        g->b = add_cyclic(graph, &problem->b, graph->plan.tiling, MATRIX_UPDATED);
        g->b.local->name = "B";
    }
    if (qr) {
        struct cyclic records = records_for(qr);
        g->records = add_cyclic(graph, &records, tiling, factors ? MATRIX_RECORDS : MATRIX_READ);
        if (factors)
            g->records.local->blank_from = 0;
    }
    call->problem.in_graph.a = &g->a.whole;
    call->problem.in_graph.b = &g->b.whole;
    g->qr = (struct qr){.is_spread = true,
                        .list = qr ? &qr->factors.list : NULL,
                        .a = &g->a.whole,
                        .records = &g->records.whole};
    int across = problem->a.transposed ? 1 : g->network->cols;
    g->spread = (struct spread){.graph = graph,
                                .messages = {.network = g->network, .graph = graph},
                                .strides = {across, problem->a.transposed ? g->network->cols : 1}};
    spread_begin(&g->spread, &g->a, factors ? &g->a : &g->b, qr != NULL);
}

static bool make_factors(struct ashlar_mpi_qr *qr, struct tiling tiling)
{
    ashlar_qr *factors = &qr->factors;
    if (!grid_tree_make(&factors->list, tiling, &qr->a.axes[ROWS], qr->a.rows,
                        min64(qr->a.rows, qr->a.cols)))
        return false;
    struct view records = records_for(qr).local;
    return memory_reserve(&factors->records,
                          scratch_view_bytes(records.precision, records.rows, records.cols));
}

/* A step sends a panel along the row, and a tile for each local column along the column. */
static bool take_wire(struct grid_call *g)
{
    struct view panel = g->spread.panels->home, tiles = g->spread.box->home;
    panel.cols = min64(panel.cols, g->spread.panels->tiling.tile);
    int64_t bytes = (int64_t)(view_bytes(panel) + view_bytes(tiles));
    struct carver size = {0};
    messages_lay_out(&g->spread.messages, bytes, &size);
    if (!memory_reserve(&g->wire, size.used))
        return false;
    messages_lay_out(&g->spread.messages, bytes, &(struct carver){.base = g->wire.data});
    return true;
}

bool grid_start(struct grid_call *g, const struct grid_problem *problem)
{
    struct call *call = &g->call;
    g->problem = *problem;
    g->qr = (struct qr){0};
    call->add_matrices = add_matrices;
    struct problem local = local_problem(g);
    plan_together(g, &local);
    if (problem->keep && !make_factors(problem->keep, g->call.limits.agreed))
        call_fail(call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for the factors");
    if (!g->workspace.data && !call->status && call_hold_resources(call)) {
        resources_take_workspace(call->resources, 0, &g->workspace);
        resources_take_workspace(call->resources, 0, &g->wire);
    }
    bool started = call_start(call, &local);
    if (started && !take_wire(g))
        call_fail(call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for the messages");
    if (grid_agree(g))
        return true;
    if (started)
        call_finish(call);
    return false;
}

/* A process's own pivot is not final, and it may have none. */
void grid_finish(struct grid_call *g)
{
    struct call *call = &g->call;
    graph_must_rerun(&call->graph, false);
    call->tolerated = 1U << ASHLAR_ERROR_NOT_POSITIVE_DEFINITE;
    call_finish(call);
    call->tolerated = 0;
    grid_agree(g);
}

void grid_run(struct grid_call *g)
{
    g->problem.algorithm->loop(&g->spread.front, &g->call.problem);
    grid_finish(g);
}

ashlar_status grid_end(struct grid_call *g, int64_t *pivot)
{
    if (g->call.resources) {
        resources_return_workspace(g->call.resources, &g->wire);
        resources_return_workspace(g->call.resources, &g->workspace);
    }
    return call_end(&g->call, pivot);
}
