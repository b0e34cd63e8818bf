/* The library's routines on the command's matrices, in the default context. An error of the library
 * that says nothing about the matrix fails the command. */
#ifndef ASHLAR_COMMAND_FACTORIZATION_H
#define ASHLAR_COMMAND_FACTORIZATION_H

#include "matrix.h"

#include <ashlar/ashlar.h>

enum method { METHOD_AUTO, METHOD_CHOLESKY, METHOD_QR };

/* How a factorization ran. */
struct run {
    enum method method;
    double seconds, flops;
    int64_t statistics[ASHLAR_STATISTIC_INTEGER_TASKS + 1];
};

struct factorization {
    struct matrix factors;
    ashlar_qr *qr;
    double norm;   /* Cholesky: the 1-norm of A */
    int64_t pivot; /* Cholesky: the first leading minor that is not positive definite, or 0 */
    struct run run;
};

/* Takes over A, which has at least as many rows as columns. The method is not METHOD_AUTO. */
struct factorization factorize(enum method method, struct matrix a);
void factorization_free(struct factorization *f);

/* Solves op(A) X = B, for a nonsingular factor and `trans` 'N' or 'C'. `x` has as many rows as A,
 * and its first ones hold B before and X after. */
void factorization_solve(const struct factorization *f, char trans, struct matrix *x);

/* X = op(R)^-1 X, for QR factors with no zero on the diagonal. */
void factorization_solve_r(const struct factorization *f, char trans, struct matrix *x);

/* C = C op(Q) with `side` 'R'. With 'L', op(Q) multiplies as many rows of C as Q has. */
void factorization_apply_q(const struct factorization *f, char side, char trans, struct matrix *c);

#endif
