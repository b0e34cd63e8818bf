/* Rectangular-tile Cholesky (Song, Tomov and Dongarra), on the lower triangle of a matrix. */
#ifndef ASHLAR_ALGORITHMS_CHOLESKY_CHOLESKY_H
#define ASHLAR_ALGORITHMS_CHOLESKY_CHOLESKY_H

#include "algorithms/algorithm.h"

/* A = L L^H */
extern const struct algorithm cholesky;

/* Comes first in a graph whose fleet has `scales`, and takes A's diagonal as a row in host memory.
 * Unless all of that is positive and finite, the updates are in doubles after all. */
void cholesky_set_scales(struct graph *graph, struct view diagonal);

/* The lower triangle of (L L^H)^-1 replaces L. */
extern const struct algorithm cholesky_inverse;

#endif
