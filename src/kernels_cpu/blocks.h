/* How a product is cut into blocks for the caches, what is packed, and one block as the
 * micro-kernels' loops take it. native_gemm walks the blocks in order, and a scratchpad product
 * deals them to threads. */
#ifndef ASHLAR_KERNELS_CPU_BLOCKS_H
#define ASHLAR_KERNELS_CPU_BLOCKS_H

#include "kernels_cpu/band.h"

/* Packing an operand pays only if it is then used for more than this many rows or columns of C.
 * Inner products gain on packing only up to half as many. */
enum { FEW = 48 };

/* For a C of this many columns, or rows. The micro-kernel cannot take an adjoint A at all. */
static inline bool should_pack_a(const struct view *a, int64_t cols)
{
    return !a->sliver && (a->adjoint || cols > FEW);
}

static inline bool should_pack_b(const struct view *b, int64_t rows)
{
    return !b->sliver && b->adjoint && rows > FEW;
}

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

static inline int64_t whole_tiles(int64_t size, int64_t tile)
{
    return max64(size / tile, 1) * tile;
}

/* The most depth of a step, and the elements of A and of B that stay in cache during one. */
struct cache_room {
    int64_t depth, a_elements, b_elements;
};

/* The most rows of A and columns of B at a time, in whole slivers; and the depth of a step. */
struct blocking {
    int64_t rows, cols, depth;
};

/* C is read and written once for each step, so the steps are as few as the room allows. A shallow
 * one leaves some of the room to C. */
static inline struct blocking blocking_of(struct cache_room room, int64_t depth, int64_t sliver)
{
    depth = even_step(depth, room.depth, 8);
    int64_t line = max64(depth, FEW);
    return (struct blocking){whole_tiles(room.a_elements / line, sliver),
                             whole_tiles(room.b_elements / line, sliver), depth};
}

#endif
