/* Which GPUs a call tries, and what it asks of them. */
#ifndef ASHLAR_PLAN_DEVICES_H
#define ASHLAR_PLAN_DEVICES_H

#include "plan/draft.h"

/* Sets draft->gpus, and fails as plan_make does. The rest are for a draft that has some. */
ashlar_status choose_gpus(struct draft *draft, const struct limits *limits);

/* Sets draft->hardware and the plan's methods: from the option, the profile, or the size and the
 * cards' attributes. */
void choose_methods(struct draft *draft, const struct limits *limits, struct graph_plan *plan);

/* By rough rates. */
double rough_host_share(const struct draft *draft, const struct graph_plan *plan);

/* Adds the rest of the GPUs' part to a plan that has its tiles. */
void plan_devices(const struct draft *draft, const struct limits *limits, struct graph_plan *plan);

#endif
