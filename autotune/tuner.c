#include "autotune/tuner.h"

#include <inttypes.h>

#include "autotune/host_search.h"
#include "autotune/probe.h"
#include "plan/profile.h"
#include "tools/common/failure.h"
#include "tools/common/progress.h"
#include "tools/common/report.h"

/* Shares of the time. The host's size classes get the rest. */
#define CORE_PROBES 0.25
#define GPU_PROBES 0.15
#define GPU_SEARCHES 0.35

enum { SMALLEST_CLASS = 500, LARGEST_CLASS = 32000 };

void table_sign(struct table *table, const struct rig *rig)
{
    memset(table, 0, sizeof *table);
    struct machine_rates *machine = &table->rates;
    snprintf(machine->core.name, MODEL_NAME_BYTES, "%s", ashlar_private_cpu_name());
    machine->cores = rig->cores;
    for (uint64_t left = rig->gpus; left; left &= left - 1) {
        const int device = __builtin_ctzll(left);
        if (find_model(machine, gpu_name(rig, device)) < 0) {
            if (machine->model_count == GPU_MODELS)
                fail(EXIT_BAD_INPUT, "there are over %d models of GPU", GPU_MODELS);
            struct processor *gpu = &machine->models[machine->model_count++];
            snprintf(gpu->name, MODEL_NAME_BYTES, "%s", gpu_name(rig, device));
            gpu->memory = gpu_memory(rig, device);
        }
        machine->model_of[machine->gpu_count++] = find_model(machine, gpu_name(rig, device));
    }
}

bool same_signature(const struct table *a, const struct table *b)
{
    bool same = strcmp(a->rates.core.name, b->rates.core.name) == 0 &&
                a->rates.cores == b->rates.cores && a->rates.gpu_count == b->rates.gpu_count;
    for (int g = 0; same && g < a->rates.gpu_count; g++)
        same = strcmp(gpu_rates(&a->rates, g)->name, gpu_rates(&b->rates, g)->name) == 0;
    return same;
}

static const char *name_of(struct routine routine)
{
    return routine_name(routine.kind, routine.precision);
}

static double dominant_rate(const struct processor *processor, struct routine routine)
{
    return top_rate(&processor->curves[routine.precision][dominant_work(routine.kind)]);
}

/* -1 if the rig has none. */
static int first_gpu_named(const struct rig *rig, const char *name)
{
    for (uint64_t left = rig->gpus; left; left &= left - 1)
        if (strcmp(gpu_name(rig, __builtin_ctzll(left)), name) == 0)
            return __builtin_ctzll(left);
    return -1;
}

/* False if a GPU could not be measured. */
static bool probe_gpus(struct rig *rig, struct routine routine, double seconds)
{
    struct machine_rates *machine = &rig->table->rates;
    for (int model = 0; model < machine->model_count; model++) {
        struct processor *gpu = &machine->models[model];
        const int device = first_gpu_named(rig, gpu->name);
        if (device < 0)
            continue;
        probe_gpu(rig, routine, device, seconds / machine->model_count, gpu);
        if (dominant_rate(gpu, routine) == 0) {
            report(stdout, name_of(routine), "GPU %d has too little free memory to tune", device);
            return false;
        }
        report(stdout, name_of(routine), "%s reaches %.1f GFLOP/s on %s",
               work_name(dominant_work(routine.kind)), 1e-9 * dominant_rate(gpu, routine),
               gpu->name);
    }
    return true;
}

void report_gpu_choice(const struct rig *rig, struct routine routine, struct gpu_findings found)
{
    const struct gpu_choice *c = &rig->table->choices[routine.kind][routine.precision].gpus;
    report(stdout, name_of(routine),
           "top rate from B = %" PRId64 "; B_h estimated at %" PRId64 ", balanced at %" PRId64,
           found.saturating_tile, found.estimated_width, found.balanced_width);
    if (!c->size) {
        report(stdout, "", "the GPUs cannot hold the trial");
        return;
    }
    report(stdout, "", "n = %" PRId64 ": B = %" PRId64 ", B_h = %" PRId64, c->size, c->tile,
           c->host_width);
    if (c->integers_from > 0)
        report(stdout, "", "updates in integers win from n = %" PRId64, c->integers_from);
    else if (c->floats_to > 0)
        report(stdout, "", "updates in integers do not win up to n = %" PRId64, c->floats_to);
    if (c->from_size == ASHLAR_AUTO)
        report(stdout, "", "the host alone is as fast");
    else if (c->from_size > c->size)
        report(stdout, "", "the host alone is as fast; by their rates, GPUs get n >= %" PRId64,
               c->from_size);
    else
        report(stdout, "", "GPUs are used from n = %" PRId64, c->from_size);
}

const char *host_choice_text(struct host_choice choice, char text[static 128])
{
    int length = sprintf(text, "width %" PRId64, choice.narrow_width);
    if (choice.inner_block != ASHLAR_AUTO)
        length += sprintf(text + length, ", inner block %" PRId64, choice.inner_block);
    if (choice.kernels != ASHLAR_AUTO)
        sprintf(text + length, ", %s kernels", ashlar_kernels_name(choice.kernels));
    return text;
}

/* A search takes at most a quarter of the time that is left, and stops short of the end. */
static void tune_class(struct rig *rig, struct routine routine, int64_t n)
{
    const double run = routine_flops(routine, n) /
                       (0.8 * rig->cores * dominant_rate(&rig->table->rates.core, routine));
    const double seconds = fmin((rig->end - rig_now(rig)) / 4, 300 * run);
    if (n < SMALLEST_CLASS || n > LARGEST_CLASS || seconds < LEAST_HOST_RUNS * run ||
        n > largest_order(routine.precision))
        return;
    struct choices *choices = &rig->table->choices[routine.kind][routine.precision];
    double gain = 0;
    const struct host_choice choice = search_host(rig, routine, n, seconds, &gain);
    choices->classes[choices->class_count++] = choice;
    char text[128];
    if (gain == 0)
        report(stdout, name_of(routine), "n = %" PRId64 ": the default stays", n);
    else
        report(stdout, name_of(routine), "n = %" PRId64 ": %s saves %.1f%%", n,
               host_choice_text(choice, text), 100 * gain);
}

void tune(struct rig *rig, const struct routines *routines, double seconds)
{
    struct table *table = rig->table;
    const struct routine *const first = routines->list, *const end = first + routines->count;
    const double each = seconds / routines->count;
    rig->start = rig_now(rig);
    rig->end = rig->start + seconds;
    require(ashlar_set_profile(rig->context, "none"));

    progress_phase("measuring the cores");
    table->rates.task_seconds = probe_task_seconds(rig);
    probe_cores(rig, routines, rig->cores, CORE_PROBES * seconds, &table->rates.core);
    for (const struct routine *r = first; r < end; r++) {
        table->choices[r->kind][r->precision] = (struct choices){0};
        report(stdout, name_of(*r), "%s reaches %.1f GFLOP/s on each core",
               work_name(dominant_work(r->kind)), 1e-9 * dominant_rate(&table->rates.core, *r));
    }
    progress_phase("tuning the GPUs");
    for (const struct routine *r = first; rig->gpus && r < end; r++)
        if (probe_gpus(rig, *r, GPU_PROBES * each))
            report_gpu_choice(rig, *r, search_gpus(rig, *r, 0, GPU_SEARCHES * each));

    progress_phase("tuning the host");
    /* Double precision keeps one class ahead, and so gets furthest when time runs out. */
    for (int64_t n = SMALLEST_CLASS / 2; n <= LARGEST_CLASS; n *= 2)
        for (const struct routine *r = first; r < end; r++)
            tune_class(rig, *r, r->precision == PRECISION_D ? 2 * n : n);
}
