#ifndef ASHLAR_COMMAND_SCALING_PLOT_H
#define ASHLAR_COMMAND_SCALING_PLOT_H

#include "output_file.h"
#include "scaling_csv.h"

/* A PNG by gnuplot: for each routine, GFLOP/s against cores and against GPUs. */
void plot_scaling(const struct points *points, struct output_file *output);

#endif
