/* Solves and products with a matrix given by one triangle. Each walks A by top-level columns, so a
 * GPU fetches each of them once. */
#ifndef ASHLAR_ALGORITHMS_LEVEL3_TRIANGULAR_H
#define ASHLAR_ALGORITHMS_LEVEL3_TRIANGULAR_H

#include "runtime/graph/graph.h"

/* The leading square of a matrix. It spans top-level columns, so it is for this file only. */
static inline struct block triangle(struct matrix *a, enum shape shape)
{
    struct range all = range(0, min64(a->home.rows, a->home.cols));
    return shaped(block(a, all, all), shape);
}

/* T^-1 B replaces the first rows of B. T may be unit, and an adjoint. */
void triangular_solve(struct graph *graph, struct block t, struct matrix *b);

/* The same for some of B's columns. */
void triangular_update(struct graph *graph, struct block t, struct matrix *b, struct range cols);

/* (L L^H)^-1 B replaces B. L may be the adjoint of an upper triangle. */
void cholesky_solve(struct graph *graph, struct block l, struct matrix *b);

/* R -= A X, for a Hermitian A given by its lower triangle. */
void subtract_hermitian_product(struct graph *graph, struct matrix *a, struct matrix *x,
                                struct matrix *r);

#endif
