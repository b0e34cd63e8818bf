#include "plan/plan.h"

#include "plan/devices.h"
#include "plan/tuned.h"

/* For work that one core does sooner, waking other threads costs more than they save. */
#define SMALL_SECONDS 133e-6

/* Enough for every thread to find work, and few enough to stay in the cache. */
enum { TASKS_PER_THREAD = 128 };

enum { ALWAYS_USEFUL_THREADS = 16 };

/* A large machine gives a problem only the threads that it can keep busy for half as long, which
 * spares a short program from starting the rest and from finding their cores. A profile's choices
 * were measured with all of them. */
static int threads_for(const struct settings *settings, double core_seconds)
{
    if (settings->experiment.table || profile_table(settings->profile, 0))
        return options_threads(&settings->options);
    double useful = fmax(ALWAYS_USEFUL_THREADS, 2 * core_seconds / SMALL_SECONDS);
    return options_threads_up_to(&settings->options, (int)fmin(useful, MOST_CPUS));
}

static struct draft first_draft(const struct settings *settings, const struct problem *problem)
{
    double flops = problem_cost(problem) * (is_complex(problem->a.precision) ? 8 : 2);
    double core_rate = kernel_sets[options_kernels(&settings->options)].core_rate;
    bool is_small = flops < SMALL_SECONDS * core_rate;
    return (struct draft){settings,
                          problem,
                          flops,
                          is_small,
                          is_small ? 0 : threads_for(settings, flops / core_rate),
                          settings->options,
                          .host_share = -1};
}

/* With the tile set by the user, the bits must not depend on the thread count. */
static struct tiling host_tiling(struct draft *draft, struct graph_plan *plan)
{
    const int64_t *value = draft->options.value;
    if (is_left_to_us(draft, ASHLAR_OPTION_TILE) || draft->settings->experiment.tile_is_advice)
        plan->threads_to_fill = plan->threads;
    struct tiling rule = draft->problem->algorithm->tiles->host_alone(draft->problem, plan);
    suggest(draft, ASHLAR_OPTION_TILE, rule.tile);
    suggest(draft, ASHLAR_OPTION_NARROW_WIDTH, rule.narrow_width);
    int64_t tile = value[ASHLAR_OPTION_TILE];
    return (struct tiling){tile, tile, min64(value[ASHLAR_OPTION_NARROW_WIDTH], tile)};
}

/* B_h = B host / (host + GPUs). Its tiles are equal, and few, since each may be a thin update on
 * the GPUs. */
static struct tiling hybrid_tiling(struct draft *draft, const struct graph_plan *plan)
{
    const int64_t *value = draft->options.value;
    int64_t rule = draft->problem->algorithm->tiles->with_gpus(draft->problem, draft->hardware);
    suggest(draft, ASHLAR_OPTION_TILE, max64(rule, 2 * value[ASHLAR_OPTION_HOST_WIDTH]));
    int64_t tile = value[ASHLAR_OPTION_TILE];
    double share = draft->host_share >= 0 ? draft->host_share : rough_host_share(draft, plan);
    suggest(draft, ASHLAR_OPTION_HOST_WIDTH,
            min64(llround(share * (double)tile / 8) * 8, tile - 1));
    int64_t host_width = value[ASHLAR_OPTION_HOST_WIDTH];
    int64_t count = max64(1, ceil_div(host_width, 192));
    suggest(draft, ASHLAR_OPTION_NARROW_WIDTH, round_up(ceil_div(host_width, count), 24));
    return (struct tiling){tile, host_width,
                           clamp(value[ASHLAR_OPTION_NARROW_WIDTH], 1, max64(host_width, 1))};
}

/* Tall tasks run a little faster, but one lies on the critical path of each step. With many threads
 * they are kept low enough for that path to be about half of a thread's share of the work, as long
 * as the master can submit them in time. On 16 cores a task costs 3 microseconds of the lock, so it
 * has at least the work of a tile of 96. */
static int64_t rows_of_task(struct view a, const struct graph_plan *plan)
{
    int64_t tile = plan->tiling.tile, high = a.rows / tile, tiles = min64(high / 4, 1536 / tile);
    int64_t least = max64(high / 24, (int64_t)96 * 96 * 96 / (tile * tile * tile));
    if (plan->threads_to_fill >= MANY_THREADS)
        tiles = min64(tiles, max64(high * high / 18 / plan->threads_to_fill, least));
    return tile * max64(tiles, 1);
}

static void finish(struct draft *draft, struct tiling tiling, struct graph_plan *plan)
{
    suggest(draft, ASHLAR_OPTION_INNER_BLOCK, 8);
    plan->inner_block = draft->options.value[ASHLAR_OPTION_INNER_BLOCK];
    plan->kernel_set = options_kernels(&draft->options);
    plan->kernels = kernel_sets[plan->kernel_set].primitives[plan->precision];
    plan->tiling = tiling;
    plan->task_rows = rows_of_task(draft->problem->a, plan);
}

/* Messages need the full window too, so that the next panel's are posted early. */
static int window_for(const struct draft *draft, const struct limits *limits)
{
    if (draft->settings->experiment.one_at_a_time)
        return 1;
    if (draft->gpus || limits->is_part)
        return FULL_WINDOW;
    return (int)min64(FULL_WINDOW, (int64_t)TASKS_PER_THREAD * draft->threads);
}

/* A choice is made by the first of these to speak: the limits, the options, the profile, and the
 * algorithm's rules. */
ashlar_status plan_make(const struct settings *settings, const struct problem *problem,
                        const struct limits *limits, struct graph_plan *plan)
{
    struct draft draft = first_draft(settings, problem);
    ashlar_status status = choose_gpus(&draft, limits);
    *plan = (struct graph_plan){.precision = problem->a.precision,
                                .threads = 1,
                                .threads_to_fill = 1,
                                .kernel_set = options_kernels(&draft.options),
                                .modelled = modelled(&draft),
                                .gpus = draft.gpus};
    if (status)
        return status;

    /* The short way reads neither the profile nor the machine, and needs no scheduler. */
    if (draft.is_small && !draft.gpus && is_left_to_us(&draft, ASHLAR_OPTION_TILE)) {
        finish(&draft, host_tiling(&draft, plan), plan);
        return ASHLAR_SUCCESS;
    }

    if (draft.is_small)
        draft.threads = options_threads(&settings->options);
    plan->threads = computing_threads(draft.threads, draft.gpus);
    plan->window = window_for(&draft, limits);
    if (limits->resident)
        draft.options.value[ASHLAR_OPTION_HOST_WIDTH] = 0;
    if (limits->tile)
        draft.options.value[ASHLAR_OPTION_TILE] = limits->tile;
    if (draft.gpus)
        choose_methods(&draft, limits, plan);
    follow_profile(&draft);
    struct tiling tiling = limits->agreed.tile ? limits->agreed
                           : draft.gpus        ? hybrid_tiling(&draft, plan)
                                               : host_tiling(&draft, plan);
    finish(&draft, tiling, plan);
    if (draft.gpus)
        plan_devices(&draft, limits, plan);
    return ASHLAR_SUCCESS;
}
