#include "runtime/device/site.h"

#include "runtime/device/direct_copies.h"
#include "runtime/device/gpu_threads.h"
#include "runtime/device/transfers.h"
#include "runtime/timing/virtual_clock.h"

static _Thread_local int holdings;

void sites_count_holding(int change)
{
    holdings += change;
}

void sites_lay_out_host(struct graph *graph, struct carver *host)
{
    struct engine *engine = &graph->engine;
    int gpus = engine->gpu_count;
    if (gpus == 0)
        return;
    engine->gpus = carve(host, gpus * (int64_t)sizeof(struct gpu_threads));
    engine->timeline.gpus = carve(host, gpus * (int64_t)sizeof(struct gpu_activity));
    graph->sites = carve(host, gpus * (int64_t)sizeof(struct site));
    for (int place = 0; host->base && place < gpus; place++)
        graph->sites[place] = (struct site){0};
    distribution_lay_out(&graph->planned, gpus, host);
    distribution_lay_out(&graph->owners, gpus, host);
    encodings_lay_out_host(graph, host);
    strips_lay_out_host(graph, host);
    transfers_lay_out_host(graph, host);
}

/* Each stream gets this share of what it wishes for beyond its needs. */
static void lay_out_scratch(struct graph *graph, int place, double share, struct carver *arena)
{
    for (int role = 0; role < STREAM_ROLES; role++) {
        int64_t bytes =
            role >= STREAM_UPDATE ? graph->plan.gpu_scratch : direct_scratch(graph, role);
        int64_t more = (int64_t)(share * (double)graph->plan.gpu_wishes[role]);
        bytes += more - more % SCRATCH_ALIGNMENT;
        graph->engine.gpus[place].scratch[role] = (struct memory){carve(arena, bytes), bytes};
    }
}

/* The parts of an arena. The extras are the streams' wishes and the encodings. */
struct budget {
    int64_t scratch, wishes;
    struct arena_sizes strips, encodings;
};

static struct budget budget_of(struct graph *graph, int place)
{
    struct carver least = {0}, ample = {0};
    lay_out_scratch(graph, place, 0, &least);
    lay_out_scratch(graph, place, 1, &ample);
    struct budget budget = {least.used, ample.used - least.used,
                            .strips = strips_sizes(graph, place)};
    int64_t depth = graph->plan.integer_depth;
    if (graph->scales)
        budget.encodings = (struct arena_sizes){
            .ample = encodings_bytes(graph, graph->scales->home.rows),
            .worthwhile = encodings_bytes(graph, max64(depth, 2 * graph->plan.tiling.tile)),
            .least = encodings_bytes(graph, depth)};
    return budget;
}

/* A GPU that will update in integers whatever its memory is better off with a narrower tile, where
 * one may follow, than with no ring. */
static struct gpu_needs needs_of(struct graph *graph, int place)
{
    const struct graph_plan *plan = &graph->plan;
    struct carver pinned = {0};
    transfers_lay_out_pinned(graph, place, &pinned);
    struct budget b = budget_of(graph, place);
    bool asks_for_ring = plan->worthwhile_strips >= ROOMY_STRIPS && plan->integer_depth == 0;
    return (struct gpu_needs){
        .arena = {b.scratch + b.strips.ample + b.wishes + b.encodings.ample,
                  b.scratch + b.strips.worthwhile + (asks_for_ring ? b.encodings.worthwhile : 0),
                  b.scratch + b.strips.least},
        .pinned_bytes = pinned.used,
        .precision = plan->precision,
        .solver_rows = plan->solver_rows,
        .solver_cols = plan->solver_cols,
        .cap = plan->gpu_memory};
}

/* In core, the extras have what the strips leave. Out of core, every strip saves traffic, so they
 * have a small part of what is beyond the worthwhile strips. `ring` comes first either way. */
static int64_t room_for_extras(const struct budget *b, int64_t room, int64_t ring)
{
    int64_t spare = room - b->strips.ample;
    if (spare < ring)
        spare = (room - b->strips.worthwhile) / (ring ? 4 : 32);
    return min64(max64(spare, ring), b->wishes + (ring ? b->encodings.ample : 0));
}

/* The ring takes up to half of what the strips can give up, and then shares with the wishes. */
static void furnish(struct graph *graph, int place, struct memory arena, struct memory pinned)
{
    struct budget b = budget_of(graph, place);
    int64_t room = arena.bytes - b.scratch;
    bool integers = graph->scales && b.encodings.least <= max64(room - b.strips.worthwhile, 0);
    int64_t ring =
        max64(b.encodings.least, min64(b.encodings.worthwhile, (room - b.strips.least) / 2));
    if (!integers || ring < encodings_bytes(graph, 1))
        ring = 0;
    int64_t extras = room_for_extras(&b, room, ring);
    double share = (double)(extras - ring) /
                   (double)max64(b.wishes + (ring ? b.encodings.ample - ring : 0), 1);
    struct carver carver = {.base = arena.data};
    lay_out_scratch(graph, place, share, &carver);
    int64_t bytes = ring ? b.scratch + extras - carver.used : 0;
    bytes -= bytes % SCRATCH_ALIGNMENT;
    if (integers)
        encodings_place(graph, place, (struct memory){carve(&carver, bytes), bytes});
    strips_place(graph, place, arena.data + carver.used, arena.bytes - carver.used);
    transfers_lay_out_pinned(graph, place, &(struct carver){.base = pinned.data});
}

enum gpu_answer site_take(struct resources *resources, int device, const struct gpu_needs *needs,
                          unsigned methods, unsigned *lacking, struct faults *faults,
                          struct gpu **taken)
{
    const struct device_driver *driver = plugin_get()->driver;
    if (!gpu_might_serve(device, needs))
        return GPU_TOO_SMALL;
    const struct proof *proof = plugin_proof(device);
    if (proof && !proof->sound) {
        faults_add(faults, device, proof->cause);
        return GPU_FAULTY;
    }
    if (proof && methods & ~proof->methods) {
        *lacking |= methods & ~proof->methods;
        return GPU_TOO_SMALL;
    }
    enum gpu_answer answer =
        proof ? gpu_pool_take(&resources->gpus, device, needs, holdings == 1, taken)
              : gpu_failure(driver);
    if (answer == GPU_FAULTY)
        faults_add(faults, device, driver->why());
    return answer;
}

static enum gpu_answer open_site(struct graph *graph, int place, int device)
{
    struct gpu **gpu = &graph->engine.gpus[place].gpu;
    *gpu = NULL;
    graph->engine.gpus[place].methods = graph->plan.methods;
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
    enum gpu_answer answer = site_take(graph->resources, device, &needs, graph->plan.methods,
                                       &graph->lacking, &graph->engine.outcome.faults, gpu);
    if (*gpu)
        furnish(graph, place, (*gpu)->arena, (*gpu)->pinned);
    return answer;
}

static void find_peers(struct graph *graph)
{
    const struct gpu_threads *gpus = graph->engine.gpus;
    for (int place = 0; place < graph->engine.gpu_count; place++)
        for (int other = 0; other < graph->engine.gpu_count; other++)
            if (other != place &&
                plugin_get()->driver->reach_peer(gpus[place].gpu->device, gpus[other].gpu->device))
                graph->sites[place].peers |= UINT64_C(1) << other;
}

bool sites_open(struct graph *graph)
{
    struct faults *faults = &graph->engine.outcome.faults;
    holdings++;
    graph->sound = (UINT64_C(1) << graph->engine.gpu_count) - 1;
    distribution_deal(&graph->planned, graph->sound, graph->plan.gpu_rates);
    distribution_deal(&graph->owners, graph->sound, graph->plan.gpu_rates);
    int place = 0;
    for (uint64_t left = graph->plan.gpus; left; left &= left - 1) {
        int device = __builtin_ctzll(left);
        if (open_site(graph, place++, device) == GPU_TOO_SMALL)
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
    holdings -= graph->engine.gpu_count > 0;
    for (int place = 0; place < graph->engine.gpu_count; place++)
        if (graph->engine.gpus[place].gpu)
            gpu_pool_return(&graph->resources->gpus, graph->engine.gpus[place].gpu);
}
