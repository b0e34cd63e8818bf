/* Householder's factors of a tall matrix, from the Cholesky factor of its inner products. That is
 * half the work of plain QR, and as accurate while the columns are nearly orthogonal. */
#ifndef ASHLAR_API_PIVOTED_QR_FROM_CHOLESKY_H
#define ASHLAR_API_PIVOTED_QR_FROM_CHOLESKY_H

#include "api/pivoted_qr/steps.h"

enum { CHOLESKY_SQUARES = 4 };

/* Whether the trailing part is tall enough, and has no right-hand sides. */
bool may_finish_from_cholesky(const struct partial_qr *f);

/* L L^H = A^H A for the trailing part A. `work` is CHOLESKY_SQUARES squares side by side. False,
 * with only the norms changed, if A's columns are too far from orthogonal. */
bool finish_from_cholesky(struct partial_qr *f, struct view l, struct view work);

#endif
