#include "tools/common/library.h"

#include "tools/common/failure.h"
#include "tools/common/progress.h"

#include <stdlib.h>

static int show_progress(void *user, double fraction)
{
    (void)user;
    progress_update(fraction);
    return 0;
}

void start_library(void)
{
    /* OpenBLAS's threads are never used, and under ulimit -v they spin and block the exit. */
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    require(ashlar_set_progress(NULL, show_progress, NULL));
}

int64_t option_value(ashlar_context *context, ashlar_option option)
{
    int64_t value = 0;
    require(ashlar_get_option(context, option, &value));
    return value;
}

int64_t statistic(ashlar_statistic which)
{
    int64_t value = 0;
    require(ashlar_last_statistic(which, &value));
    return value;
}

struct run run_since(double start, double flops)
{
    struct run run = {.seconds = now() - start, .flops = flops};
    for (size_t k = 0; k < sizeof run.statistics / sizeof *run.statistics; k++)
        run.statistics[k] = statistic((ashlar_statistic)k);
    return run;
}
