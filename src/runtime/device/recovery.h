/* Finishing an algorithm after a GPU has failed, by running its loop again.
 *
 * Requests are numbered as they are submitted, and every run gives them the same numbers. What the
 * homes hold is known exactly: the journal has the host's tasks, and `accepted` has each GPU
 * column's last arrival. A later run drops those requests, and gives the failed GPU's others to
 * the remaining GPUs, or to the host if there are none. */
#ifndef ASHLAR_RUNTIME_DEVICE_RECOVERY_H
#define ASHLAR_RUNTIME_DEVICE_RECOVERY_H

#include "runtime/device/fleet.h"

/* Whether the home holds the work of the request with this number and output. */
bool recovery_has_result(struct fleet *fleet, int64_t number, struct block output);

/* As graph_must_rerun, once the tasks are done. */
bool recovery_must_rerun(struct fleet *fleet, bool replayable);

#endif
