/* How nearly some columns of unknowns solve a system, equation by equation, with A and B as they
 * were given. No choice of units changes that.
 *
 * One form serves every shape. A tall A has U + A X = B and A^H U = 0; the adjoint of a wide one
 * has X + A V = 0 and A^H X = B; and a square one has U = 0. */
#ifndef ASHLAR_TOOLS_ASHLAR_SOLVE_BACKWARD_ERROR_H
#define ASHLAR_TOOLS_ASHLAR_SOLVE_BACKWARD_ERROR_H

#include "tools/ashlar/matrices/matrix.h"

/* Its range holds any product of a few doubles. */
typedef long double complex wide;

/* op(A) X = B, where A has at least as many rows as columns and is of B's kind. With `trans` 'N'
 * X is the least-squares solution, and with 'C' the one of least norm. */
struct system {
    struct matrix a, b;
    char trans;
    bool x_is_small; /* an entry that overflows is magnified rounding error, and is set to 0 */
};

/* For B's columns from `first`. Each column of an array has U's rows, and then V's. */
struct iterate {
    const struct system *system;
    int64_t first, columns, height;
    wide *unknowns;

    wide *residuals; /* 0 where one is within its own rounding errors */
    double *errors;  /* the largest residual of each column, over the sum of its terms' sizes */
    double noise;    /* what rounding adds to those */

    /* If not 0, it seeds roundings of either sign, which stand for the residuals. B's own are left
     * out unless X is of least norm: they would only show a column of A that adds little to B. */
    int shake;
};

/* It starts from zeros. */
struct iterate iterate_make(const struct system *system, int64_t first, int64_t columns);
void iterate_free(struct iterate *z);

/* The row at which X starts. */
static inline int64_t first_of_x(const struct system *system)
{
    return system->trans == 'N' ? system->a.rows : 0;
}

static inline long double size_of(wide z)
{
    return fabsl(creall(z)) + fabsl(cimagl(z));
}

/* Sets the residuals and errors. Returns the largest error, in the roundings to be expected. */
double iterate_measure(struct iterate *z);

/* The sum of the squares of B - op(A) X, in the iterate's columns. It must hold zeros. */
long double iterate_misfit(struct iterate *z, const struct matrix *x);

/* LAPACK's test of such a ratio. False for NaN. */
static inline bool is_rounding_error(double ratio)
{
    return ratio < 30;
}

#endif
