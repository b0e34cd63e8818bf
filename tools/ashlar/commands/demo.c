#include "tools/ashlar/commands/commands.h"

#include "tools/common/progress.h"
#include "tools/common/report.h"

#include <inttypes.h>

static struct run timed(struct workload *w, enum factorization_kind kind, int64_t n)
{
    workload_fill(w, (struct routine){kind, PRECISION_D}, n);
    progress_phase(factorizations[kind].title);
    const double start = now();
    workload_factor(NULL, kind, w);
    return run_since(start, routine_flops((struct routine){kind, PRECISION_D}, n));
}

/* Doubling n takes 8 times as long, and all three 7 times as long as Cholesky: under 3 s at this
 * size. */
static int64_t choose_size(struct workload *w)
{
    int64_t n = 256;
    timed(w, FACTOR_CHOLESKY, n); /* starts the threads and devices */
    while (timed(w, FACTOR_CHOLESKY, n).seconds < 0.05 && n < 8192 &&
           2 * n <= largest_order(PRECISION_D))
        n *= 2;
    return n;
}

void run_demonstration(void)
{
    start_library();
    struct workload w = {0};
    const int64_t n = choose_size(&w);
    report(stdout, "matrix", "%" PRId64 " x %" PRId64 ", real, generated", n, n);
    for (enum factorization_kind kind = 0; kind < FACTORIZATIONS; kind++) {
        const struct run run = timed(&w, kind, n);
        progress_clear();
        putchar('\n');
        report(stdout, "method", "%s", factorizations[kind].title);
        report_run(stdout, &run);
        report(stdout, "residual", "%.2g (scaled; under 30 is rounding error)",
               workload_check(kind, &w));
    }
    workload_free(&w);
}
