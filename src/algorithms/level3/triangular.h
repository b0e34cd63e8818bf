/* Solves and products with a matrix given by one triangle. Each walks A by top-level columns, so a
 * GPU fetches each of them once. */
#ifndef ASHLAR_ALGORITHMS_LEVEL3_TRIANGULAR_H
#define ASHLAR_ALGORITHMS_LEVEL3_TRIANGULAR_H

#include "algorithms/algorithm.h"

/* The leading square of a matrix. It spans top-level columns, so it is only for triangular_update.
 */
static inline struct block triangle(struct matrix *a, enum shape shape)
{
    struct range all = range(0, min64(a->home.rows, a->home.cols));
    return shaped(block(a, all, all), shape);
}

/* T^-1 B replaces the first rows of some of B's columns. T may be unit, and an adjoint. */
void triangular_update(struct graph *graph, struct block t, struct matrix *b, struct range cols);

/* T^-1 B, or with `adjoint` T^-H B, replaces B. T is lower unless `upper`, and may be `unit`. */
extern const struct algorithm triangular_solve;

/* (L L^H)^-1 B replaces B. With `upper`, A holds L^H. */
extern const struct algorithm cholesky_solve;

/* B -= A X, for a Hermitian A given by its lower triangle. */
extern const struct algorithm hermitian_residual;

/* A's lower triangle goes to B. */
extern const struct algorithm triangle_copy;

#endif
