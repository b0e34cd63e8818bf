#include "tools/common/report.h"

#include "tools/common/failure.h"
#include "tools/common/progress.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>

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

/* The library falls back to the host in silence. Counting starts CUDA, so it comes second. */
static bool gpus_are_wanted_but_missing(void)
{
    int64_t count = 0;
    return option_value(NULL, ASHLAR_OPTION_GPUS) > 0 && ashlar_gpu_count(&count) != ASHLAR_SUCCESS;
}

static void report_devices(FILE *out, const int64_t *statistics)
{
    const int64_t threads = statistics[ASHLAR_STATISTIC_THREADS];
    const int64_t gpus = statistics[ASHLAR_STATISTIC_GPUS];
    report(out, "devices", "%" PRId64 " host thread%s, %s kernels%s", threads, plural(threads),
           ashlar_kernels_name((ashlar_kernels)statistics[ASHLAR_STATISTIC_KERNELS]),
           gpus ? "" : ", no GPU");
    if (gpus_are_wanted_but_missing())
        report(out, "", "ASHLAR_GPUS has no effect: %s", ashlar_last_error());
    for (int gpu = 0; gpus >> gpu; gpu++)
        if (gpus >> gpu & 1) {
            const char *name = NULL;
            require(ashlar_gpu_describe(gpu, &name, NULL));
            report(out, "", "GPU %d: %s", gpu, name);
        }
    if (gpus)
        report(out, "tasks", "%" PRId64 " on the host, %" PRId64 " on GPUs",
               statistics[ASHLAR_STATISTIC_HOST_TASKS], statistics[ASHLAR_STATISTIC_GPU_TASKS]);
    if (statistics[ASHLAR_STATISTIC_INTEGER_TASKS])
        report(out, "", "%" PRId64 " of those in integers",
               statistics[ASHLAR_STATISTIC_INTEGER_TASKS]);
    const char *fault = NULL;
    require(ashlar_context_faults(NULL, NULL, &fault));
    if (*fault)
        report(out, "fault", "%s", fault);
}

static void report_tiles(FILE *out, const int64_t *statistics)
{
    const int64_t tile = statistics[ASHLAR_STATISTIC_TILE];
    const int64_t host = statistics[ASHLAR_STATISTIC_HOST_WIDTH];
    if (tile == 0)
        report(out, "tiles", "none");
    else if (host == 0)
        report(out, "tiles", "%" PRId64 " x %" PRId64 ", all on GPUs", tile, tile);
    else
        report(out, "tiles",
               "%" PRId64 " x %" PRId64 ", the host taking %" PRId64 " columns, %" PRId64
               " at a time",
               tile, tile, host, statistics[ASHLAR_STATISTIC_NARROW_WIDTH]);
}

void report_run(FILE *out, const struct run *run)
{
    report_devices(out, run->statistics);
    report_tiles(out, run->statistics);
    report(out, "time", "%.3g s to factor", run->seconds);
    report(out, "rate", "%.1f GFLOP/s", run->seconds > 0 ? 1e-9 * run->flops / run->seconds : 0);
}
