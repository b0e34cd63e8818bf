/* Cholesky with diagonal pivoting, for semidefinite matrices. */
#ifndef ASHLAR_ALGORITHMS_CHOLESKY_PIVOTED_H
#define ASHLAR_ALGORITHMS_CHOLESKY_PIVOTED_H

#include "algorithms/algorithm.h"
#include "kernels_cpu/pstrf_kernels.h"

struct pivoting {
    double tol;     /* as in ashlar_dpstrf */
    int64_t *order; /* this and the rest are results */
    int64_t rank;
    bool indefinite;
};

/* P^T A P = L L^H, in the first `rank` columns. The rest of the diagonal gets that of the Schur
 * complement. The details are a struct pivoting. Each step waits for the one before, so the graph
 * has no GPUs. */
extern const struct algorithm pivoted_cholesky;

/* The same on the calling thread. It takes scratch for a copy of A with TILE_UNIT more rows, and
 * for three more columns. */
void pivoted_cholesky_here(const struct executor *host, const struct pstrf_kernels *kernels,
                           const struct view *a, struct pivoting *result);

#endif
