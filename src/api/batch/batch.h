/* One routine applied to many matrices of one size, which lie at equal distances in memory. */
#ifndef ASHLAR_API_BATCH_BATCH_H
#define ASHLAR_API_BATCH_BATCH_H

#include "api/call.h"
#include "base/batch.h"

/* Checks the count, the strides and any ipiv that is read, and then computes the batch. Its views
 * have been checked. */
void run_batch(struct call *call, const struct batch *batch);

/* For a checked batch with work to do, whose arrays are all in host memory. It writes every one of
 * the pivots, and fails the call at the first matrix that fails. */
void batch_on_host(struct call *call, const struct batch *batch);

/* Fails the call with the single routine's status. The index counts from 0. */
void batch_fail_at(struct call *call, const struct batch *batch, int64_t index, int64_t pivot);

#endif
