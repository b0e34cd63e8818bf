/* The inner products of a matrix's columns. */
#ifndef ASHLAR_ALGORITHMS_LEVEL3_GRAM_H
#define ASHLAR_ALGORITHMS_LEVEL3_GRAM_H

#include "algorithms/algorithm.h"

/* The lower triangle of A^H A goes to B's first square. X is A again. B is a stack of gram_parts
 * squares. With `upper`, A holds zeros under its diagonal. */
extern const struct algorithm gram_product;

/* A tall matrix has too few tiles of inner products for the threads, so runs of its rows are summed
 * apart. The squares take at most an eighth of A's memory, unless there is only one. */
static inline int64_t gram_parts(struct view a)
{
    return clamp(a.rows / max64(8 * a.cols, 2048), 1, 64);
}

#endif
