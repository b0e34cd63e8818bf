#include "runtime/site.h"

#include "runtime/direct_copies.h"
#include "runtime/gpu_threads.h"
#include "runtime/transfers.h"
#include "runtime/virtual_clock.h"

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
    int64_t scratch;
    struct arena_sizes strips;
    int64_t least_encodings, fair_encodings, ample_extras;
    bool insists; /* on the encodings */
};

static struct budget budget_of(struct graph *graph, int place)
{
    struct carver least = {0}, ample = {0};
    lay_out_scratch(graph, place, 0, &least);
    lay_out_scratch(graph, place, 1, &ample);
    struct budget budget = {.scratch = least.used,
                            .strips = strips_sizes(graph, place),
                            .ample_extras = ample.used - least.used,
                            .insists = graph->plan.integer_depth == RESIDUE_UNIT};
    if (graph->scales) {
        budget.least_encodings = encodings_bytes(graph, graph->plan.integer_depth);
        budget.fair_encodings =
            max64(encodings_bytes(graph, 2 * graph->plan.tiling.tile), budget.least_encodings);
        budget.ample_extras += encodings_ample_bytes(graph);
    }
    return budget;
}

/* Where a narrower tile may follow, it is better than passing columns through in slices. */
static struct gpu_needs needs_of(struct graph *graph, int place)
{
    const struct graph_plan *plan = &graph->plan;
    struct carver pinned = {0};
    transfers_lay_out_pinned(graph, place, &pinned);
    struct budget b = budget_of(graph, place);
    int64_t least = b.insists ? b.least_encodings : 0;
    bool chooses =
        plan->worthwhile_strips >= ROOMY_STRIPS && plan->integer_depth <= plan->tiling.tile;
    return (struct gpu_needs){
        .arena = {b.scratch + b.strips.ample + b.ample_extras,
                  b.scratch + b.strips.worthwhile + (chooses ? b.fair_encodings : least),
                  b.scratch + b.strips.least + least},
        .pinned_bytes = pinned.used,
        .precision = graph->plan.precision,
        .solver_rows = graph->plan.solver_rows,
        .solver_cols = graph->plan.solver_cols,
        .cap = graph->plan.gpu_memory};
}

/* What the encodings get before any wish is granted: up to half of what the strips can give up. */
static int64_t room_for_encodings(const struct budget *b, int64_t room)
{
    if (!b->insists && b->least_encodings > room - b->strips.worthwhile)
        return 0;
    return max64(b->least_encodings, min64(b->fair_encodings, (room - b->strips.least) / 2));
}

/* In core, the extras have what the strips leave. Out of core, every strip saves traffic, so they
 * have a small part of what is beyond the worthwhile strips. */
static int64_t room_for_extras(const struct budget *b, int64_t room, int64_t encodings)
{
    if (b->least_encodings && !encodings)
        return 0;
    int64_t spare = room - b->strips.ample;
    if (spare < encodings)
        spare = (room - b->strips.worthwhile) / (encodings ? 4 : 32);
    return min64(max64(spare, encodings), b->ample_extras);
}

static void furnish(struct graph *graph, int place, struct memory arena, struct memory pinned)
{
    struct budget b = budget_of(graph, place);
    int64_t encodings = room_for_encodings(&b, arena.bytes - b.scratch);
    int64_t extras = room_for_extras(&b, arena.bytes - b.scratch, encodings);
    double share = (double)(extras - encodings) / (double)max64(b.ample_extras - encodings, 1);
    struct carver carver = {.base = arena.data};
    lay_out_scratch(graph, place, share, &carver);
    int64_t bytes = encodings ? b.scratch + extras - carver.used : 0;
    bytes -= bytes % SCRATCH_ALIGNMENT;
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
