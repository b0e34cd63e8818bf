/* From a problem, the options, the profile and the machine to a graph's plan: its GPUs, threads,
 * kernels and tiles. The algorithm's `reserve` then adds the buffers. */
#ifndef ASHLAR_PLAN_PLAN_H
#define ASHLAR_PLAN_PLAN_H

#include "algorithms/algorithm.h"
#include "plan/settings.h"

/* What a call knows beyond its settings. All zeros leaves the planner free. */
struct limits {
    uint64_t left_out; /* GPUs that are not to be used */
    unsigned lacking;  /* and methods */
    bool resident;     /* an array is on a GPU, which must then do all the work */
    int holder;        /* that GPU */
    int64_t tile;      /* if not 0, in place of an automatic one that was too wide */

    bool is_part;         /* of a problem that is spread over processes */
    struct tiling agreed; /* among those, once it has a tile */
};

/* Fails if an option names a GPU that is not there, or leaves out the holder. */
ashlar_status plan_make(const struct settings *settings, const struct problem *problem,
                        const struct limits *limits, struct graph_plan *plan);

/* The limits for the next plan, after a graph with GPUs could not start. */
struct limits plan_retreat(const struct settings *settings, struct limits limits,
                           const struct graph *graph);

#endif
