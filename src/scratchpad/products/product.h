/* The one form to which every routine is reduced. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_PRODUCT_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_PRODUCT_H

#include "scratchpad/products/operand.h"

enum side { SIDE_A, SIDE_B, SIDES, NO_SIDE = SIDES };

/* C = beta C + the sum of up to two terms A B, each of the same depth.
 *
 * If one side is a `triangle` T, the other is C itself, and beta is zero. With `solve`, C becomes
 * T^-1 beta C or beta C T^-1 instead. */
struct product {
    struct operand operands[2][SIDES];
    int terms;
    struct factor beta;
    struct view c; /* not an adjoint; its shape limits what is written */
    bool real_diagonal;
    enum side triangle;
    bool solve;
};

static inline int64_t product_depth(const struct product *p)
{
    return p->terms ? p->operands[0][SIDE_A].view.cols : 0;
}

#endif
