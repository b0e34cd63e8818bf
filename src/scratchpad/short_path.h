/* Products so small or so skinny that a plan and packing would not pay. They run on the arrays as
 * they lie, and each thread takes one slice of C. */
#ifndef ASHLAR_SCRATCHPAD_SHORT_PATH_H
#define ASHLAR_SCRATCHPAD_SHORT_PATH_H

#include "api/call.h"
#include "kernels_cpu/plain_product.h"

/* The threads that the product could keep busy, or 0 if it is not for this path. */
int64_t short_path_weigh(const struct plain_product *p, enum precision precision);

/* The same, with the smallest products judged here. */
INLINE int64_t short_path_shares(const struct plain_product *p, enum precision precision)
{
    if (!p->m || !p->n || !p->k || factor_is(p->alpha, 0))
        return 0;
    return (p->m | p->n | p->k) < 32 ? 1 : short_path_weigh(p, precision);
}

/* For a call that has stayed small. Gives the threads that it took, and notes them. */
int64_t short_path_share(struct call *call, const struct executor *x, const struct plain_product *p,
                         int64_t shares);

#endif
