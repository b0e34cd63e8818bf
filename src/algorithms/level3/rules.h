/* Tiles and buffers for the algorithms on a triangle. */
#ifndef ASHLAR_ALGORITHMS_LEVEL3_RULES_H
#define ASHLAR_ALGORITHMS_LEVEL3_RULES_H

#include "algorithms/algorithm.h"

extern const struct tile_rules triangle_tiles;

/* For potf2, trsm and gsmm. */
bool reserve_for_solves(struct graph *graph, const struct problem *problem);

/* For all the kernels. */
bool reserve_for_level3(struct graph *graph, const struct problem *problem);

/* n^2, for A of order n. */
static inline double order_squared(const struct problem *problem)
{
    return (double)problem->a.rows * (double)problem->a.rows;
}

#endif
