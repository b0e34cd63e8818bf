/* example_mappings [pick|judge|list|cpu] [KERNEL [N [CHIP.json]]]
 *
 *   pick    the model's mapping
 *   judge   that pick against a simulation of every mapping; `list` also prints them all
 *   cpu     that pick on this CPU, against the same tiles with no buffers */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "kernels.h"
#include "verdict.h"

static const struct {
    const char *name;
    void (*make)(struct example *e, int64_t n);
    int64_t n, largest;
} kernels[] = {
    {"matmul", make_matmul, 128, 1 << 15},           {"syrk", make_syrk, 256, 1 << 15},
    {"jacobi-1d", make_jacobi_1d, 1 << 21, 1 << 30}, {"jacobi-2d", make_jacobi_2d, 1024, 1 << 15},
    {"stencil-9", make_stencil_9, 1024, 1 << 15},    {"spmv", make_spmv, 1 << 19, 1 << 28}};

static void check(ashlar_status status)
{
    if (status) {
        fprintf(stderr, "%s\n", ashlar_last_error());
        exit(1);
    }
}

static void judge(const ashlar_chip *chip, const struct example *e, FILE *listing)
{
    struct verdict v;
    check(judge_model(chip, &e->nest, listing, &v));
    printf("  simulated best of %d: %s, %.0f cycles\n", v.mappings, v.best, v.best_cycles);
    printf("  simulated pick: %.2f%% over the best, and %.2f times the speed of no buffers\n",
           100 * (v.pick_cycles / v.best_cycles - 1), v.cached_cycles / v.pick_cycles);
    printf("  the worst takes %.2f times the best; predictions are off by %.1f%% (rms)\n",
           v.worst_cycles / v.best_cycles, 100 * sqrt(v.squared_errors / v.mappings));
    printf("  the model cost 1/%.0f of the processor time, and traced 1/%.0f of the iterations\n",
           v.truth_seconds / v.model_seconds,
           (double)v.truth_iterations / (double)v.model_iterations);
}

static double seconds_of(ashlar_scratchpad *pad, const struct example *e, const char *mapping)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    check(ashlar_stream(pad, &e->nest, mapping));
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

/* One thread computes, so that the `threads` back end has another core to copy with. */
static void time_on(const char *back_end, const struct example *e, const char *pick)
{
    enum { RUNS = 15, SCRATCHPAD_BYTES = 16 << 20 };
    ashlar_scratchpad *pad;
    char cached[TEXT_BYTES];
    double with = INFINITY, without = INFINITY;
    snprintf(cached, sizeof cached, "*=cached%s", strrchr(pick, ','));
    check(ashlar_set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 1));
    check(ashlar_scratchpad_create(NULL, ashlar_dma_named(back_end), NULL, SCRATCHPAD_BYTES, &pad));
    for (int run = 0; run < RUNS; run++) {
        with = fmin(with, seconds_of(pad, e, pick));
        without = fmin(without, seconds_of(pad, e, cached));
    }
    printf("  measured on %s: %.2f ms, and %.2f ms with no buffers: %.2f times the speed\n",
           back_end, 1e3 * with, 1e3 * without, without / with);
    ashlar_scratchpad_destroy(pad);
}

static void show(const char *mode, const ashlar_chip *chip, const struct example *e)
{
    struct verdict v;
    check(ask_model(chip, &e->nest, &v));
    printf("%s, n = %lld: %s, %.0f cycles predicted\n", e->name, (long long)e->n, v.pick,
           v.predicted_cycles);
    if (strcmp(mode, "cpu") == 0) {
        time_on("memcpy", e, v.pick);
        time_on("threads", e, v.pick);
    } else if (strcmp(mode, "pick") != 0) {
        judge(chip, e, strcmp(mode, "list") == 0 ? stdout : NULL);
    }
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "pick";
    int shown = 0, known = !strcmp(mode, "pick") || !strcmp(mode, "judge") ||
                           !strcmp(mode, "list") || !strcmp(mode, "cpu");
    ashlar_chip *chip = NULL;
    if (argc > 4)
        check(ashlar_chip_load(argv[4], &chip));
    for (size_t k = 0; known && k < sizeof kernels / sizeof *kernels; k++) {
        int64_t n = argc > 3 ? strtoll(argv[3], NULL, 10) : kernels[k].n;
        if ((argc > 2 && strcmp(argv[2], kernels[k].name) != 0) || n < 3 || n > kernels[k].largest)
            continue;
        struct example e;
        kernels[k].make(&e, n);
        show(mode, chip, &e);
        example_free(&e);
        shown++;
    }
    ashlar_chip_destroy(chip);
    if (!shown)
        fprintf(stderr, "usage: example_mappings [pick|judge|list|cpu] [KERNEL [N [CHIP.json]]]\n"
                        "KERNEL is matmul, syrk, jacobi-1d, jacobi-2d, stencil-9 or spmv. N is at "
                        "least 3, and a matrix's is at most 32768.\n");
    return shown ? 0 : 2;
}
