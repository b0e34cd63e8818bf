/* Level-3 operations on any executor. They take views in either orientation, empty ones too, and
 * reduce each call to the one form that the primitives accept. */
#ifndef ASHLAR_BASE_PRIMITIVES_OPERATIONS_H
#define ASHLAR_BASE_PRIMITIVES_OPERATIONS_H

#include "base/primitives/executor.h"

/* C = alpha A B + beta C, where beta is 0 or 1. */
void op_gemm(const struct executor *x, double alpha, struct view a, struct view b, double beta,
             struct view c);

/* C = alpha A A^H + beta C, on the triangle that C's shape names. */
void op_herk(const struct executor *x, double alpha, struct view a, double beta, struct view c);

/* B = alpha B T, for a triangular T. Takes trmm_scratch_bytes(). */
void op_trmm(const struct executor *x, double alpha, struct view t, struct view b);
int64_t trmm_scratch_bytes(enum precision precision, int64_t order);

/* Copies the elements within the shape of `from`. */
void op_copy(const struct executor *x, struct view from, struct view to);

/* Writes a square triangle in full: its zeros, and its ones if it is unit. */
void op_expand(const struct executor *x, struct view triangle, struct view to);

/* The same, into scratch. The result keeps the shape, as a hint to op_gemm. */
struct view op_expanded(struct executor *x, struct view triangle);

/* B = T^-1 B */
static inline void op_solve(const struct executor *x, struct view t, struct view b)
{
    x->ops->trsm(x, view_adjoint(t), view_adjoint(b));
}

#endif
