/* B, B_h and the size from which the GPUs pay, after Song, Tomov and Dongarra. */
#ifndef ASHLAR_AUTOTUNE_GPU_SEARCH_H
#define ASHLAR_AUTOTUNE_GPU_SEARCH_H

#include "autotune/race.h"

/* The steps on the way to a choice. */
struct gpu_findings {
    int64_t saturating_tile; /* where the dominant kernel reaches its top rate */
    int64_t estimated_width; /* B_h from the rates, and then from the busy times, for that tile */
    int64_t balanced_width;
};

/* The rig's table has the routine's rates, and receives the choice. The trials have order `n`, or
 * if that is 0, c0 B P as far as time and memory allow. */
struct gpu_findings search_gpus(struct rig *rig, struct routine routine, int64_t n, double seconds);

#endif
