/* For the tuner, the scaling runs and the predictor, which drive the ordinary routines. All of this
 * is exported under the version ASHLAR_PRIVATE. */
#ifndef ASHLAR_API_EXPERIMENT_H
#define ASHLAR_API_EXPERIMENT_H

#include "plan/settings.h"
#include "runtime/timing/totals.h"

#pragma GCC visibility push(default)

void ashlar_private_set_experiment(ashlar_context *context, struct experiment experiment);

/* Of this thread's latest call, or NULL if that was not timed. */
const struct totals *ashlar_private_totals(void);

/* What the GPU made of its trial at first use, which is now if need be. NULL if that could not be
 * run, and then ashlar_last_error says why. */
const struct proof *ashlar_private_gpu_proof(int gpu);

#pragma GCC visibility pop

#endif
