/* Rectangular-tile LU with partial pivoting, and the uses of its factors. Rows move between tile
 * columns' tasks only where a step needs it. The other exchanges are passes, made by the caller. */
#ifndef ASHLAR_ALGORITHMS_LU_LU_H
#define ASHLAR_ALGORITHMS_LU_LU_H

#include "algorithms/algorithm.h"

/* The details of lu_factor's problem. */
struct lu {
    struct view pivots; /* in host memory, as laswp takes them */
    struct matrix *a, *records;
    struct matrix *room; /* for a host panel that is stored by rows, or NULL */
};

/* A = P L U, but that a top-level column of L lacks the exchanges of the later ones. */
extern const struct algorithm lu_factor;

/* (L U)^-1 B, or with `adjoint` (L U)^-H B, replaces B. */
extern const struct algorithm lu_solve;

/* (L U)^-1 replaces L and U. */
extern const struct algorithm lu_inverse;

#endif
