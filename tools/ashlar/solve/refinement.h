/* Iterative refinement, until every equation holds to its own rounding errors. */
#ifndef ASHLAR_TOOLS_ASHLAR_SOLVE_REFINEMENT_H
#define ASHLAR_TOOLS_ASHLAR_SOLVE_REFINEMENT_H

#include "tools/ashlar/solve/backward_error.h"
#include "tools/ashlar/solve/equilibrate.h"
#include "tools/ashlar/solve/factorization.h"

/* The factors of a scaled copy of A. */
struct scaled_factors {
    struct scaling scaling;
    struct factorization f;
    double condition;

    /* Only for a tall A. If its rows have lost their weights, X must meet every equation. If they
     * may be unequal, heavy rows that depend on each other may leave X to their rounding errors. */
    bool is_unweighted, may_be_unequal;
};

/* Writes some columns of X. Returns as iterate_measure, or infinity if X has no sure digit. */
double refine(const struct system *system, const struct scaled_factors *factors, int64_t first,
              int64_t count, struct matrix *x);

#endif
