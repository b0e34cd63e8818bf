/* Draws scaling studies, with gnuplot. */
#ifndef ASHLAR_TOOLS_ASHLAR_SCALING_PLOT_H
#define ASHLAR_TOOLS_ASHLAR_SCALING_PLOT_H

#include "tools/ashlar/scaling/script.h"
#include "tools/common/output_file.h"

struct picture {
    struct output_file file;
    enum picture_format format;
};

/* As output_prepare. The path's extension gives the format, and with none it is PNG. */
void picture_prepare(struct picture *picture, const char *path);

/* NULL ends the CSV files' paths. */
void plot_scaling(char *const *paths, struct picture *picture);

#endif
