#include "scratchpad/products/slabs.h"

/* The least scratchpad that leaves a thread of its own good blocks. */
enum { LEAST_SHARE = 256 << 10 };

/* With slabs, no thread waits for another, and C stays in one core's cache. But each packs the
 * whole triangle, and a slow one gets no help. That pays while the triangle is small, and for
 * longer in a solve, which has more pieces. */
struct slabs plan_slabs(const struct chip *chip, const struct product *p)
{
    const struct slabs uncut = {.count = 1, .threads = 1};
    if (p->triangle == NO_SIDE || route_of(chip, p->c.data) != IN_PLACE ||
        route_of(chip, p->operands[0][p->triangle].view.data) != IN_PLACE)
        return uncut;
    bool left = p->triangle == SIDE_A;
    int64_t threads = threads_for(chip, p), order = p->operands[0][p->triangle].view.rows;
    int64_t length = left ? p->c.cols : p->c.rows;
    int64_t widest =
        chip->cache_bytes[2] / (p->solve ? 8 : 16) / element_bytes(p->c.precision) / order;
    if (threads == 1 || order > widest || length / threads < max64(order / 4, FEW) ||
        chip->capacity / threads < LEAST_SHARE)
        return uncut;
    const struct block_kernels *kernels = chip->algebra->kernels;
    int64_t shares = round_up(ceil_div(length, widest), threads);
    int64_t width =
        round_up(ceil_div(length, shares), left ? kernels->tile_cols : kernels->tile_rows);
    int64_t count = ceil_div(length, width);
    return (struct slabs){count, width, min64(threads, count)};
}

struct product slab_of(const struct product *p, const struct slabs *slabs, int64_t number)
{
    struct product q = *p;
    int64_t first = number * slabs->width;
    q.c = p->triangle == SIDE_A ? view_cols(p->c, first, min64(slabs->width, p->c.cols - first))
                                : view_rows(p->c, first, min64(slabs->width, p->c.rows - first));
    q.operands[0][!p->triangle].view = q.c;
    return q;
}
