#include "autotune/trials/trial.h"

#include <stdlib.h>

#include "runtime/timing/virtual_clock.h"
#include "tools/common/failure.h"
#include "tools/common/library.h"
#include "tools/common/progress.h"

static void open_context(struct rig *rig)
{
    *rig = (struct rig){0};
    require(ashlar_context_create(&rig->context));
    for (int option = 0; option < OPTIONS; option++)
        rig->environment.value[option] = option_value(rig->context, option);
    const char *kernels = getenv("ASHLAR_KERNELS");
    if (!kernels || !*kernels)
        rig->environment.value[ASHLAR_OPTION_KERNELS] = ASHLAR_AUTO;
}

void rig_open(struct rig *rig)
{
    open_context(rig);
    rig->cores = (int)rig->environment.value[ASHLAR_OPTION_NUM_THREADS];
    int64_t wanted = rig->environment.value[ASHLAR_OPTION_GPUS], count = 0;
    if (wanted)
        ashlar_gpu_count(&count); /* none is an answer */
    rig->gpus = wanted & all_gpus((int)count);
    if (count && wanted != ASHLAR_AUTO && wanted != ASHLAR_ALL_GPUS &&
        rig->gpus != (uint64_t)wanted)
        fail(EXIT_BAD_INPUT, "ASHLAR_GPUS names a GPU past the %d that are visible", (int)count);
}

void rig_open_predicted(struct rig *rig, struct table *machine)
{
    open_context(rig);
    rig->table = machine;
    rig->predicted = true;
    rig->cores = machine->rates.cores;
    rig->gpus = all_gpus(machine->rates.gpu_count);
}

void rig_close(struct rig *rig)
{
    workload_free(&rig->workload);
    ashlar_context_destroy(rig->context);
}

struct setting plain_setting(const struct rig *rig, uint64_t gpus)
{
    struct setting setting = {0};
    for (int option = 0; option < OPTIONS; option++)
        setting.options.value[option] = ASHLAR_AUTO;
    OPTION(setting, NUM_THREADS) = rig->cores;
    OPTION(setting, GPUS) = (int64_t)gpus;
    OPTION(setting, GPU_MEMORY) = rig->environment.value[ASHLAR_OPTION_GPU_MEMORY];
    OPTION(setting, VERBOSE) = rig->environment.value[ASHLAR_OPTION_VERBOSE];
    return setting;
}

static void factor_undisturbed(struct rig *rig, struct routine routine, int64_t n, int threads)
{
    double start;
    do {
        start = now();
        workload_fill(&rig->workload, routine, n);
        workload_factor(rig->context, routine.kind, &rig->workload);
    } while (watch_must_repeat(&rig->watch, threads, start));
}

struct trial run_trial(struct rig *rig, struct routine routine, int64_t n, struct setting setting)
{
    if (rig->end)
        progress_update(fmin(1, (rig_now(rig) - rig->start) / (rig->end - rig->start)));
    OPTION(setting, TIMING) = 1;
    for (int option = 0; option < OPTIONS; option++)
        require(ashlar_set_option(rig->context, option, setting.options.value[option]));
    ashlar_private_set_experiment(
        rig->context, (struct experiment){setting.untuned && !rig->predicted ? NULL : rig->table,
                                          rig->predicted, setting.one_at_a_time, setting.array,
                                          setting.methods_off, setting.tile_is_advice});
    if (rig->predicted) {
        void *scalars = allocate(n, SCALAR_BYTES);
        workload_factor(
            rig->context, routine.kind,
            &(struct workload){routine.precision, n, virtual_region(0), .scalars = scalars});
        free(scalars);
    } else {
        factor_undisturbed(rig, routine, n, (int)OPTION(setting, NUM_THREADS));
    }
    const char *fault = NULL;
    require(ashlar_context_faults(rig->context, NULL, &fault));
    if (*fault) /* the time is then not that of the setting */
        fail(EXIT_BAD_INPUT, "%s", fault);
    return (struct trial){.totals = *ashlar_private_totals(),
                          .threads = statistic(ASHLAR_STATISTIC_THREADS),
                          .tile = statistic(ASHLAR_STATISTIC_TILE),
                          .host_width = statistic(ASHLAR_STATISTIC_HOST_WIDTH),
                          .narrow_width = statistic(ASHLAR_STATISTIC_NARROW_WIDTH),
                          .integer_tasks = statistic(ASHLAR_STATISTIC_INTEGER_TASKS),
                          .gpus = statistic(ASHLAR_STATISTIC_GPUS)};
}

double rig_now(const struct rig *rig)
{
    return rig->predicted ? 0 : now() - rig->watch.lost;
}

const char *gpu_name(const struct rig *rig, int device)
{
    if (rig->predicted)
        return gpu_rates(&rig->table->rates, device)->name;
    const char *name = NULL;
    require(ashlar_gpu_describe(device, &name, NULL));
    return name;
}

double gpu_memory(const struct rig *rig, int device)
{
    if (rig->predicted)
        return gpu_rates(&rig->table->rates, device)->memory;
    int64_t bytes = 0;
    require(ashlar_gpu_describe(device, NULL, &bytes));
    return (double)bytes;
}

uint64_t first_gpus(uint64_t gpus, int count)
{
    uint64_t rest = gpus;
    for (; count > 0; count--)
        rest &= rest - 1;
    return gpus ^ rest;
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double quantile(double *values, int count, double q)
{
    qsort(values, count, sizeof *values, ascending);
    const double place = q * (count - 1), part = place - floor(place);
    const double below = values[(int)place];
    return part == 0 ? below : below * (1 - part) + values[(int)place + 1] * part;
}
