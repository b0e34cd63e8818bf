/* Calls of a back end on views. Each gives NULL, or the back end's cause of failure. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_TRANSFERS_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_TRANSFERS_H

#include "kernels_cpu/band.h"
#include "scratchpad/products/handle.h"

/* What one task has started and nobody has yet waited for. */
struct transfers {
    ashlar_event events[2];
    int count;
};

/* The two views lie alike. A third transfer first waits for the two before it. */
const char *transfer_get(const ashlar_scratchpad *pad, struct view global, struct view local,
                         struct transfers *pending);

/* Only the band is written. Neither view is an adjoint. */
const char *transfer_put(const ashlar_scratchpad *pad, struct view local, struct band band,
                         struct view global, struct transfers *pending);

/* Waits for them all, whichever fail. */
const char *transfers_wait(const ashlar_scratchpad *pad, struct transfers *pending);

/* What a kernel is about to touch: `written` first, and then what it only reads. */
struct accesses {
    struct view views[5];
    int count, written;
};

static inline void accesses_add(struct accesses *accesses, struct view v)
{
    accesses->views[accesses->count++] = v;
}

/* After a failure, the accesses that had begun have been ended. */
const char *accesses_begin(const ashlar_scratchpad *pad, const struct accesses *accesses);
const char *accesses_end(const ashlar_scratchpad *pad, const struct accesses *accesses);

#endif
