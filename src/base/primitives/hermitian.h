/* Operations with a Hermitian matrix in host memory, of which one triangle is stored. */
#ifndef ASHLAR_BASE_PRIMITIVES_HERMITIAN_H
#define ASHLAR_BASE_PRIMITIVES_HERMITIAN_H

#include "base/primitives/executor.h"

/* The Hermitian matrix of which this is a triangle, in scratch. */
struct view op_mirrored(struct executor *x, struct view hermitian);

/* C += alpha A B, where A is Hermitian and given by its lower triangle. Takes
 * scratch for a square of A's order, or of HEMM_LEAF if that is less. */
enum { HEMM_LEAF = 32 };
void op_hemm(const struct executor *x, double alpha, struct view a, struct view b, struct view c);

#endif
