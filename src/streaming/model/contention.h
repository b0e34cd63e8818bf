/* How cores slow one another down, fitted to synthetic runs on the timed back end. */
#ifndef ASHLAR_STREAMING_MODEL_CONTENTION_H
#define ASHLAR_STREAMING_MODEL_CONTENTION_H

#include "streaming/description.h"

struct contention {
    double scale, sharpness; /* slowdown = (1 + (scale * load)^sharpness)^(1 / sharpness) */
    double alpha, beta_slope;
};

struct ashlar_chip {
    struct description description;
    struct contention contention;
};

/* A core's time with all cores at work, over its time alone. The load is the time that main memory
 * needs for all the cores, over that same time alone. */
struct sweep_point {
    double load, slowdown;
};

/* Every core repeats `transfers` transfers and then `passes` computations, each as long as one
 * transfer. False if out of memory. */
bool contention_measure(const struct description *chip, int passes, int transfers,
                        struct sweep_point *point);

bool contention_fit(const struct description *chip, struct contention *contention);

double contention_slowdown(const struct contention *contention, double load);

/* alpha * beta(r), by which stalls on main memory grow, where r is DMA's bytes over the cache's. */
double contention_stall_factor(const struct contention *contention, double r);

#endif
