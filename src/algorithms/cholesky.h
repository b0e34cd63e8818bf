/* Rectangular-tile Cholesky (Song, Tomov and Dongarra), on the lower triangle of a matrix. */
#ifndef ASHLAR_ALGORITHMS_CHOLESKY_H
#define ASHLAR_ALGORITHMS_CHOLESKY_H

#include "runtime/graph.h"

/* A = L L^H */
void cholesky(struct graph *graph, struct matrix *a);

/* Applies the finished columns `panels` to the later columns `cols`. */
void cholesky_update(struct graph *graph, struct matrix *a, struct range panels, struct range cols);

/* The lower triangle of (L L^H)^-1 replaces L. */
void cholesky_inverse(struct graph *graph, struct matrix *l);

#endif
