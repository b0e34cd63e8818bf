/* Batches with arrays in device memory. */
#ifndef ASHLAR_API_BATCH_DEVICE_H
#define ASHLAR_API_BATCH_DEVICE_H

#include "api/batch/batch.h"

/* As batch_on_host, where the call has an array on a GPU. What that GPU cannot or may not compute,
 * or declines, the host does on copies of a few matrices at a time. */
void batch_on_device(struct call *call, const struct batch *batch);

#endif
