/* Sorts the rows of scaling studies into the charts of a figure, and says what those show. */
#ifndef ASHLAR_TOOLS_ASHLAR_SCALING_CHARTS_H
#define ASHLAR_TOOLS_ASHLAR_SCALING_CHARTS_H

#include "tools/ashlar/scaling/csv.h"

/* A chart has a panel for each. */
enum quantity { SPEED_UP, EFFICIENCY, RATE, QUANTITIES };

enum { MOST_ROUTINES = FACTORIZATIONS * PRECISIONS, LABEL_BYTES = 512 };

/* Some steps of a series, which is one routine and size in one study. */
struct plot_curve {
    const struct point **steps; /* by cores, or by GPUs */
    int count;
    const struct point *origin; /* the series' first step */
    const char *path;
    int style; /* from 0; a series keeps its style in both of its charts */
};

struct chart {
    bool over_gpus;
    bool in_teraflops;
    int count;
    struct plot_curve *curves;
    unsigned common, distinct; /* the parts of a label that its curves share, and those they need */
};

struct figure {
    int count;
    struct chart charts[2 * 2 * MOST_ROUTINES]; /* for each mode, over cores and over GPUs */
    struct points points;
};

/* Reads the CSV files, which NULL ends. Strong and weak studies get their own charts, and so does
 * each routine if there are many series. */
void figure_read(char *const *paths, struct figure *figure);
void figure_free(struct figure *figure);

/* "strong scaling, dpotrf, n = 4000; machine", or some of those parts. */
const char *curve_label(const struct plot_curve *curve, unsigned parts,
                        char text[static LABEL_BYTES]);

const char *quantity_label(const struct chart *chart, enum quantity quantity);

/* `ideal` is the kernel bound for a rate. */
struct sample {
    double x, median, slowest, fastest, ideal;
};

struct sample sample_of(const struct chart *chart, const struct plot_curve *curve, int step,
                        enum quantity quantity);

/* Of a panel's medians and ideals, and of its fastest runs. */
struct extent {
    double least, most;
};

struct extent extent_of(const struct chart *chart, enum quantity quantity);

#endif
