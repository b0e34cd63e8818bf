/* Bischof's incremental condition estimate, by which LAPACK's gelsy decides the rank. */
#ifndef ASHLAR_API_PIVOTED_QR_LEADING_RANK_H
#define ASHLAR_API_PIVOTED_QR_LEADING_RANK_H

#include "base/view.h"

/* The order of R's largest leading triangle that is not singular, and whose estimated condition
 * number is at most 1 / rcond. R is square and in host memory. `work` has two elements for each of
 * its columns. */
int64_t leading_rank(struct view r, double rcond, double _Complex *work);

#endif
