/* In trmm and trsm, each column of C is independent of the others, or each row if the triangle is
 * on the right. So one thread can take a slab of them through every piece of the triangle. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_SLABS_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_SLABS_H

#include "scratchpad/products/chip.h"

struct slabs {
    int64_t count, width; /* the last may be narrower */
    int64_t threads;      /* that draw slabs. If it is 1, the only slab is the whole product */
};

struct slabs plan_slabs(const struct chip *chip, const struct product *p);

/* Of a product that has been cut. */
struct product slab_of(const struct product *p, const struct slabs *slabs, int64_t number);

#endif
