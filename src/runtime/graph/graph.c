/* A graph's life: what it reserves at the start and gives back at the end. */
#include "runtime/graph/graph.h"

#include "base/stack.h"
#include "runtime/device/recovery.h"
#include "runtime/device/replicas.h"
#include "runtime/timing/virtual_clock.h"

void graph_init(struct graph *graph, struct resources *resources, const struct progress *progress)
{
    *graph = (struct graph){.resources = resources,
                            .engine = {.workers = &resources->workers, .progress = *progress},
                            .fleet = {.plan = &graph->plan,
                                      .engine = &graph->engine,
                                      .timeline = &graph->timeline,
                                      .pool = &resources->gpus,
                                      .matrices = graph->matrices}};
}

struct matrix *graph_add_matrix(struct graph *graph, struct view home, struct tiling tiling,
                                enum matrix_use use)
{
    struct matrix *matrix = &graph->matrices[graph->matrix_count++];
    *matrix = (struct matrix){"work", home, .tiling = tiling, .use = use, .blank_from = home.cols};
    return matrix;
}

struct matrix *graph_add_workspace(struct graph *graph, int64_t rows, int64_t cols,
                                   struct tiling tiling, enum matrix_use use)
{
    enum precision precision = graph->plan.precision;
    graph->workspace_matrices |= 1U << graph->matrix_count;
    return graph_add_matrix(graph, view_of(precision, NULL, rows, cols, padded_ld(precision, rows)),
                            tiling, use);
}

static void lay_out_host(struct graph *graph, struct carver *host)
{
    const struct graph_plan *plan = &graph->plan;
    struct engine *engine = &graph->engine;
    engine->host.scratch = carve(host, engine->job.scratch_bytes);
    for (int i = 0; i < graph->matrix_count; i++) {
        struct view *home = &graph->matrices[i].home;
        if (graph->workspace_matrices >> i & 1)
            home->data = carve(host, scratch_view_bytes(plan->precision, home->rows, home->cols));
    }
    packs_lay_out(graph, host);
    if (plan->window == 0 && !plan->modelled)
        return;
    engine_lay_out(engine, plan->window ? plan->window : 1, count_gpus(plan->gpus), host);
    fleet_lay_out(&graph->fleet, host);
    if (plan->modelled)
        engine->stand_in = virtual_clock_lay_out(plan, engine, &graph->timeline, host);
}

bool graph_start(struct graph *graph)
{
    const struct graph_plan *plan = &graph->plan;
    struct engine *engine = &graph->engine;
    graph->fleet.matrix_count = graph->timeline.matrix_count = graph->matrix_count;
    graph->timeline.matrices = graph->matrices;
    engine->stopwatch = graph->timeline.totals ? &graph->timeline.stopwatch : NULL;
    engine->job.threads = plan->threads;
    engine->job.scratch_bytes = plan->host_scratch + plan->kernels->scratch_bytes;
    engine->host = (struct executor){.ops = plan->kernels, .inner_block = plan->inner_block};

    if (!stack_reserve())
        return false;
    struct carver host = {0};
    lay_out_host(graph, &host);
    if (graph->lent ? !memory_reserve(graph->lent, host.used)
                    : !resources_take_workspace(graph->resources, host.used, &graph->workspace))
        return false;
    lay_out_host(graph,
                 &(struct carver){.base = (graph->lent ? graph->lent : &graph->workspace)->data});

    if (plan->gpus && !fleet_open(&graph->fleet)) {
        resources_return_workspace(graph->resources, &graph->workspace);
        return false;
    }
    engine_start(engine);
    if (fleet_start(&graph->fleet))
        return true;
    graph_finish(graph);
    return false;
}

bool graph_must_rerun(struct graph *graph, bool replayable)
{
    FOR_MATRICES (matrix, graph)
        fleet_publish(&graph->fleet, matrix, range(0, matrix->home.cols));
    engine_wait(&graph->engine);
    if (!recovery_must_rerun(&graph->fleet, replayable))
        return false;
    FOR_MATRICES (matrix, graph) /* the task that fills a pack may have been skipped */
        packs_invalidate(&graph->packs, block(matrix, everything(), everything()));
    return true;
}

void graph_forget_copies(struct graph *graph, struct matrix *matrix)
{
    struct block all = block(matrix, everything(), range(0, matrix->home.cols));
    packs_invalidate(&graph->packs, all);
    replicas_written(&graph->fleet, HOST, all);
}

void graph_finish(struct graph *graph)
{
    engine_stop(&graph->engine);
    if (graph->timeline.totals)
        timeline_close(&graph->timeline);
    fleet_close(&graph->fleet);
    resources_return_workspace(graph->resources, &graph->workspace);
}
