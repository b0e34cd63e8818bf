#include "runtime/device/site.h"

#include "runtime/device/direct_copies.h"
#include "runtime/device/transfers.h"
#include "runtime/timing/virtual_clock.h"

static _Thread_local int holdings;

void sites_count_holding(int change)
{
    holdings += change;
}

void fleet_lay_out(struct fleet *fleet, struct carver *host)
{
    int gpus = fleet->count = count_gpus(fleet->plan->gpus);
    if (gpus == 0)
        return;
    fleet->timeline->gpus = carve(host, gpus * (int64_t)sizeof(struct gpu_activity));
    fleet->sites = carve(host, gpus * (int64_t)sizeof(struct site));
    for (int place = 0; host->base && place < gpus; place++)
        fleet->sites[place] = (struct site){0};
    distribution_lay_out(&fleet->planned, gpus, host);
    distribution_lay_out(&fleet->owners, gpus, host);
    encodings_lay_out_host(fleet, host);
    strips_lay_out_host(fleet, host);
    transfers_lay_out_host(fleet, host);
}

/* Each stream gets this share of what it wishes for beyond its needs. */
static void lay_out_scratch(struct fleet *fleet, int place, double share, struct carver *arena)
{
    for (int role = 0; role < STREAM_ROLES; role++) {
        int64_t bytes =
            role >= STREAM_UPDATE ? fleet->plan->gpu_scratch : direct_scratch(fleet, role);
        int64_t more = (int64_t)(share * (double)fleet->plan->gpu_wishes[role]);
        bytes += more - more % SCRATCH_ALIGNMENT;
        fleet->sites[place].threads.scratch[role] = (struct memory){carve(arena, bytes), bytes};
    }
}

/* The parts of an arena. The extras are the streams' wishes and the encodings. */
struct budget {
    int64_t scratch, wishes;
    struct arena_sizes strips, encodings;
};

static struct budget budget_of(struct fleet *fleet, int place)
{
    struct carver least = {0}, ample = {0};
    lay_out_scratch(fleet, place, 0, &least);
    lay_out_scratch(fleet, place, 1, &ample);
    struct budget budget = {least.used, ample.used - least.used,
                            .strips = strips_sizes(fleet, place)};
    int64_t depth = fleet->plan->integer_depth;
    if (fleet->scales)
        budget.encodings = (struct arena_sizes){
            .ample = encodings_bytes(fleet, fleet->scales->home.rows),
            .worthwhile = encodings_bytes(fleet, max64(depth, 2 * fleet->plan->tiling.tile)),
            .least = encodings_bytes(fleet, depth)};
    return budget;
}

/* A GPU that will update in integers whatever its memory is better off with a narrower tile, where
 * one may follow, than with no ring. */
static struct gpu_needs needs_of(struct fleet *fleet, int place)
{
    const struct graph_plan *plan = fleet->plan;
    struct carver pinned = {0};
    transfers_lay_out_pinned(fleet, place, &pinned);
    struct budget b = budget_of(fleet, place);
    bool asks_for_ring = plan->worthwhile_strips >= ROOMY_STRIPS && plan->integer_depth == 0;
    return (struct gpu_needs){
        .arena = {b.scratch + b.strips.ample + b.wishes + b.encodings.ample,
                  b.scratch + b.strips.worthwhile + (asks_for_ring ? b.encodings.worthwhile : 0),
                  b.scratch + b.strips.least},
        .pinned_bytes = pinned.used,
        .precision = plan->precision,
        .solver_rows = plan->solver_rows,
        .solver_cols = plan->solver_cols,
        .solver_pivots = plan->solver_pivots,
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
static void furnish(struct fleet *fleet, int place, struct memory arena, struct memory pinned)
{
    struct budget b = budget_of(fleet, place);
    int64_t room = arena.bytes - b.scratch;
    bool integers = fleet->scales && b.encodings.least <= max64(room - b.strips.worthwhile, 0);
    int64_t ring =
        max64(b.encodings.least, min64(b.encodings.worthwhile, (room - b.strips.least) / 2));
    if (!integers || ring < encodings_bytes(fleet, 1))
        ring = 0;
    int64_t extras = room_for_extras(&b, room, ring);
    double share = (double)(extras - ring) /
                   (double)max64(b.wishes + (ring ? b.encodings.ample - ring : 0), 1);
    struct carver carver = {.base = arena.data};
    lay_out_scratch(fleet, place, share, &carver);
    int64_t bytes = ring ? b.scratch + extras - carver.used : 0;
    bytes -= bytes % SCRATCH_ALIGNMENT;
    if (integers)
        encodings_place(fleet, place, (struct memory){carve(&carver, bytes), bytes});
    strips_place(fleet, place, arena.data + carver.used, arena.bytes - carver.used);
    transfers_lay_out_pinned(fleet, place, &(struct carver){.base = pinned.data});
}

enum gpu_answer site_take(struct gpu_pool *pool, int device, const struct gpu_needs *needs,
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
        proof ? gpu_pool_take(pool, device, needs, holdings == 1, taken) : gpu_failure(driver);
    if (answer == GPU_FAULTY)
        faults_add(faults, device, driver->why());
    return answer;
}

static enum gpu_answer open_site(struct fleet *fleet, int place, int device)
{
    struct gpu **gpu = &fleet->sites[place].threads.gpu;
    fleet->sites[place].threads.methods = fleet->plan->methods;
    fleet->timeline->gpus[place] = (struct gpu_activity){.device = device};
    struct gpu_needs needs = needs_of(fleet, place);
    if (fleet->plan->modelled) {
        int64_t room = min64(needs.cap, (int64_t)gpu_rates(fleet->plan->modelled, device)->memory);
        if (room < needs.arena.worthwhile)
            return GPU_TOO_SMALL;
        furnish(fleet, place, (struct memory){virtual_region(2 * place + 1), room},
                (struct memory){virtual_region(2 * place + 2), needs.pinned_bytes});
        return GPU_READY;
    }
    enum gpu_answer answer = site_take(fleet->pool, device, &needs, fleet->plan->methods,
                                       &fleet->lacking, &fleet->engine->outcome.faults, gpu);
    if (!*gpu)
        return answer;
    /* No plan depends on which kernel solves. */
    fleet->sites[place].threads.methods |= plugin_proof(device)->methods & FAST_PASSES;
    furnish(fleet, place, (*gpu)->arena, (*gpu)->pinned);
    return answer;
}

static void find_peers(struct fleet *fleet)
{
    const struct site *sites = fleet->sites;
    for (int place = 0; place < fleet->count; place++)
        for (int other = 0; other < fleet->count; other++)
            if (other != place &&
                plugin_get()->driver->reach_peer(sites[place].threads.gpu->device,
                                                 sites[other].threads.gpu->device))
                fleet->sites[place].peers |= UINT64_C(1) << other;
}

bool fleet_open(struct fleet *fleet)
{
    struct faults *faults = &fleet->engine->outcome.faults;
    holdings++;
    fleet->sound = all_gpus(fleet->count);
    distribution_deal(&fleet->planned, fleet->sound, fleet->plan->gpu_rates);
    distribution_deal(&fleet->owners, fleet->sound, fleet->plan->gpu_rates);
    int place = 0;
    for (uint64_t left = fleet->plan->gpus; left; left &= left - 1) {
        int device = __builtin_ctzll(left);
        if (open_site(fleet, place++, device) == GPU_TOO_SMALL)
            fleet->too_small |= UINT64_C(1) << device;
    }
    if (fleet->too_small || faults->gpus) {
        fleet_close(fleet);
        return false;
    }
    encodings_forget(fleet);
    if (!fleet->plan->modelled)
        find_peers(fleet);
    return true;
}

static void wake_crew(struct crew *crew)
{
    struct fleet *fleet = (struct fleet *)crew;
    for (int place = 0; place < fleet->count; place++)
        gpu_threads_wake(&fleet->sites[place].threads);
}

static void join_crew(struct crew *crew)
{
    struct fleet *fleet = (struct fleet *)crew;
    for (int place = 0; place < fleet->count; place++)
        gpu_threads_join(&fleet->sites[place].threads);
}

bool fleet_start(struct fleet *fleet)
{
    if (fleet->count == 0 || fleet->plan->modelled)
        return true;
    for (int place = 0; place < fleet->count; place++)
        gpu_threads_init(&fleet->sites[place].threads, fleet->engine, fleet->timeline, place);
    fleet->crew = (struct crew){wake_crew, join_crew};
    fleet->engine->crew = &fleet->crew;
    for (int place = 0; place < fleet->count; place++)
        if (!gpu_threads_start(&fleet->sites[place].threads))
            return false;
    return true;
}

void fleet_close(struct fleet *fleet)
{
    holdings -= fleet->count > 0;
    for (int place = 0; place < fleet->count; place++)
        if (fleet->sites[place].threads.gpu)
            gpu_pool_return(fleet->pool, fleet->sites[place].threads.gpu);
}
