/* What a profile says about one problem. */
#ifndef ASHLAR_PLAN_TUNED_H
#define ASHLAR_PLAN_TUNED_H

#include "plan/plan.h"

enum verdict { VERDICT_NONE, VERDICT_PAYS, VERDICT_DOES_NOT_PAY };

/* Whether any table for this CPU has GPUs that pay. Does not start CUDA. */
bool tuned_gpus_may_pay(const struct settings *settings, const struct problem *problem);

enum verdict tuned_verdict(const struct settings *settings, const struct problem *problem,
                           uint64_t gpus);

/* An ashlar_products, or ASHLAR_AUTO if the tuner has not raced them near this size. */
int64_t tuned_products(const struct settings *settings, const struct problem *problem,
                       uint64_t gpus);

/* The options, with the profile's choices in place of automatic ones. */
struct options tuned_options(const struct settings *settings, struct options options,
                             const struct problem *problem, uint64_t gpus);

/* One for each GPU, in order: the profile's if it has them all, or else rough ones. */
void tuned_gpu_rates(const struct settings *settings, const struct problem *problem, uint64_t gpus,
                     double *rates);

#endif
