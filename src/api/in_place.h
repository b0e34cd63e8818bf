/* Algorithms that overwrite blocks which their earlier tasks have read. The runtime cannot redo
 * just the work that a failed GPU lost of those, so they start again from a copy of A. */
#ifndef ASHLAR_API_IN_PLACE_H
#define ASHLAR_API_IN_PLACE_H

#include "api/call.h"

/* Starts a graph, lets `submit` give it the tasks, and finishes it; as often as GPUs fail. */
void run_in_place(struct call *call, struct problem problem,
                  void (*submit)(struct call *call, const void *argument), const void *argument);

/* The size of that copy. A triangle is packed. */
int64_t backup_bytes(struct view a);

#endif
