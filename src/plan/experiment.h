/* For the tuner, the scaling runs and the predictor, which drive the ordinary routines. All of this
 * is exported under the version ASHLAR_PRIVATE. */
#ifndef ASHLAR_PLAN_EXPERIMENT_H
#define ASHLAR_PLAN_EXPERIMENT_H

#include "plan/table.h"
#include "runtime/timing/totals.h"

struct experiment {
    const struct table *table; /* if not NULL, stands in for the profile; it outlasts the calls */

    /* potrf and geqrf run on the table's machine, on the virtual clock, and never touch the matrix.
     * The table has their rates, and the thread count is set. */
    bool predicted;

    bool one_at_a_time; /* no two tasks overlap */

    enum array_kind array; /* where a prediction takes the matrix to be; a device's is GPU 0 */

    unsigned methods_off; /* the GPUs go without these */
};

#pragma GCC visibility push(default)

void ashlar_private_set_experiment(ashlar_context *context, struct experiment experiment);

/* Of this thread's latest call, or NULL if that was not timed. */
const struct totals *ashlar_private_totals(void);

/* What the GPU made of its trial at first use, which is now if need be. NULL if that could not be
 * run, and then ashlar_last_error says why. */
const struct proof *ashlar_private_gpu_proof(int gpu);

#pragma GCC visibility pop

#endif
