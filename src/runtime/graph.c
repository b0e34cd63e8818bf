/* A graph's life: what it reserves at the start and gives back at the end. */
#include "runtime/graph.h"

#include "runtime/gpu_threads.h"
#include "runtime/replicas.h"
#include "runtime/virtual_clock.h"

void graph_init(struct graph *graph, struct resources *resources, const struct progress *progress)
{
    *graph = (struct graph){.resources = resources,
                            .engine = {.workers = &resources->workers, .progress = *progress}};
}

struct matrix *graph_add_matrix(struct graph *graph, struct view home, struct tiling tiling,
                                bool written)
{
    struct matrix *matrix = &graph->matrices[graph->matrix_count++];
    *matrix = (struct matrix){.home = home, .tiling = tiling, .written = written};
    return matrix;
}

struct matrix *graph_add_workspace(struct graph *graph, int64_t rows, int64_t cols,
                                   struct tiling tiling)
{
    enum precision precision = graph->plan.precision;
    graph->workspace_matrices |= 1U << graph->matrix_count;
    return graph_add_matrix(graph, view_of(precision, NULL, rows, cols, padded_ld(precision, rows)),
                            tiling, true);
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
    engine->pending = carve(host, PENDING_TASKS * (int64_t)sizeof(void *));
    engine->gpus = carve(host, engine->gpu_count * (int64_t)sizeof(struct gpu_threads));
    engine->timeline.gpus = carve(host, engine->gpu_count * (int64_t)sizeof(struct gpu_activity));
    replicas_lay_out_host(graph, host);
    if (plan->modelled)
        engine->clock = virtual_clock_lay_out(engine, plan->modelled, host);
}

static void lay_out_gpu(struct graph *graph, int place, struct carver *arena, struct carver *pinned)
{
    for (int role = 0; role < STREAM_ROLES; role++)
        graph->engine.gpus[place].scratch[role] =
            carve(arena, role >= STREAM_UPDATE ? graph->plan.gpu_scratch : 0);
    replicas_lay_out_gpu(graph, place, arena, pinned);
}

static bool take_gpu(struct graph *graph, int place, int device)
{
    struct carver arena = {0}, pinned = {0};
    lay_out_gpu(graph, place, &arena, &pinned);
    graph->engine.timeline.gpus[place] = (struct gpu_activity){.device = device};
    if (graph->plan.modelled) {
        lay_out_gpu(graph, place, &(struct carver){.base = virtual_region(2 * place + 1)},
                    &(struct carver){.base = virtual_region(2 * place + 2)});
        return arena.used <= min64(graph->plan.gpu_memory,
                                   (int64_t)gpu_rates(graph->plan.modelled, device)->memory);
    }
    struct gpu_needs needs = {.arena_bytes = arena.used,
                              .pinned_bytes = pinned.used,
                              .precision = graph->plan.precision,
                              .solver_rows = graph->plan.solver_rows,
                              .solver_cols = graph->plan.solver_cols,
                              .cap = graph->plan.gpu_memory};
    struct gpu *gpu = resources_take_gpu(graph->resources, device, &needs);
    if (!gpu)
        return false;
    graph->engine.gpus[place].gpu = gpu;
    lay_out_gpu(graph, place, &(struct carver){.base = gpu->arena.data},
                &(struct carver){.base = gpu->pinned.data});
    return true;
}

static void give_back(struct graph *graph, int gpus)
{
    for (int place = 0; place < gpus && !graph->plan.modelled; place++)
        resources_return_gpu(graph->resources, graph->engine.gpus[place].gpu);
    resources_return_workspace(graph->resources, &graph->workspace);
}

ashlar_status graph_start(struct graph *graph)
{
    const struct graph_plan *plan = &graph->plan;
    struct engine *engine = &graph->engine;
    engine->gpu_count = __builtin_popcountll(plan->gpus);
    engine->job.threads = plan->threads;
    engine->job.scratch_bytes = plan->host_scratch + plan->kernels->scratch_bytes;
    engine->host = (struct executor){.ops = plan->kernels, .inner_block = plan->inner_block};

    struct carver host = {0};
    lay_out_host(graph, &host);
    if (!resources_take_workspace(graph->resources, host.used, &graph->workspace))
        return ASHLAR_ERROR_OUT_OF_MEMORY;
    lay_out_host(graph, &(struct carver){.base = graph->workspace.data});

    int taken = 0;
    for (uint64_t left = plan->gpus; left && take_gpu(graph, taken, __builtin_ctzll(left));
         left &= left - 1)
        taken++;
    if (taken == engine->gpu_count && engine_start(engine))
        return ASHLAR_SUCCESS;
    give_back(graph, taken);
    return ASHLAR_ERROR_DEVICE;
}

bool graph_wait(struct graph *graph)
{
    for (int i = 0; i < graph->matrix_count; i++)
        graph_publish(graph, &graph->matrices[i], range(0, graph->matrices[i].home.cols));
    engine_wait(&graph->engine);
    return graph->engine.outcome.status == ASHLAR_SUCCESS;
}

void graph_finish(struct graph *graph)
{
    graph_wait(graph);
    engine_stop(&graph->engine);
    give_back(graph, graph->engine.gpu_count);
}
