#include "runtime/site.h"

#include "runtime/direct_copies.h"
#include "runtime/gpu_threads.h"
#include "runtime/transfers.h"
#include "runtime/virtual_clock.h"

/* This thread's. A call from a progress callback must not wait for the one that is calling it. */
static _Thread_local int open_graphs;

void sites_lay_out_host(struct graph *graph, struct carver *host)
{
    struct engine *engine = &graph->engine;
    int gpus = engine->gpu_count;
    if (gpus == 0)
        return;
    engine->gpus = carve(host, gpus * (int64_t)sizeof(struct gpu_threads));
    engine->timeline.gpus = carve(host, gpus * (int64_t)sizeof(struct gpu_activity));
    graph->sites = carve(host, gpus * (int64_t)sizeof(struct site));
    distribution_lay_out(&graph->planned, gpus, host);
    distribution_lay_out(&graph->owners, gpus, host);
    strips_lay_out_host(graph, host);
    transfers_lay_out_host(graph, host);
}

static void lay_out_scratch(struct graph *graph, int place, struct carver *arena)
{
    for (int role = 0; role < STREAM_ROLES; role++)
        graph->engine.gpus[place].scratch[role] = carve(
            arena, role >= STREAM_UPDATE ? graph->plan.gpu_scratch : direct_scratch(graph, role));
}

static struct gpu_needs needs_of(struct graph *graph, int place)
{
    struct carver scratch = {0}, pinned = {0};
    lay_out_scratch(graph, place, &scratch);
    transfers_lay_out_pinned(graph, place, &pinned);
    struct arena_sizes strips = strips_sizes(graph, place);
    return (struct gpu_needs){.arena = {scratch.used + strips.ample,
                                        scratch.used + strips.worthwhile,
                                        scratch.used + strips.least},
                              .pinned_bytes = pinned.used,
                              .precision = graph->plan.precision,
                              .solver_rows = graph->plan.solver_rows,
                              .solver_cols = graph->plan.solver_cols,
                              .cap = graph->plan.gpu_memory};
}

static void furnish(struct graph *graph, int place, struct memory arena, struct memory pinned)
{
    struct carver carver = {.base = arena.data};
    lay_out_scratch(graph, place, &carver);
    strips_place(graph, place, arena.data + carver.used, arena.bytes - carver.used);
    transfers_lay_out_pinned(graph, place, &(struct carver){.base = pinned.data});
}

static enum gpu_answer open_site(struct graph *graph, int place, int device)
{
    struct gpu **gpu = &graph->engine.gpus[place].gpu;
    *gpu = NULL;
    graph->sites[place] = (struct site){0};
    graph->engine.timeline.gpus[place] = (struct gpu_activity){.device = device};
    struct gpu_needs needs = needs_of(graph, place);
    if (graph->plan.modelled) {
        int64_t room = min64(needs.cap, (int64_t)gpu_rates(graph->plan.modelled, device)->memory);
        if (room < needs.arena.worthwhile)
            return GPU_TOO_SMALL;
        furnish(graph, place, (struct memory){virtual_region(2 * place + 1), room},
                (struct memory){virtual_region(2 * place + 2), needs.pinned_bytes});
        return GPU_READY;
    }
    enum gpu_answer answer =
        gpu_pool_take(&graph->resources->gpus, device, &needs, open_graphs == 1, gpu);
    if (*gpu)
        furnish(graph, place, (*gpu)->arena, (*gpu)->pinned);
    return answer;
}

static void find_peers(struct graph *graph)
{
    const struct gpu_threads *gpus = graph->engine.gpus;
    for (int place = 0; place < graph->engine.gpu_count; place++)
        for (int other = 0; other < graph->engine.gpu_count; other++)
            if (other != place && gpu_reach(gpus[place].gpu, gpus[other].gpu->device))
                graph->sites[place].peers |= UINT64_C(1) << other;
}

bool sites_open(struct graph *graph)
{
    struct faults *faults = &graph->engine.outcome.faults;
    open_graphs++;
    graph->sound = (UINT64_C(1) << graph->engine.gpu_count) - 1;
    distribution_deal(&graph->planned, graph->sound, graph->plan.gpu_rates);
    distribution_deal(&graph->owners, graph->sound, graph->plan.gpu_rates);
    int place = 0;
    for (uint64_t left = graph->plan.gpus; left; left &= left - 1) {
        int device = __builtin_ctzll(left);
        enum gpu_answer answer = open_site(graph, place++, device);
        if (answer == GPU_FAULTY)
            faults_add(faults, device, plugin_get()->driver->why());
        else if (answer != GPU_READY)
            graph->too_small |= UINT64_C(1) << device;
    }
    if (graph->too_small || faults->gpus) {
        sites_close(graph);
        return false;
    }
    if (!graph->plan.modelled)
        find_peers(graph);
    return true;
}

void sites_close(struct graph *graph)
{
    open_graphs -= graph->engine.gpu_count > 0;
    for (int place = 0; place < graph->engine.gpu_count; place++)
        if (graph->engine.gpus[place].gpu)
            gpu_pool_return(&graph->resources->gpus, graph->engine.gpus[place].gpu);
}
