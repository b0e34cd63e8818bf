/* QR with column pivoting, in LAPACK's greedy order. */
#ifndef ASHLAR_API_PIVOTED_QR_PIVOTED_QR_H
#define ASHLAR_API_PIVOTED_QR_PIVOTED_QR_H

#include "api/pivoted_qr/steps.h"

/* All the vectors for pivoting but `order`. */
void partial_qr_lay_out(struct partial_qr *f, struct carver *carver);

/* From `order` as jpvt is on entry, and with A far from overflow. It stops once no column is longer
 * than `share` times R's first element. */
void factor_with_pivoting(struct partial_qr *f, double share);

/* Multiply-adds, for progress: one round. */
double pivoting_cost(int64_t rows, int64_t cols);

/* geqp3, with A and tau in host memory. It goes on from `done` reflectors of direct_geqp3. */
void run_pivoted_qr(struct call *call, struct view a, int64_t *jpvt, struct view tau, int64_t done);

#endif
