#include "verdict.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* `counted` is the nest with callbacks that also count what is traced. */
struct trial {
    const ashlar_chip *chip;
    const ashlar_nest *nest;
    ashlar_nest counted;
    int64_t iterations;
    FILE *listing;
    struct verdict *verdict;
    ashlar_status status;
};

static void footprint(void *trial, const int64_t *begin, const int64_t *end, ashlar_rectangle *r)
{
    const ashlar_nest *nest = ((struct trial *)trial)->nest;
    nest->footprint(nest->user, begin, end, r);
}

static void kernel(void *trial, const int64_t *begin, const int64_t *end, const ashlar_window *w)
{
    const ashlar_nest *nest = ((struct trial *)trial)->nest;
    nest->kernel(nest->user, begin, end, w);
}

static void trace(void *trial, const int64_t *begin, const int64_t *end, const ashlar_window *w,
                  ashlar_probe *probe)
{
    struct trial *t = trial;
    int64_t iterations = 1;
    for (int64_t l = 0; l < t->nest->loop_count; l++)
        iterations *= end[l] - begin[l];
    t->iterations += iterations;
    t->nest->trace(t->nest->user, begin, end, w, probe);
}

static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int take_first(void *verdict, const char *mapping, double cycles)
{
    struct verdict *v = verdict;
    snprintf(v->pick, sizeof v->pick, "%s", mapping);
    v->predicted_cycles = cycles;
    return 1;
}

ashlar_status ask_model(const ashlar_chip *chip, const ashlar_nest *nest, struct verdict *verdict)
{
    return ashlar_stream_rank(chip, nest, NULL, take_first, verdict);
}

static int simulate(void *trial, const char *mapping, double predicted)
{
    struct trial *t = trial;
    struct verdict *v = t->verdict;
    double cycles, start = processor_seconds();
    int64_t before = t->iterations;
    if ((t->status = ashlar_stream_simulate(t->chip, &t->counted, mapping, &cycles)))
        return 1;
    v->truth_seconds += processor_seconds() - start;
    v->truth_iterations += t->iterations - before;
    if (v->mappings++ == 0)
        v->pick_cycles = cycles;
    if (cycles < v->best_cycles) {
        v->best_cycles = cycles;
        snprintf(v->best, sizeof v->best, "%s", mapping);
    }
    v->worst_cycles = fmax(v->worst_cycles, cycles);
    v->squared_errors += pow(predicted / cycles - 1, 2);
    if (!strchr(mapping, ':'))
        v->cached_cycles = fmin(v->cached_cycles, cycles);
    if (t->listing)
        fprintf(t->listing, "  %12.0f predicted %12.0f simulated  %s\n", predicted, cycles,
                mapping);
    return 0;
}

ashlar_status judge_model(const ashlar_chip *chip, const ashlar_nest *nest, FILE *listing,
                          struct verdict *verdict)
{
    struct trial t = {chip, nest, *nest, .listing = listing, .verdict = verdict};
    t.counted.user = &t;
    t.counted.footprint = footprint;
    t.counted.kernel = kernel;
    t.counted.trace = trace;
    *verdict = (struct verdict){.best_cycles = INFINITY, .cached_cycles = INFINITY};
    double start = processor_seconds();
    ashlar_status status = ask_model(chip, &t.counted, verdict);
    verdict->model_seconds = processor_seconds() - start;
    verdict->model_iterations = t.iterations;
    if (!status)
        status = ashlar_stream_rank(chip, &t.counted, NULL, simulate, &t);
    return status ? status : t.status;
}
