/* One configuration's figures, measured or predicted, and the table that shows them. */
#ifndef ASHLAR_TOOLS_ASHLAR_SCALING_RESULTS_H
#define ASHLAR_TOOLS_ASHLAR_SCALING_RESULTS_H

#include "autotune/trials/trial.h"

enum { MACHINE_TEXT_BYTES = 1024 };

/* Shares are fractions. */
struct result {
    struct routine routine;
    int cores, gpus;
    int64_t n, tile, host_width;
    double seconds, gflops, slowest, fastest; /* the last two in GFLOP/s */
    double bound; /* GFLOP/s if every computing core and GPU ran the dominant kernel at its top */
    double imbalance;  /* the largest busy time of a thread or GPU, over the mean */
    double efficiency; /* NaN where there is none, as for the residual */
    double residual;
    struct {
        double kernels, copies, idle;
    } split[MAX_GPUS];
};

/* The rates list the GPUs that the trial was offered, in order. */
struct result result_of(const struct trial *trial, struct routine routine, int64_t n, int cores,
                        const struct machine_rates *rates);

void print_heading(bool measured);
void print_result(const struct result *result);

/* "CPU, 16 cores, 2 x GPU" */
const char *machine_text(const struct machine_rates *machine, char text[static MACHINE_TEXT_BYTES]);

#endif
