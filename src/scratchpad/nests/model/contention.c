#include "scratchpad/nests/model/contention.h"

#include <math.h>
#include <stdlib.h>

#include "scratchpad/nests/timed/queues.h"

enum { SWEEP_SIDE = 10, SWEEP_POINTS = SWEEP_SIDE * (SWEEP_SIDE + 1), ROUNDS = 20 };
enum { BURSTS_IN_A_TRANSFER = 4, FLAT_RATIO = 2 };

/* One round of a synthetic kernel: transfers that it waits for, and then work in which the cache
 * reads `lines` from main memory, evenly spaced. */
struct synthetic {
    int transfers, lines;
    double cycles;
};

static int32_t lines_in_a_transfer(const struct description *chip)
{
    return (int32_t)(BURSTS_IN_A_TRANSFER * (chip->burst_bytes / chip->line_bytes));
}

static void log_round(const struct description *chip, struct synthetic kernel, struct core_log *log)
{
    int32_t lines = lines_in_a_transfer(chip), bytes = lines * (int32_t)chip->line_bytes;
    for (int i = 0; i < kernel.transfers; i++) {
        int32_t step =
            core_log_add(log, (struct core_step){0, STEP_TRANSFER, LEVEL_LOCAL, lines, bytes});
        core_log_add(log, (struct core_step){.kind = STEP_WAIT, .value = step});
    }
    int steps = kernel.lines ? kernel.lines : 1;
    for (int i = 0; i < steps; i++)
        core_log_add(log, (struct core_step){.cycles = (float)(kernel.cycles / steps),
                                             .kind = STEP_LINES,
                                             .lines = kernel.lines > 0});
}

/* The cycles of a round, or NaN if out of memory. */
static double time_round(const struct description *chip, struct synthetic kernel, int64_t cores)
{
    struct core_log logs[MOST_CHIP_CORES] = {0};
    for (int64_t core = 0; core < cores; core++)
        for (int round = 0; round < ROUNDS; round++)
            log_round(chip, kernel, &logs[core]);
    double cycles = queues_replay(chip, logs, cores) / ROUNDS;
    for (int64_t core = 0; core < cores; core++)
        free(logs[core].steps);
    return cycles;
}

/* What main memory needs for that many lines from every core. */
static double memory_cycles(const struct description *chip, int64_t lines)
{
    return (double)(chip->cores * lines * chip->line_bytes) / chip->bytes_per_cycle[LEVEL_CACHED];
}

bool contention_measure(const struct description *chip, int passes, int transfers,
                        struct sweep_point *point)
{
    double unit = time_round(chip, (struct synthetic){.transfers = 1}, 1);
    double alone = (passes + transfers) * unit;
    double memory = memory_cycles(chip, lines_in_a_transfer(chip));
    point->demand = (struct demand){.load = transfers * memory / alone,
                                    .lockstep = transfers * fmax(memory - unit, 0) / alone,
                                    .bursts = transfers * BURSTS_IN_A_TRANSFER};
    point->slowdown =
        time_round(chip, (struct synthetic){transfers, 0, passes * unit}, chip->cores) / alone;
    return !isnan(point->slowdown);
}

double contention_slowdown(const struct contention *contention, struct demand demand)
{
    double core = 1 + demand.lockstep * demand.bursts / (demand.bursts + contention->half_bursts);
    double memory = contention->scale * demand.load;
    double larger = fmax(core, memory), smaller = fmin(core, memory);
    return larger *
           pow(1 + pow(smaller / larger, contention->sharpness), 1 / contention->sharpness);
}

double contention_stall_factor(const struct contention *contention, double r)
{
    return contention->alpha * (1 + contention->beta_slope * fmin(r, FLAT_RATIO));
}

static double misfit(const struct contention *contention, const struct sweep_point *points)
{
    double sum = 0;
    for (int i = 0; i < SWEEP_POINTS; i++) {
        double error = contention_slowdown(contention, points[i].demand) / points[i].slowdown - 1;
        sum += error * error;
    }
    return sum;
}

/* Least squares on the relative error, by a compass search over factors. */
static void fit_curve(const struct sweep_point *points, struct contention *best)
{
    *best = (struct contention){.scale = 1, .sharpness = 4, .half_bursts = 32};
    double least = misfit(best, points);
    for (int halvings = 0, moves = 0; halvings < 10 && moves < 200; moves++) {
        double factor = exp2(ldexp(1, -halvings)), before = least;
        for (int direction = 0; direction < 6; direction++) {
            struct contention trial = *best;
            double *parameters[] = {&trial.scale, &trial.sharpness, &trial.half_bursts};
            *parameters[direction / 2] *= direction % 2 ? factor : 1 / factor;
            double error = misfit(&trial, points);
            if (error < least) {
                least = error;
                *best = trial;
            }
        }
        halvings += least == before;
    }
}

/* By how much the other cores stretch a cached kernel's stalls. It works enough to leave main
 * memory idle half of the time, since saturation is the curve's business. */
static double measure_stall_factor(const struct description *chip, int transfers)
{
    int lines = lines_in_a_transfer(chip);
    double stalls = lines * fmax(chip->stall[LEVEL_CACHED], 1);
    double cycles = fmax(stalls, 2 * memory_cycles(chip, (int64_t)lines * (1 + transfers)));
    struct synthetic kernel = {transfers, lines, cycles};
    return 1 + (time_round(chip, kernel, chip->cores) - time_round(chip, kernel, 1)) / stalls;
}

bool contention_fit(const struct description *chip, struct contention *contention)
{
    struct sweep_point points[SWEEP_POINTS];
    for (int i = 0; i < SWEEP_POINTS; i++)
        if (!contention_measure(chip, i / SWEEP_SIDE, 1 + i % SWEEP_SIDE, &points[i]))
            return false;
    fit_curve(points, contention);
    contention->alpha = measure_stall_factor(chip, 0);
    contention->beta_slope =
        (measure_stall_factor(chip, FLAT_RATIO) / contention->alpha - 1) / FLAT_RATIO;
    return !isnan(contention->beta_slope);
}
