/* Which GPUs a call tries, and what it asks of them. */
#ifndef ASHLAR_PLAN_DEVICES_H
#define ASHLAR_PLAN_DEVICES_H

#include "plan/plan.h"

/* A bit for each. Fails if an option names one that is not there. */
ashlar_status choose_gpus(const struct settings *settings, const struct problem *problem,
                          uint64_t *gpus);

/* The one that holds an array. Fails if the option leaves it out. */
ashlar_status choose_holder(const struct settings *settings, int device, uint64_t *gpus);

/* The tile to try after one that the GPUs could not hold enough columns of, or 0. */
int64_t narrower_tile(const struct options *options, int64_t tile);

/* From the option, the profile, or the size and the attributes of GPUs that have these methods. */
void choose_products(const struct settings *settings, uint64_t gpus, unsigned methods,
                     struct problem *problem);

/* The methods that the problem would use. */
unsigned methods_for(const struct problem *problem);

/* Adds the GPUs' part to a plan that has its tiles. */
void plan_devices(const struct settings *settings, const struct problem *problem, bool resident,
                  struct graph_plan *plan);

#endif
