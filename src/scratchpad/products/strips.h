/* In trmm and trsm, each column of C is independent of the others, or each row if the triangle is
 * on the right. So one thread can take a strip of them through every piece of the triangle. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_STRIPS_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_STRIPS_H

#include "scratchpad/products/chip.h"

struct strips {
    int64_t count, width; /* the last may be narrower */
    int64_t threads;      /* that draw strips. If it is 1, the only strip is the whole product */
};

struct strips plan_strips(const struct chip *chip, const struct product *p);

/* Of a product that has been cut. */
struct product strip_of(const struct product *p, const struct strips *strips, int64_t number);

#endif
