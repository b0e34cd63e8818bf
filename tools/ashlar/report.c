#include "report.h"

#include "failure.h"
#include "progress.h"

#include <inttypes.h>
#include <stdarg.h>

void report(FILE *out, const char *name, const char *format, ...)
{
    progress_clear();
    va_list arguments;
    va_start(arguments, format);
    fprintf(out, "%-10s ", name);
    vfprintf(out, format, arguments);
    fputc('\n', out);
    va_end(arguments);
    fflush(out);
}

static void report_devices(FILE *out, const int64_t *statistics)
{
    const int64_t threads = statistics[ASHLAR_STATISTIC_THREADS];
    const int64_t gpus = statistics[ASHLAR_STATISTIC_GPUS];
    const int64_t faults = statistics[ASHLAR_STATISTIC_GPU_FAULTS];
    report(out, "devices", "%" PRId64 " host thread%s, %s kernels%s", threads, plural(threads),
           ashlar_kernels_name((ashlar_kernels)statistics[ASHLAR_STATISTIC_KERNELS]),
           gpus ? "" : ", no GPU");
    for (int gpu = 0; gpus >> gpu; gpu++)
        if (gpus >> gpu & 1) {
            const char *name = NULL;
            require(ashlar_gpu_describe(gpu, &name, NULL));
            report(out, "", "GPU %d: %s", gpu, name);
        }
    if (gpus)
        report(out, "tasks", "%" PRId64 " on the host, %" PRId64 " on GPUs",
               statistics[ASHLAR_STATISTIC_HOST_TASKS], statistics[ASHLAR_STATISTIC_GPU_TASKS]);
    if (faults)
        report(out, "faults", "%" PRId64 " on GPUs, recovered from", faults);
}

void report_run(FILE *out, const struct run *run)
{
    const int64_t *statistics = run->statistics;
    report_devices(out, statistics);
    report(out, "tiles",
           "%" PRId64 " wide, %" PRId64 " columns of each on the host in tiles of %" PRId64,
           statistics[ASHLAR_STATISTIC_TILE], statistics[ASHLAR_STATISTIC_HOST_WIDTH],
           statistics[ASHLAR_STATISTIC_NARROW_WIDTH]);
    report(out, "time", "%.3g s to factor", run->seconds);
    report(out, "rate", "%.1f GFLOP/s", run->seconds > 0 ? 1e-9 * run->flops / run->seconds : 0);
}
