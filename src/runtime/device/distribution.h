/* Which GPU owns the wide tiles of each top-level column. Columns are dealt in proportion to the
 * GPUs' rates, so that with P equal ones column t goes to GPU t mod P. */
#ifndef ASHLAR_RUNTIME_DEVICE_DISTRIBUTION_H
#define ASHLAR_RUNTIME_DEVICE_DISTRIBUTION_H

#include "base/memory.h"
#include "runtime/tiling.h"

/* The deal repeats after `period` columns. With a period of 0 the host owns everything. */
struct distribution {
    int period;
    uint8_t *places;
};

void distribution_lay_out(struct distribution *distribution, int gpus, struct carver *host);

/* Deals among the places whose bits are set. `rates` is by place, and positive. */
void distribution_deal(struct distribution *distribution, uint64_t places, const double *rates);

static inline int gpu_of_column(const struct distribution *distribution, int64_t column)
{
    return distribution->period ? distribution->places[column % distribution->period] : HOST;
}

static inline int owner_of(const struct distribution *distribution, const struct tiling *tiling,
                           int64_t col)
{
    return distribution->period && is_wide(tiling, col)
               ? gpu_of_column(distribution, col / tiling->tile)
               : HOST;
}

#endif
