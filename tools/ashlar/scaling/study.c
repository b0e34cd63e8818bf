#include "tools/ashlar/scaling/study.h"

#include "autotune/probe.h"
#include "autotune/tuner.h"
#include "tools/ashlar/scaling/csv.h"
#include "tools/common/failure.h"
#include "tools/common/progress.h"
#include "tools/common/report.h"

#include <inttypes.h>
#include <stdlib.h>

/* Seconds that a study may lose to other programs. */
enum { FULL_PATIENCE = 100, QUICK_PATIENCE = 5 };

struct step {
    int cores, gpus;
};

struct steps {
    int count;
    struct step list[2 * MOST_LISTED];
};

/* Every core count with no GPU, and then every GPU count with the last core count. */
static struct steps plan_steps(struct study *study, const struct rig *rig)
{
    if (study->cores.count == 0) {
        for (int cores = 1; cores < rig->cores; cores *= study->quick && rig->cores > 16 ? 4 : 2)
            study->cores.values[study->cores.count++] = cores;
        study->cores.values[study->cores.count++] = rig->cores;
    }
    if (study->gpus.count == 0)
        for (int gpus = 1; gpus <= count_gpus(rig->gpus); gpus++)
            study->gpus.values[study->gpus.count++] = gpus;
    struct steps steps = {0};
    for (int i = 0; i < study->cores.count; i++) {
        if (study->cores.values[i] > rig->cores)
            fail(EXIT_BAD_INPUT, "--cores is %" PRId64 ", but the job has %d (ASHLAR_NUM_THREADS)",
                 study->cores.values[i], rig->cores);
        steps.list[steps.count++] = (struct step){(int)study->cores.values[i], 0};
    }
    for (int i = 0; i < study->gpus.count; i++) {
        if (study->gpus.values[i] > count_gpus(rig->gpus))
            fail(EXIT_BAD_INPUT, "--gpus is %" PRId64 ", but the job has %d; see 'ashlar info'",
                 study->gpus.values[i], count_gpus(rig->gpus));
        if (study->gpus.values[i] > 0)
            steps.list[steps.count++] = (struct step){
                (int)study->cores.values[study->cores.count - 1], (int)study->gpus.values[i]};
    }
    return steps;
}

static int64_t order_at(const struct study *study, int64_t size, struct step step)
{
    const double cores = step.cores * pow((double)size, 2);
    return study->weak ? llround(sqrt(cores + step.gpus * pow((double)study->gpu_size, 2))) : size;
}

static void check_memory(const struct study *study, const struct steps *steps)
{
    for (int r = 0; r < study->routines.count; r++) {
        const int64_t most = largest_order(study->routines.list[r].precision);
        for (int s = 0; s < study->sizes.count; s++)
            for (int i = 0; i < steps->count; i++)
                if (order_at(study, study->sizes.values[s], steps->list[i]) > most * 13 / 10)
                    fail(EXIT_BAD_INPUT,
                         "the study reaches n = %" PRId64 ", and the job's memory holds %" PRId64,
                         order_at(study, study->sizes.values[s], steps->list[i]), most * 13 / 10);
    }
}

/* One core's and each GPU's top rates, which make the kernel bound. */
static void measure_bounds(struct rig *rig, const struct study *study, int gpus,
                           struct machine_rates *rates)
{
    double seconds = (study->quick ? 6.0 : 30.0) / study->routines.count;
    if (study->sizes.count > 0 && study->sizes.values[study->sizes.count - 1] < 1000 &&
        (gpus == 0 || !study->weak || study->gpu_size > 0))
        seconds /= 6; /* a small study need not wait for them */
    progress_phase("measuring the kernels");
    probe_cores(rig, &study->routines, 1, seconds * study->routines.count, &rates->core);
    for (int r = 0; r < study->routines.count; r++) {
        uint64_t left = rig->gpus;
        for (int g = 0, done = 0; g < gpus; g++, left &= left - 1)
            if (rates->model_of[g] == done)
                probe_gpu(rig, study->routines.list[r], __builtin_ctzll(left),
                          seconds / rates->model_count, &rates->models[done++]);
    }
}

/* The order at which the slowest routine takes a processor this long. */
static int64_t order_lasting(const struct study *study, const struct processor *processor,
                             double seconds, int sharers)
{
    int64_t n = study->quick ? 12000 : LARGEST_ORDER;
    for (int r = 0; r < study->routines.count; r++)
        n = min64(n, largest_order(study->routines.list[r].precision));
    n = (int64_t)((double)n / sqrt(sharers));
    for (int i = 0; i < study->routines.count; i++) {
        const struct routine r = study->routines.list[i];
        const double rate = top_rate(curve_of(processor, r.precision, dominant_work(r.kind)));
        n = min64(n, order_for(r, seconds * rate));
    }
    return max64(100, n / 100 * 100);
}

/* In weak scaling a run's time grows as the square root of the resources. */
static void choose_sizes(struct study *study, const struct machine_rates *rates, int gpus)
{
    const double seconds = (study->quick ? 2.0 : 16.0) / study->routines.count / (gpus ? 2 : 1);
    const int cores = study->weak ? rates->cores : 1, sides = study->weak && gpus ? 2 : 1;
    if (study->sizes.count == 0)
        study->sizes = (struct list){
            1, {order_lasting(study, &rates->core, seconds / sqrt(cores), sides * cores)}};
    if (study->gpu_size == 0 && gpus > 0) {
        const struct processor *gpu = gpu_rates(rates, 0);
        study->gpu_size = min64(order_lasting(study, gpu, seconds / gpus, sides * gpus),
                                (int64_t)sqrt(gpu->memory / 64));
    }
}

/* The first run warms up, and is not counted. The row is that of the median run. */
static struct result measure(struct rig *rig, const struct study *study,
                             const struct machine_rates *rates, struct routine routine, int64_t n,
                             struct step step)
{
    struct setting setting = {.options = rig->environment};
    OPTION(setting, NUM_THREADS) = step.cores;
    OPTION(setting, GPUS) = (int64_t)first_gpus(rig->gpus, step.gpus);
    struct result *runs = allocate(study->repeats, sizeof *runs);
    double *gflops = allocate(study->repeats, sizeof *gflops), residual = 0;
    for (int i = -1; i < study->repeats; i++) {
        progress_update((i + 1.0) / (study->repeats + 1));
        const struct trial trial = run_trial(rig, routine, n, setting);
        residual = fmax(residual, workload_check(routine.kind, &rig->workload));
        if (i >= 0) {
            runs[i] = result_of(&trial, routine, n, step.cores, rates);
            gflops[i] = runs[i].gflops;
        }
    }
    const double slowest = quantile(gflops, study->repeats, 0);
    const struct result *median = runs;
    while (median->gflops != gflops[study->repeats / 2])
        median++;
    struct result result = *median;
    result.slowest = slowest;
    result.fastest = gflops[study->repeats - 1];
    result.residual = residual;
    free(runs), free(gflops);
    return result;
}

/* Efficiency is the share of the bound, over that of the first step. */
static void run_steps(struct rig *rig, const struct study *study, const struct steps *steps,
                      const struct machine_rates *rates, struct routine routine, int64_t size,
                      struct csv_writer *csv)
{
    double first_share = 0;
    for (int i = 0; i < steps->count; i++) {
        const struct step step = steps->list[i];
        const int64_t n = order_at(study, size, step);
        progress_phase(routine_name(routine.kind, routine.precision));
        struct result result = measure(rig, study, rates, routine, n, step);
        if (result.gpus < step.gpus) {
            report(stdout, "skipped", "%d GPU%s took no part at n = %" PRId64 ": too little memory",
                   step.gpus, plural(step.gpus), n);
            continue;
        }
        first_share = i == 0 ? result.gflops / result.bound : first_share;
        result.efficiency = result.gflops / result.bound / first_share;
        csv_add_row(csv, &result);
        print_result(&result);
    }
}

void run_study(struct study *study, const char *csv_path)
{
    struct rig rig;
    rig_open(&rig);
    const struct steps steps = plan_steps(study, &rig);
    int gpus = 0;
    for (int i = 0; i < steps.count; i++)
        gpus = (int)max64(gpus, steps.list[i].gpus);
    check_memory(study, &steps);

    char text[MACHINE_TEXT_BYTES];
    const char *profile = NULL;
    struct table *table = allocate(1, sizeof *table);
    table_sign(table, &rig);
    struct csv_writer csv = {csv_path, machine_text(&table->rates, text),
                             study->weak ? "weak" : "strong", gpus, .repeats = study->repeats};
    report(stdout, "machine", "%s", csv.machine);
    require(ashlar_profile_describe(rig.context, &profile));
    report(stdout, "profile", "%s", profile);
    csv.machine = study->machine ? study->machine : csv.machine;

    if (!study->allow_busy)
        watch_begin(&rig.watch, study->quick ? QUICK_PATIENCE : FULL_PATIENCE);
    measure_bounds(&rig, study, gpus, &table->rates);
    choose_sizes(study, &table->rates, gpus);
    check_memory(study, &steps);
    print_heading(true);
    for (int r = 0; r < study->routines.count; r++)
        for (int s = 0; s < study->sizes.count; s++)
            run_steps(&rig, study, &steps, &table->rates, study->routines.list[r],
                      study->sizes.values[s], &csv);
    csv_close(&csv);
    rig_close(&rig);
    free(table);
}
