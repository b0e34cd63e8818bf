/* One matrix of a batch by the single routine's methods. Each takes a batch of one, and returns its
 * pivot. */
#ifndef ASHLAR_API_BATCH_ALONE_H
#define ASHLAR_API_BATCH_ALONE_H

#include "api/batch/batch.h"

/* In multiply-adds. */
double cost_of_one(const struct batch *batch);

/* On the calling thread, at any size, with the primitives' scratch and this much more. */
int64_t compute_here(const struct executor *x, const struct batch *one);
int64_t scratch_to_compute_here(const struct batch *batch);

/* Sets the call's options so that the graphs for such a matrix have the same devices and tiles with
 * any number of threads. */
void fix_graphs(struct call *call, const struct batch *batch);

/* A matrix that fails does not fail the call. */
int64_t compute_on_graphs(struct call *call, const struct batch *one);

#endif
