/* The host's copies to and from pinned buffers, which no core reads soon after. */
#ifndef ASHLAR_RUNTIME_DEVICE_FAR_COPY_H
#define ASHLAR_RUNTIME_DEVICE_FAR_COPY_H

#include "runtime/task.h"

/* As run_copy, for a full view or a lower trapezoid. Memory's bandwidth limits these copies, so
 * long columns are written without first being read into the cache. */
int64_t run_far_copy(const struct executor *x, const struct task *task);

#endif
