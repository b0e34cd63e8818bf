/* A figure as a gnuplot script. It is two columns of a paper wide, and needs no colour. */
#ifndef ASHLAR_TOOLS_ASHLAR_SCALING_SCRIPT_H
#define ASHLAR_TOOLS_ASHLAR_SCALING_SCRIPT_H

#include "tools/ashlar/scaling/charts.h"

enum picture_format { PICTURE_PNG, PICTURE_PDF, PICTURE_SVG, PICTURE_FORMATS };

/* The script draws on standard output. */
void write_script(FILE *script, const struct figure *figure, enum picture_format format);

#endif
