/* QR of a tall matrix whose rows differ hugely in size and may not be scaled, because they weight a
 * least-squares problem. Householder QR keeps each row's relative accuracy if the rows are sorted
 * by size and the columns are pivoted. A random rotation G of the columns, after which each is as
 * good a pivot as any other, stands in for the pivoting. So the matrix to factor is P A G. */
#ifndef ASHLAR_COMMAND_GRADING_H
#define ASHLAR_COMMAND_GRADING_H

#include "factorization.h"

struct grading {
    int64_t *order;    /* row i of P A is row order[i] of A */
    double *row_sizes; /* of P A, falling */
    struct factorization rotation;
};

/* Replaces A by P A G. */
struct grading grade(struct matrix *a);
void grading_free(struct grading *grading);

/* As factorization_solve for A, given the factors of P A G. */
void grading_solve(const struct grading *grading, const struct factorization *f, char trans,
                   struct matrix *x);

#endif
