/* trmm and trsm, cut into slabs, and each slab into a sequence of products. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_TRIANGULAR_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_TRIANGULAR_H

#include "scratchpad/products/chip.h"

/* Each column of C is independent of the others, or each row if the triangle is on the right. So
 * one thread can take a slab of them through every piece of the triangle. */
struct slabs {
    int64_t count, width; /* the last may be narrower */
    int64_t threads;      /* that draw slabs. If it is 1, the only slab is the whole product */
};

struct slabs plan_slabs(const struct chip *chip, const struct product *p);

/* Of a product that has been cut. */
struct product slab_of(const struct product *p, const struct slabs *slabs, int64_t number);

/* Visits products that together are `p`, in the order in which they must run. None has a triangle
 * of more than the given order. It stops, and is false, once a visit is. */
bool split_triangle(const struct product *p, int64_t order,
                    bool (*visit)(void *visitor, const struct product *piece), void *visitor);

#endif
