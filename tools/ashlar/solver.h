/* Solves a system with the scaling that suits it, and judges the result. */
#ifndef ASHLAR_COMMAND_SOLVER_H
#define ASHLAR_COMMAND_SOLVER_H

#include "factorization.h"
#include "residual.h"

/* op(A) X = B, where A has at least as many rows as columns and is of B's kind. With `trans` 'N'
 * X is the least-squares solution, and with 'C' the one of least norm. */
struct system {
    struct matrix a, b;
    char trans;
    bool
        x_is_small; /* so that an entry which overflows is magnified rounding error, and set to 0 */
};

struct solution {
    struct matrix x;          /* no data if A is numerically singular; entries may be infinite */
    double condition;         /* of the equilibrated A */
    struct residual residual; /* of the equilibrated system */
    int64_t pivot;            /* at which Cholesky failed, or 0 */
    bool is_too_graded;       /* with no X: A has full rank, but only by a scaling that changes X */
    struct run run;
};

/* A is Hermitian. */
struct solution solve_by_cholesky(const struct system *system);
struct solution solve_by_qr(const struct system *system);

/* The bytes that these need for an m x n matrix, the system itself included. */
double solver_memory(double m, double n, double right_hand_sides, bool is_complex);

#endif
