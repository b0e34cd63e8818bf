#include "tools/ashlar/scaling/results.h"

#include "tools/common/progress.h"
#include "tools/common/report.h"

#include <ctype.h>
#include <inttypes.h>

struct result result_of(const struct trial *trial, struct routine routine, int64_t n, int cores,
                        const struct machine_rates *rates)
{
    const struct totals *totals = &trial->totals;
    const enum work work = dominant_work(routine.kind);
    struct result r = {.routine = routine,
                       .cores = cores,
                       .n = n,
                       .tile = trial->tile,
                       .host_width = trial->host_width,
                       .seconds = totals->wall,
                       .efficiency = NAN,
                       .residual = NAN};
    r.gflops = r.slowest = r.fastest = 1e-9 * routine_flops(routine, n) / totals->wall;
    r.bound = 1e-9 * top_rate(curve_of(&rates->core, routine.precision, work)) *
              fmax(1, cores - count_gpus(trial->gpus));

    /* A host with no columns only copies, and has no part in the balance. */
    const double threads = trial->host_width > 0 ? (double)trial->threads : 0;
    double most = threads > 0 ? totals->busiest_thread : 0;
    double sum = threads > 0 ? totals->host.kernels + totals->host.copies : 0;
    for (uint64_t left = trial->gpus; left; left &= left - 1, r.gpus++) {
        const struct place_total *gpu = &totals->gpus[__builtin_ctzll(left)];
        r.bound += 1e-9 * top_rate(curve_of(gpu_rates(rates, r.gpus), routine.precision,
                                            trial->integer_tasks ? WORK_INTEGER : work));
        most = fmax(most, gpu->kernels);
        sum += gpu->kernels;
        r.split[r.gpus].kernels = gpu->kernels / totals->wall;
        r.split[r.gpus].copies = gpu->copies / totals->wall;
        r.split[r.gpus].idle = fmax(0, 1 - (gpu->kernels + gpu->copies) / totals->wall);
    }
    r.imbalance = sum > 0 ? most / (sum / (threads + r.gpus)) : 1;
    return r;
}

void print_heading(bool measured)
{
    progress_clear();
    printf("\n%-7s %5s %4s %6s %5s %5s %9s %9s %8s %9s", "routine", "cores", "GPUs", "n", "B",
           "B_h", "seconds", "GFLOP/s", "of bound", "imbalance");
    if (measured)
        printf(" %6s %10s %8s", "spread", "efficiency", "residual");
    putchar('\n');
}

void print_result(const struct result *r)
{
    progress_clear();
    printf("%-7s %5d %4d %6" PRId64 " %5" PRId64 " %5" PRId64 " %9.4g %9.1f %7.1f%% %9.3f",
           routine_name(r->routine.kind, r->routine.precision), r->cores, r->gpus, r->n, r->tile,
           r->host_width, r->seconds, r->gflops, 100 * r->gflops / r->bound, r->imbalance);
    if (isnan(r->residual))
        puts(" predicted");
    else
        printf(" %5.1f%% %9.1f%% %8.2g\n", 100 * (r->fastest - r->slowest) / r->gflops,
               100 * r->efficiency, r->residual);
    for (int g = 0; g < r->gpus; g++)
        printf("%8sGPU %d: %.0f%% kernels, %.0f%% copies, %.0f%% idle\n", "", g,
               100 * r->split[g].kernels, 100 * r->split[g].copies, 100 * r->split[g].idle);
    fflush(stdout);
}

const char *machine_text(const struct machine_rates *machine, char text[static MACHINE_TEXT_BYTES])
{
    int length =
        sprintf(text, "%s, %d core%s", machine->core.name, machine->cores, plural(machine->cores));
    for (int model = 0; model < machine->model_count && length < MACHINE_TEXT_BYTES; model++) {
        int count = 0;
        for (int device = 0; device < machine->gpu_count; device++)
            count += machine->model_of[device] == model;
        length += snprintf(text + length, MACHINE_TEXT_BYTES - length, ", %d x %s", count,
                           machine->models[model].name);
    }
    for (char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
    return text;
}
