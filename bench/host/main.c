/* ashlar-bench: times the LAPACK and BLAS routines of one library, in this process. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/batches.h"
#include "host/level3.h"

static const char usage[] =
    "usage: ashlar-bench [--benchmark_FLAG...] ashlar|LIBRARY.so CASE...\n"
    "A case is peak, peak-max-times, peak-min-plus, tasks, or a routine with settings, such as\n"
    "dpotrf,n=4000,upper=1.\n"
    "Routines: s, d, c or z, then potrf, posv, potri, sposv, pstrf, poupdate, getrf, geqrf,\n"
    "tileqr, geqp3, gels or gelsy; or triangle, which reads and writes one, for poupdate's limit.\n"
    "Settings: m, n, nrhs, rank, pad, offset, upper, rows, batch, parallel.\n"
    "Batches: s, d, c or z, then potrf, potrs, posv, getrf, getrs, gesv, geqrf or gels, then "
    "_batch.\n"
    "Settings: m, n, nrhs, upper, rows, batch (by default 16 MiB of matrices).\n"
    "Settings of tasks: qr, n, threads, window.\n"
    "Level 3: BLAS's routines but the complex symmetric ones; s or d, then max-times or min-plus.\n"
    "Settings: m, n, k, transa, transb, upper, right; and dma=NAME with kib, barriers, slow,\n"
    "landed.\n";

union any_case {
    struct tasks_case tasks;
    struct bench_case routine;
    struct level3_case level3;
    struct batch_case batch;
};

bool parse_case(char *text, struct bench_case *c)
{
    static const char letters[] = "sdcz";
    static char *const keys[] = {"m",     "n",    "nrhs",  "rank",     "pad", "offset",
                                 "upper", "rows", "batch", "parallel", NULL};
    int64_t *const fields[] = {&c->m,      &c->n,     &c->nrhs,    &c->rank,  &c->pad,
                               &c->offset, &c->upper, &c->by_rows, &c->batch, &c->parallel};

    const char *name = strsep(&text, ",");
    const char *letter = *name ? strchr(letters, *name) : NULL;
    if (!letter)
        return false;
    *c = (struct bench_case){.precision = letter - letters, .nrhs = 1, .offset = -1, .batch = 1};
    while (c->routine < ROUTINES && strcmp(name + 1, routine_names[c->routine]) != 0)
        c->routine++;
    while (text && *text) {
        char *value;
        int key = getsubopt(&text, keys, &value);
        if (key < 0 || !value || (*fields[key] = strtoll(value, NULL, 10)) < 0)
            return false;
    }
    c->m = c->routine >= GETRF ? max64(c->m, c->n) : c->n;
    c->rank = c->rank ? c->rank : c->n;
    return c->routine < ROUTINES && c->n > 0 && c->nrhs > 0 && c->batch > 0 &&
           (c->rank == c->n || (c->routine == PSTRF && c->rank < c->n)) &&
           (c->routine != MIXED_POSV || !is_single(c->precision));
}

static bool register_case(char *text, union any_case *c)
{
    static const char *const peaks[] = {"peak", "peak-max-times", "peak-min-plus"};
    static const enum instructions pairs[] = {MULTIPLY_ADD, MAX_TIMES, MIN_PLUS};
    for (int i = 0; i <= MIN_PLUS; i++) {
        if (strcmp(text, peaks[i]) == 0) {
            bench_register(text, run_peak, &pairs[i]);
            return true;
        }
    }
    if (strstr(text, "_batch")) {
        bench_register(text, run_batch_case, c);
        return parse_batch(text, &c->batch);
    }
    bool is_tasks = parse_tasks(text, &c->tasks),
         is_level3 = !is_tasks && parse_level3(text, &c->level3);
    bench_register(text, is_tasks ? run_tasks : is_level3 ? run_level3 : run_routine, c);
    return is_tasks || is_level3 || parse_case(text, &c->routine);
}

int main(int argc, char **argv)
{
    bench_init(&argc, argv);
    union any_case *cases = calloc(argc, sizeof *cases);
    bool valid = cases && argc > 2;
    for (int i = 2; valid && i < argc; i++)
        valid = register_case(argv[i], &cases[i]);
    if (!valid)
        fputs(usage, stderr);
    int status = valid && library_open(strcmp(argv[1], "ashlar") != 0 ? argv[1] : NULL)
                     ? bench_run() > 0
                     : 2;
    free(cases);
    return status;
}
