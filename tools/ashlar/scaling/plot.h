#ifndef ASHLAR_TOOLS_ASHLAR_SCALING_PLOT_H
#define ASHLAR_TOOLS_ASHLAR_SCALING_PLOT_H

#include "tools/ashlar/scaling/csv.h"
#include "tools/common/output_file.h"

/* A PNG by gnuplot: for each routine, GFLOP/s against cores and against GPUs. */
void plot_scaling(const struct points *points, struct output_file *output);

#endif
