/* What the routines of one process do about dependent columns and about numbers near the limits,
 * for a matrix on a grid. Each is collective, and needs a call on which all have agreed. */
#ifndef ASHLAR_DISTRIBUTED_GRID_SAFEGUARDS_H
#define ASHLAR_DISTRIBUTED_GRID_SAFEGUARDS_H

#include "distributed/grid/grid_call.h"

/* As api/headroom.h. Gives the largest part in each of the whole matrix's columns, to be freed; or
 * NULL, and the call has failed. */
double *grid_find_headroom(struct grid_call *g, const struct cyclic *a);

void grid_scale_for_headroom(struct grid_call *g, const struct cyclic *a, const double *largest,
                             enum shape shape, double factor);

/* Leaves the GPUs out if they would spoil a solve with a triangle of A. */
void grid_prepare_to_solve(struct grid_call *g, const struct cyclic *a);

/* As api/rank.h, for the QR factors of a tall matrix. True if the call has not failed. */
bool grid_require_full_rank(struct grid_call *g, const struct cyclic *a);

#endif
