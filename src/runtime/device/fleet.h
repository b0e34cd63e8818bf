/* The GPUs of one graph, of which there may be none. The master alone uses all of this. */
#ifndef ASHLAR_RUNTIME_DEVICE_FLEET_H
#define ASHLAR_RUNTIME_DEVICE_FLEET_H

#include "runtime/device/distribution.h"
#include "runtime/device/gpu_pool.h"
#include "runtime/graph_plan.h"
#include "runtime/matrix.h"
#include "runtime/timing/timeline.h"

struct fleet {
    struct crew crew;

    /* The graph's. */
    const struct graph_plan *plan;
    struct engine *engine;
    struct timeline *timeline;
    struct gpu_pool *pool;
    struct matrix *matrices;
    int matrix_count;

    struct matrix *scales; /* of the rows of a matrix whose updates are in integers, or NULL */

    int count;
    struct site *sites;                  /* by place */
    uint64_t too_small;                  /* devices that fleet_open could not use */
    unsigned lacking;                    /* or the plan's methods that one does not have */
    uint64_t sound;                      /* places that have not failed */
    struct distribution planned, owners; /* they differ after a failure */
    int64_t piece_elements;              /* the most that one staging task copies */
    uint64_t strip_uses, task_began;     /* the clock of the strips' last uses */
    int64_t submitted, settled;          /* requests: so far, and before this loop's */
    bool rerun;                          /* the loop is being run again */
};

void fleet_lay_out(struct fleet *fleet, struct carver *host);

/* Takes all the plan's GPUs, or none. Why not is in `too_small`, `lacking` and the outcome's
 * faults. */
bool fleet_open(struct fleet *fleet);

/* Once the engine has started. False if a GPU gets no thread. */
bool fleet_start(struct fleet *fleet);
void fleet_close(struct fleet *fleet);

/* ---- For algorithms ---- */

/* These tile columns will not change again, so they may go home at once. */
void fleet_publish(struct fleet *fleet, struct matrix *matrix, struct range cols);

/* The next columns of a written matrix for the GPUs to hold together. Those of the previous batch
 * go home. Of a lower triangle, only the rows from the batch's first column down may be used until
 * the next call. */
struct range fleet_next_batch(struct fleet *fleet, struct matrix *matrix, struct range previous);

/* Whether one GPU has all the matrix side by side, and does all the work on it. */
bool fleet_has_side_by_side(const struct fleet *fleet, const struct matrix *matrix);

/* How many of a factor's columns the GPUs would best apply at once: a multiple of the tile. */
int64_t fleet_update_depth(const struct fleet *fleet, const struct matrix *factor);

#endif
