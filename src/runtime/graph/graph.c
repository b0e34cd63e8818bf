/* A graph's life: what it reserves at the start and gives back at the end. */
#include "runtime/graph/graph.h"

#include "base/stack.h"
#include "runtime/device/site.h"
#include "runtime/timing/virtual_clock.h"

void graph_init(struct graph *graph, struct resources *resources, const struct progress *progress)
{
    *graph = (struct graph){.resources = resources,
                            .engine = {.workers = &resources->workers, .progress = *progress}};
}

struct matrix *graph_add_matrix(struct graph *graph, struct view home, struct tiling tiling,
                                enum matrix_use use)
{
    struct matrix *matrix = &graph->matrices[graph->matrix_count++];
    *matrix = (struct matrix){.home = home, .tiling = tiling, .use = use, .blank_from = home.cols};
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
    if (plan->sequential && !plan->modelled)
        return;
    void *scheduler = carve(host, scheduler_bytes(engine->gpu_count));
    engine->scheduler = scheduler ? scheduler_init(scheduler, engine->gpu_count) : NULL;
    engine->pending = carve(host, WINDOW * (int64_t)sizeof(void *));
    sites_lay_out_host(graph, host);
    if (plan->modelled)
        engine->clock = virtual_clock_lay_out(engine, plan->modelled, host);
}

ashlar_status graph_start(struct graph *graph)
{
    const struct graph_plan *plan = &graph->plan;
    struct engine *engine = &graph->engine;
    engine->gpu_count = __builtin_popcountll(plan->gpus);
    engine->job.threads = plan->threads;
    engine->job.scratch_bytes = plan->host_scratch + plan->kernels->scratch_bytes;
    engine->host = (struct executor){.ops = plan->kernels, .inner_block = plan->inner_block};

    if (!stack_reserve())
        return ASHLAR_ERROR_OUT_OF_MEMORY;
    struct carver host = {0};
    lay_out_host(graph, &host);
    if (graph->lent ? !memory_reserve(graph->lent, host.used)
                    : !resources_take_workspace(graph->resources, host.used, &graph->workspace))
        return ASHLAR_ERROR_OUT_OF_MEMORY;
    lay_out_host(graph,
                 &(struct carver){.base = (graph->lent ? graph->lent : &graph->workspace)->data});

    if (!plan->gpus || sites_open(graph)) {
        if (engine_start(engine))
            return ASHLAR_SUCCESS;
        sites_close(graph);
    }
    resources_return_workspace(graph->resources, &graph->workspace);
    return ASHLAR_ERROR_DEVICE;
}

void graph_finish(struct graph *graph)
{
    engine_stop(&graph->engine);
    sites_close(graph);
    resources_return_workspace(graph->resources, &graph->workspace);
}
