/* Solves a system, and judges the result. */
#ifndef ASHLAR_TOOLS_ASHLAR_SOLVE_SOLVER_H
#define ASHLAR_TOOLS_ASHLAR_SOLVE_SOLVER_H

#include "tools/ashlar/solve/backward_error.h"
#include "tools/ashlar/solve/factorization.h"

struct solution {
    struct matrix x;  /* no data if A is numerically singular; entries may be infinite */
    double condition; /* of the equilibrated A */
    double residual;  /* as from iterate_measure */
    int64_t pivot;    /* at which Cholesky failed, or 0 */
    struct run run;
};

/* A is Hermitian. */
struct solution solve_by_cholesky(const struct system *system);
struct solution solve_by_qr(const struct system *system);

/* The bytes that these need for an m x n matrix, the system itself included. */
double solver_memory(double m, double n, double right_hand_sides, bool is_complex);

#endif
