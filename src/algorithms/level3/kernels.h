/* The tile kernels of Cholesky, the triangular solves and the inverse. Each is written once, for
 * the host and the GPUs. Operands are listed in order, and all but the first are only read. */
#ifndef ASHLAR_ALGORITHMS_LEVEL3_KERNELS_H
#define ASHLAR_ALGORITHMS_LEVEL3_KERNELS_H

#include "runtime/task.h"

/* A: A = L L^H */
extern const struct kernel potf2_kernel;

/* B, T: B = B T^-1 */
extern const struct kernel trsm_kernel;

/* C, A, B: C += alpha A B. If C is a lower trapezoid, B is the adjoint of A's first rows. */
extern const struct kernel gsmm_kernel;

/* B, T: B = alpha B T */
extern const struct kernel trmm_kernel;

/* C, A, B: C += alpha A B, where A is Hermitian and given by its lower triangle */
extern const struct kernel hemm_kernel;

/* T: T = alpha T^-1 */
extern const struct kernel trtri_kernel;

/* L: the lower triangle of L^H L replaces L */
extern const struct kernel lauum_kernel;

/* A: A = 0, or the identity if it is unit */
extern const struct kernel clear_kernel;

/* A; B: A = B, and A += B. */
extern const struct kernel assign_kernel, add_kernel;

/* A, pivots: A = P^T A, or with a negative alpha, P A */
extern const struct kernel laswp_kernel;

/* Enough for trmm, hemm, trtri and lauum on triangles up to this order. The others take none. */
int64_t level3_scratch_bytes(enum precision precision, int64_t order);

#endif
