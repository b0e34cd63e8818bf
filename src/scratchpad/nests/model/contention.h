/* How cores slow one another down, fitted to synthetic runs on the timed back end. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_MODEL_CONTENTION_H
#define ASHLAR_SCRATCHPAD_NESTS_MODEL_CONTENTION_H

#include "scratchpad/nests/description.h"

/* slowdown = the `sharpness`-norm of (1 + lockstep * bursts / (bursts + half_bursts), scale *
 * load). Cores start in step, and the longer their transfers, the longer they stay so. */
struct contention {
    double scale, sharpness, half_bursts;
    double alpha, beta_slope;
};

struct ashlar_chip {
    struct description description;
    struct contention contention;
};

/* Replaces NULL with the built-in chip, which is made on first use and never freed. */
ashlar_status chip_or_built_in(const ashlar_chip **chip);

/* Times are shares of what a core would take alone. */
struct demand {
    double load;     /* the time that main memory needs for all the cores */
    double lockstep; /* the time lost if all cores wait for their transfers at the same moments */
    double bursts;   /* in one such wait */
};

/* The slowdown is a core's time with all cores at work. */
struct sweep_point {
    struct demand demand;
    double slowdown;
};

/* Every core repeats `transfers` transfers and then `passes` computations, each as long as one
 * transfer. False if out of memory. */
bool contention_measure(const struct description *chip, int passes, int transfers,
                        struct sweep_point *point);

bool contention_fit(const struct description *chip, struct contention *contention);

double contention_slowdown(const struct contention *contention, struct demand demand);

/* alpha * beta(r), by which stalls on main memory grow, where r is DMA's bytes over the cache's. */
double contention_stall_factor(const struct contention *contention, double r);

#endif
