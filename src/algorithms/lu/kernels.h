/* The tile kernels of LU, each written once for the host and the GPUs. Pivots are as laswp takes
 * them. */
#ifndef ASHLAR_ALGORITHMS_LU_KERNELS_H
#define ASHLAR_ALGORITHMS_LU_KERNELS_H

#include "runtime/task.h"

/* A, pivots, room: A = P L U, with rows >= cols. All are written. If there is room, the work is
 * done there, on a copy that is stored by columns. */
extern const struct kernel getrf_kernel;

/* A1^H, A2, L, pivots: [A1; A2] = P^T [A1; A2], and then A1 = L^-1 A1 for a unit L */
extern const struct kernel gessm_kernel;

/* Where a panel of this width is halved. */
static inline int64_t first_half_of_panel(int64_t cols)
{
    return round_up(cols / 2, cols > 96 ? 24 : 8);
}

/* A = P L U, with rows >= cols. It takes no scratch beyond the primitives'. */
void lu_by_halves(const struct executor *x, struct view a, struct view pivots);

/* Makes the exchanges in A, and solves its top rows with the unit lower triangle of L. */
void lu_exchange_and_solve(const struct executor *x, struct view l, struct view pivots,
                           struct view a);

#endif
