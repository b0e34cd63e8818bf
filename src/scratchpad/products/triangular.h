/* trmm and trsm, as a sequence of products. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_TRIANGULAR_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_TRIANGULAR_H

#include "scratchpad/products/product.h"

/* Visits products that together are `p`, in the order in which they must run. None has a triangle
 * of more than the given order. It stops, and is false, once a visit is. */
bool split_triangle(const struct product *p, int64_t order,
                    bool (*visit)(void *visitor, const struct product *piece), void *visitor);

#endif
