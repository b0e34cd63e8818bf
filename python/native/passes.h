/* Passes over a host matrix, in the form of routines. NumPy's own take a temporary array, and on a
 * small matrix longer than its factorization. letters[0] names a triangle, L or U. */
#ifndef ASHLAR_PYTHON_PASSES_H
#define ASHLAR_PYTHON_PASSES_H

#include "job.h"

/* The pivot is 1 if A has an infinity or NaN. */
ashlar_status scan(const struct job *job);

/* The figure is the 1-norm of a square A, with |re| + |im| for the size of a complex number. With a
 * letter it is that of the Hermitian matrix whose triangle A holds. */
ashlar_status norm(const struct job *job);

/* Sets all but the triangle to zero. */
ashlar_status trim(const struct job *job);

/* The pivot has a bit for each of these that holds of a square A. */
enum { IS_LOWER = 1, IS_UPPER = 2, IS_HERMITIAN = 4 };
ashlar_status classify(const struct job *job);

/* Makes A symmetric from the triangle, or if letters[1] is C, Hermitian. */
ashlar_status mirror(const struct job *job);

#endif
