/* Least squares for a matrix whose columns, or rows, depend on each other. */
#ifndef ASHLAR_TOOLS_ASHLAR_SOLVE_ANY_RANK_H
#define ASHLAR_TOOLS_ASHLAR_SOLVE_ANY_RANK_H

#include "tools/ashlar/solve/solver.h"

/* The X of least norm among those that minimize |op(A) X - B|, with the rank. Both norms are in the
 * user's units, but the rank does not depend on those of the unknowns. The condition is that of the
 * independent columns. X has no data if none are found that determine it. */
struct solution solve_at_any_rank(const struct system *system);

#endif
