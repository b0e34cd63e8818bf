/* Whether a matrix has full rank to working precision, judged from the R of its QR factors.
 *
 * Householder QR errs in each column by a few roundings of that column's norm. So the test is on
 * the least singular value of R with its columns scaled to norm 1, which no choice of units moves.
 * It is not on the 1-norm condition number, which can be n times too large for this. */
#ifndef ASHLAR_API_RANK_H
#define ASHLAR_API_RANK_H

#include "api/call.h"

/* The first three are one piece of memory. */
struct rank_probe {
    double *norms, *diagonal; /* of R's columns, and the sizes of its diagonal */
    struct view x;            /* a column in host memory */
    struct call *call;
    const struct executor *executor; /* if not NULL, it solves in place of the call's graph */
    int64_t rows;                    /* of the matrix */

    /* R^-1 x or R^-H x replaces x. */
    void (*solve)(const struct rank_probe *probe, bool adjoint);
    struct view r; /* for that to use */
};

/* All but `solve` and `r`, with zeros in the vectors. free(norms) ends it. Without memory it
 * fails the call. */
struct rank_probe rank_probe_make(struct call *call, int64_t rows, int64_t cols);

/* The same in memory of the caller's, which is not cleared, and with no call. */
struct rank_probe rank_probe_in(double *all, enum precision precision, int64_t rows, int64_t cols);
int64_t rank_probe_bytes(enum precision precision, int64_t cols);

/* 0, or the 1-based index of a column that depends on the others. It takes one or two solves unless
 * R is nearly singular. Norms that are too large make it err only towards finding one. */
int64_t find_dependent_column(const struct rank_probe *probe);

/* find_dependent_column for a triangle in host memory, in a native executor's scratch. */
int64_t find_dependent_column_here(const struct executor *outer, struct view r, int64_t rows);

/* The most that rounding leaves of a column outside the span of others on which it depends, where
 * the matrix has so many more rows than there are of those. */
double rank_tolerance(enum precision precision, int64_t spare_rows);

/* The 2-norm of a column in host memory, or DBL_MAX if that is less; infinite unless it is finite.
 */
double column_norm(struct view column);

/* A column of reals from -1 to 1. They are the same in every call, and so is a verdict from them.
 */
void fill_at_random(struct view x);

void call_fail_at_dependent_column(struct call *call, int64_t pivot);

/* The same, or else at the first zero on R's diagonal. */
void call_fail_for_rank(struct call *call, struct view r, int64_t pivot);

/* All of that, for an upper triangle from for_passes, in a call whose graph is idle. True if the
 * call has not failed. */
bool require_independent_columns(struct rank_probe *probe, struct view r);

/* Whether such a triangle's least singular value is over `share` times its Frobenius norm, which is
 * `norm`. A share far under the precision's epsilon may get a false no. */
bool is_far_from_singular(struct rank_probe *probe, struct view r, double norm, double share);

#endif
