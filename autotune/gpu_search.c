#include "autotune/gpu_search.h"

#include <stdlib.h>

#include "autotune/probe.h"
#include "tools/common/failure.h"

enum {
    C0 = 10,    /* top-level columns for each GPU in a trial */
    RUNS = 150, /* about what a search takes */
    WIDTH_UNIT = 8,
    LEAST_INTEGER_ORDER = 1024,
};

/* A problem that the host solves sooner than this is not worth the start of CUDA. */
#define LEAST_HOST_SECONDS 0.005

struct search {
    struct rig *rig;
    struct routine routine;
    int64_t n;
    double core_rate, gpus_rate, least_memory;
    int64_t products; /* of the splits that it tries */
    struct race race;
};

static struct setting split(const struct search *s, int64_t tile, int64_t host_width)
{
    struct setting setting = plain_setting(s->rig, s->rig->gpus);
    OPTION(setting, GPU_PRODUCTS) = s->products;
    OPTION(setting, TILE) = tile;
    OPTION(setting, HOST_WIDTH) = max64(0, min64(host_width, tile - WIDTH_UNIT));
    return setting;
}

static int64_t width_for(double share, int64_t tile)
{
    return WIDTH_UNIT * llround(share * (double)tile / WIDTH_UNIT);
}

/* B is the largest that any of the GPUs needs. */
static int64_t survey(struct search *s)
{
    const struct machine_rates *machine = &s->rig->table->rates;
    const enum work work = dominant_work(s->routine.kind);
    int64_t tile = gpu_tiles[0];
    s->core_rate = top_rate(curve_of(&machine->core, s->routine.precision, work));
    s->least_memory = INFINITY;
    for (int g = 0; g < machine->gpu_count; g++) {
        const struct curve *curve = curve_of(gpu_rates(machine, g), s->routine.precision, work);
        s->gpus_rate += top_rate(curve);
        s->least_memory = fmin(s->least_memory, gpu_rates(machine, g)->memory);
        tile = max64(tile, saturating_size(curve));
    }
    const int64_t cap = s->rig->environment.value[ASHLAR_OPTION_GPU_MEMORY];
    s->least_memory = fmin(s->least_memory, cap == ASHLAR_AUTO ? INFINITY : (double)cap);
    return tile;
}

/* A GPU holds its C0 columns and three guests, and leaves some memory free. */
static int64_t trial_order(const struct search *s, int64_t tile, double seconds)
{
    const int gpus = count_gpus(s->rig->gpus);
    const double elements = 0.6 * s->least_memory / (double)element_bytes(s->routine.precision);
    int64_t n = min64(C0 * tile * gpus, (int64_t)sqrt(elements * gpus));
    if (!s->rig->predicted) {
        n = min64(n, largest_order(s->routine.precision));
        n = min64(n, order_for(s->routine, seconds / RUNS * s->gpus_rate / 2));
    }
    return max64(n, 256);
}

/* Moves B_h by the ratio of the two sides' busy times, and returns the width at which they differed
 * least. */
static int64_t balance(struct search *s, int64_t tile, int64_t width)
{
    int64_t best = width;
    double least = INFINITY;
    for (int step = 0; step < 5 && width > 0; step++) {
        const struct trial trial = run_trial(s->rig, s->routine, s->n, split(s, tile, width));
        const double host =
            (trial.totals.host.kernels + trial.totals.host.copies) / (double)trial.threads;
        double gpus = 0;
        for (int device = 0; device < MAX_GPUS; device++)
            gpus += trial.totals.gpus[device].kernels / count_gpus(s->rig->gpus);
        if (gpus == 0 || fabs(host - gpus) >= least)
            break;
        least = fabs(host - gpus);
        best = width = trial.host_width;
        const double odds = (double)width / (double)(tile - width) * gpus / host;
        width = width_for(odds / (1 + odds), tile);
    }
    return best;
}

/* The share and its neighbours up to `reach` steps away, and no share. */
static void enter_widths(struct search *s, int64_t tile, double share, int reach)
{
    const int64_t middle = width_for(share, tile);
    const int64_t step = max64(WIDTH_UNIT, width_for(share / 32, tile));
    for (int k = 0; k <= reach; k++) {
        race_enter(&s->race, split(s, tile, middle - k * step));
        race_enter(&s->race, split(s, tile, middle + k * step));
    }
    race_enter(&s->race, split(s, tile, 0));
}

/* Races a setting against its tile's other widths, and against the tiles from `least` to `most`. */
static struct setting race_near(struct search *s, struct setting best, double share, int reach,
                                int64_t least, int64_t most, double deadline)
{
    race_begin(&s->race, s->rig, s->routine, s->n);
    race_enter(&s->race, best);
    enter_widths(s, OPTION(best, TILE), share, reach);
    for (const int64_t *tile = gpu_tiles; *tile && *tile <= most; tile++)
        if (*tile >= least && 4 * *tile * count_gpus(s->rig->gpus) <= s->n)
            enter_widths(s, *tile, share, reach);
    return race_run(&s->race, deadline)->setting;
}

/* Wall time has the last word: a look over all tiles, and then a climb from the best. */
static struct setting fastest_split(struct search *s, int64_t tile, int64_t width, double deadline)
{
    double share = (double)width / (double)tile;
    struct setting best = race_near(s, split(s, tile, width), share, 0, tile / 8, 2 * tile,
                                    (2 * rig_now(s->rig) + deadline) / 3);
    for (int climb = 0; climb < 4; climb++) {
        tile = OPTION(best, TILE);
        width = OPTION(best, HOST_WIDTH);
        share = width ? (double)width / (double)tile : share;
        best =
            race_near(s, best, share, 2, tile / 2, 2 * tile, (rig_now(s->rig) + 2 * deadline) / 3);
        if (OPTION(best, TILE) == tile && OPTION(best, HOST_WIDTH) == width)
            break;
    }
    return best;
}

/* Each form with its own best split, unless the defaults are as good. */
static struct setting best_with(struct search *s, int64_t products, int64_t tile, int64_t width,
                                double deadline)
{
    s->products = products;
    const double start = rig_now(s->rig);
    struct setting best = fastest_split(s, tile, width, start + 0.8 * (deadline - start));
    struct setting usual = plain_setting(s->rig, s->rig->gpus);
    OPTION(usual, GPU_PRODUCTS) = products;
    usual.untuned = true;
    return clear_gain(s->rig, s->routine, s->n, best, usual, deadline) > 0 ? best : usual;
}

static bool can_use_integers(struct search *s)
{
    bool can = has_integer_form(s->routine);
    for (int g = 0; g < s->rig->table->rates.gpu_count; g++)
        can &= gpu_rates(&s->rig->table->rates, g)->curves[PRECISION_D][WORK_INTEGER].count > 0;
    return can;
}

/* Integers gain as the products deepen, so a win holds for larger orders and a loss for smaller. */
static void race_smaller_orders(struct search *s, struct gpu_choice *choice, double deadline)
{
    struct setting integers = plain_setting(s->rig, s->rig->gpus), floats = integers;
    OPTION(integers, GPU_PRODUCTS) = ASHLAR_PRODUCTS_INTEGER;
    OPTION(floats, GPU_PRODUCTS) = ASHLAR_PRODUCTS_FLOAT;
    int64_t n = choice->integers_from = s->n;
    while ((n = llround((double)n / sqrt(2))) >= LEAST_INTEGER_ORDER &&
           clear_gain(s->rig, s->routine, n, integers, floats, (rig_now(s->rig) + deadline) / 2) >
               0)
        choice->integers_from = n;
    choice->floats_to = choice->integers_from - 1;
}

/* The host needs no trial where even its kernels' top rate would lose. */
static bool beats_host(struct search *s, int64_t n, double deadline)
{
    const struct setting hybrid = plain_setting(s->rig, s->rig->gpus);
    const struct trial trial = run_trial(s->rig, s->routine, n, hybrid);
    const double host_bound = routine_flops(s->routine, n) / (s->core_rate * s->rig->cores);
    return trial.gpus &&
           (1.1 * trial.totals.wall < host_bound ||
            clear_gain(s->rig, s->routine, n, hybrid, plain_setting(s->rig, 0), deadline) > 0);
}

/* GPUs that lose only a small trial are given the size at which the untuned rule starts them: they
 * may well win there. */
static int64_t paying_size(struct search *s, double deadline)
{
    int64_t from = ASHLAR_AUTO;
    const int64_t least = order_for(s->routine, LEAST_HOST_SECONDS * s->core_rate * s->rig->cores);
    for (int64_t n = s->n; n >= min64(least, s->n); n = llround((double)n / sqrt(2))) {
        if (!beats_host(s, n, (rig_now(s->rig) + deadline) / 2))
            break;
        from = n;
    }
    if (from == ASHLAR_AUTO && s->gpus_rate > s->core_rate * s->rig->cores)
        from = max64(2 * s->n, order_for(s->routine, 0.25 * s->core_rate * s->rig->cores));
    return from;
}

struct gpu_findings search_gpus(struct rig *rig, struct routine routine, int64_t n, double seconds)
{
    const double start = rig_now(rig);
    struct gpu_choice *choice = &rig->table->choices[routine.kind][routine.precision].gpus;
    *choice = (struct gpu_choice){0};
    struct search *s = allocate(1, sizeof *s);
    s->rig = rig;
    s->routine = routine;
    s->products = ASHLAR_PRODUCTS_FLOAT;
    struct gpu_findings found = {.saturating_tile = survey(s)};
    s->n = n ? n : trial_order(s, found.saturating_tile, seconds);

    const int gpus = count_gpus(rig->gpus);
    const int64_t tile = min64(found.saturating_tile, max64(32, s->n / 4 / gpus / 32 * 32));
    const double host_rate = s->core_rate * fmax(1, rig->cores - gpus);
    found.estimated_width = width_for(host_rate / (host_rate + s->gpus_rate), tile);
    found.balanced_width = balance(s, tile, found.estimated_width);

    const bool races = can_use_integers(s);
    struct setting best = best_with(s, ASHLAR_PRODUCTS_FLOAT, tile, found.balanced_width,
                                    start + (races ? 0.35 : 0.8) * seconds);
    if (races) {
        const struct setting rival =
            best_with(s, ASHLAR_PRODUCTS_INTEGER, tile, 0, start + 0.65 * seconds);
        if (clear_gain(rig, routine, s->n, rival, best, start + 0.72 * seconds) > 0)
            best = rival;
    }
    const struct trial trial = run_trial(rig, routine, s->n, best);
    if (!rig->predicted)
        workload_check(routine.kind, &rig->workload);
    if (trial.gpus) {
        *choice = (struct gpu_choice){s->n, trial.tile, trial.host_width, ASHLAR_AUTO,
                                      .floats_to = races ? s->n : 0};
        if (trial.integer_tasks)
            race_smaller_orders(s, choice, start + 0.85 * seconds);
        choice->from_size = paying_size(s, start + seconds);
    }
    free(s);
    return found;
}
