/* What a profile says about one problem. */
#ifndef ASHLAR_PLAN_TUNED_H
#define ASHLAR_PLAN_TUNED_H

#include "plan/draft.h"

enum verdict { VERDICT_NONE, VERDICT_PAYS, VERDICT_DOES_NOT_PAY };

/* Whether any table for this CPU has GPUs that pay. Does not start CUDA. */
bool tuned_gpus_may_pay(const struct draft *draft);

enum verdict tuned_verdict(const struct draft *draft, uint64_t gpus);

/* The rest are for a draft whose GPUs have been chosen. */

/* An ashlar_products, or ASHLAR_AUTO if the tuner has not raced them near this size. */
int64_t tuned_products(const struct draft *draft);

/* Suggests kernels, tiles and the host's share. */
void follow_profile(struct draft *draft);

/* By place. False unless the profile has them all. */
bool tuned_gpu_rates(const struct draft *draft, double *rates);

#endif
