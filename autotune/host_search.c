#include "autotune/host_search.h"

#include <stdlib.h>

#include "tools/common/failure.h"
#include "tools/common/library.h"

/* The blas kernels cost every process the start of another library and its threads. */
#define LEAST_BLAS_GAIN 0.05

/* Each list ends with 0. Widths are whole slivers, or half ones, for every kernel set. */
struct candidates {
    int64_t widths[12], inner_blocks[5];
};

static const struct candidates *candidates_of(enum factorization_kind kind)
{
    static const struct candidates tiles = {{48, 96, 144, 192, 240, 288, 336, 384, 480, 576, 768},
                                            {ASHLAR_AUTO}};
    static const struct candidates panels = {{24, 48, 72, 96, 144, 192, 240}, {4, 8, 16, 32}};
    return factorizations[kind].has_inner_block ? &panels : &tiles;
}

static struct setting with_width(struct setting setting, enum factorization_kind kind,
                                 int64_t width)
{
    OPTION(setting, NARROW_WIDTH) = width;
    OPTION(setting, TILE) = factorizations[kind].has_inner_block ? ASHLAR_AUTO : width;
    setting.tile_is_advice = true;
    return setting;
}

static bool can_run(struct rig *rig, ashlar_kernels kernels)
{
    return !ashlar_set_option(rig->context, ASHLAR_OPTION_KERNELS, kernels) &&
           (kernels != ASHLAR_KERNELS_BLAS || !ashlar_blas_describe(NULL));
}

/* Widths nearest to `usual` first, and within a factor of `reach` of it. */
static void enter_widths(struct race *race, struct setting setting, int64_t usual, double reach)
{
    for (int quarters = 0; quarters < 4 * log2(reach) + 1; quarters++)
        for (const int64_t *width = candidates_of(race->routine.kind)->widths; *width; width++)
            if (fabs(log2((double)*width / (double)usual)) <= quarters / 4.0 &&
                2 * *width <= race->n)
                race_enter(race, with_width(setting, race->routine.kind, *width));
}

static void enter_variants(struct race *race, struct setting setting)
{
    race_enter(race, setting);
    for (const int64_t *inner = candidates_of(race->routine.kind)->inner_blocks; *inner; inner++) {
        struct setting variant = setting;
        OPTION(variant, INNER_BLOCK) = *inner;
        race_enter(race, variant);
    }
    require(ashlar_set_option(race->rig->context, ASHLAR_OPTION_KERNELS, ASHLAR_AUTO));
    const int64_t usual = option_value(race->rig->context, ASHLAR_OPTION_KERNELS);
    for (int kernels = 0; ashlar_kernels_name(kernels); kernels++) {
        OPTION(setting, KERNELS) = kernels;
        if (kernels != usual && can_run(race->rig, kernels))
            race_enter(race, setting);
    }
}

static struct host_choice choice_of(int64_t n, struct setting setting)
{
    return (struct host_choice){n, OPTION(setting, TILE), OPTION(setting, NARROW_WIDTH),
                                OPTION(setting, INNER_BLOCK), OPTION(setting, KERNELS)};
}

struct host_choice search_host(struct rig *rig, struct routine routine, int64_t n, double seconds,
                               double *gain)
{
    const double start = rig_now(rig);
    struct setting usual = plain_setting(rig, 0);
    usual.untuned = true;
    const int64_t usual_width = run_trial(rig, routine, n, usual).narrow_width;
    const struct setting holder = with_width(usual, routine.kind, usual_width);

    struct race *race = allocate(1, sizeof *race);
    race_begin(race, rig, routine, n);
    race_enter(race, holder);
    enter_widths(race, usual, usual_width, 3);
    struct setting best = race_run(race, start + 0.45 * seconds)->setting;
    race_begin(race, rig, routine, n);
    enter_variants(race, best);
    const struct entrant *winner = race_run(race, start + 0.65 * seconds);
    if (OPTION(winner->setting, KERNELS) != ASHLAR_KERNELS_BLAS ||
        winner->score < (1 - LEAST_BLAS_GAIN) * race->entrants[0].score)
        best = winner->setting;
    free(race);

    *gain = clear_gain(rig, routine, n, best, holder, start + seconds);
    if (*gain == 0)
        return choice_of(n, usual);
    run_trial(rig, routine, n, best);
    workload_check(routine.kind, &rig->workload);
    return choice_of(n, best);
}

struct sweep sweep_host(struct rig *rig, struct routine routine, int64_t n, int rounds)
{
    struct race *race = allocate(1, sizeof *race);
    struct setting setting = plain_setting(rig, 0);
    race_begin(race, rig, routine, n);
    for (int kernels = 0; ashlar_kernels_name(kernels); kernels++) {
        for (const int64_t *inner = candidates_of(routine.kind)->inner_blocks; *inner; inner++) {
            OPTION(setting, KERNELS) = kernels;
            OPTION(setting, INNER_BLOCK) = *inner;
            if (can_run(rig, kernels))
                enter_widths(race, setting, 96, 8);
        }
    }
    setting = race_sweep(race, rounds)->setting;
    struct sweep sweep = {.combinations = race->count, .best = choice_of(n, setting)};

    /* The best of many noisy scores is too low, so it is timed afresh. */
    race_begin(race, rig, routine, n);
    race_enter(race, setting);
    race_enter(race, plain_setting(rig, 0));
    race_sweep(race, MOST_ROUNDS);
    sweep.best_seconds = race->entrants[0].score;
    sweep.profile_seconds = race->entrants[1].score;
    free(race);
    return sweep;
}
