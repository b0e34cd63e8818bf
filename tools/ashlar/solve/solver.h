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
    int64_t rank;     /* if `is_deficient` */
    bool is_deficient;
    struct run run;
};

static inline bool is_sound(const struct solution *solution)
{
    return solution->x.data && is_rounding_error(solution->residual);
}

/* From this condition estimate on, A counts as singular. */
double singular_condition(const struct matrix *a);

/* A is Hermitian. */
struct solution solve_by_cholesky(const struct system *system);

/* By QR, or for a square A by LU. */
struct solution solve_by(enum method method, const struct system *system);

/* Whether QR could add nothing to a solution by LU. */
bool needs_no_qr(const struct system *system, const struct solution *solution);

/* The Frobenius norm of op(A) X - B, with no scaling. */
long double residual_norm(const struct system *system, const struct matrix *x);

/* The bytes that these need for an m x n matrix, the system itself included. */
double solver_memory(double m, double n, double right_hand_sides, bool is_complex);

#endif
