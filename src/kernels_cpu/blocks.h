/* How a product is cut into blocks, and one of them as the micro-kernels' loops take it. */
#ifndef ASHLAR_KERNELS_CPU_BLOCKS_H
#define ASHLAR_KERNELS_CPU_BLOCKS_H

#include "kernels_cpu/band.h"

/* Packing an operand pays only if it is then used for more than this many rows or columns of C.
 * Inner products gain on packing only up to half as many. */
enum { FEW = 48 };

/* C = alpha A B, or with `add`, C += alpha A B. Each band is seen from the block's corner. */
struct block_product {
    struct view a, b, c;
    struct band a_band, b_band, c_band;
    double alpha;
    bool add;
    bool conjugate_b;              /* B is the conjugate of its view */
    const struct algebra *algebra; /* for a semiring, and otherwise NULL */
};

/* The largest of the fewest equal parts that do not pass `most`, itself a multiple of `unit`. */
static inline int64_t even_step(int64_t total, int64_t most, int64_t unit)
{
    return total <= most ? total : round_up(ceil_div(total, ceil_div(total, most)), unit);
}

#endif
