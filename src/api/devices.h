/* Which GPUs a call tries. */
#ifndef ASHLAR_API_DEVICES_H
#define ASHLAR_API_DEVICES_H

#include "api/plan.h"

/* A bit for each. Fails if an option names one that is not there. */
ashlar_status choose_gpus(const struct settings *settings, const struct problem *problem,
                          uint64_t *gpus);

#endif
