#include "scratchpad/products/transfers.h"

static ashlar_region region_of(struct view v)
{
    int64_t element = element_bytes(v.precision);
    v = view_stored(v);
    if (v.sliver)
        return (ashlar_region){v.data, v.sliver * v.cols * element, ceil_div(v.rows, v.sliver),
                               v.ld * element};
    return (ashlar_region){v.data, v.rows * element, v.cols, v.ld * element};
}

const char *transfers_wait(const ashlar_scratchpad *pad, struct transfers *pending)
{
    const char *first = NULL;
    for (int i = 0; i < pending->count; i++) {
        const char *cause = pad->dma.wait(pad->state, pending->events[i]);
        first = first ? first : cause;
    }
    pending->count = 0;
    return first;
}

static const char *start(const ashlar_scratchpad *pad, bool out, struct view from, struct view to,
                         struct transfers *pending)
{
    const char *cause = pending->count == 2 ? transfers_wait(pad, pending) : NULL;
    if (cause)
        return cause;
    ashlar_region source = region_of(from), target = region_of(to);
    cause = (out ? pad->dma.put : pad->dma.get)(pad->state, &source, &target,
                                                &pending->events[pending->count]);
    pending->count += !cause;
    return cause;
}

const char *transfer_get(const ashlar_scratchpad *pad, struct view global, struct view local,
                         struct transfers *pending)
{
    return start(pad, false, global, local, pending);
}

const char *transfer_put(const ashlar_scratchpad *pad, struct view local, struct band band,
                         struct view global, struct transfers *pending)
{
    if (band_covers(band, local.rows, local.cols))
        return start(pad, true, local, global, pending);
    const char *cause = NULL;
    for (int64_t j = 0; j < local.cols && !cause; j++) {
        int64_t first = band_first_row(band, j), rows = band_end_row(band, j, local.rows) - first;
        if (rows > 0)
            cause = start(pad, true, view_block(local, first, j, rows, 1),
                          view_block(global, first, j, rows, 1), pending);
    }
    return cause;
}

static const char *tell(const ashlar_scratchpad *pad, ashlar_access access, struct view v)
{
    ashlar_region region = region_of(v);
    return pad->dma.watch(pad->state, access, &region);
}

const char *accesses_begin(const ashlar_scratchpad *pad, const struct accesses *accesses)
{
    for (int i = 0; pad->dma.watch && i < accesses->count; i++) {
        const char *cause =
            tell(pad, i < accesses->written ? ASHLAR_ACCESS_WRITE : ASHLAR_ACCESS_READ,
                 accesses->views[i]);
        if (cause) {
            while (i > 0)
                tell(pad, ASHLAR_ACCESS_DONE, accesses->views[--i]);
            return cause;
        }
    }
    return NULL;
}

const char *accesses_end(const ashlar_scratchpad *pad, const struct accesses *accesses)
{
    const char *first = NULL;
    for (int i = accesses->count - 1; pad->dma.watch && i >= 0; i--) {
        const char *cause = tell(pad, ASHLAR_ACCESS_DONE, accesses->views[i]);
        first = first ? first : cause;
    }
    return first;
}
