/* Algorithms that overwrite blocks which their earlier tasks have read. The runtime cannot redo
 * just the work that a failed GPU lost of those, so they start again from a copy of A. */
#ifndef ASHLAR_API_IN_PLACE_H
#define ASHLAR_API_IN_PLACE_H

#include "api/call.h"

/* Starts a graph, lets `submit` give it the tasks, and finishes it; as often as GPUs fail. */
void run_in_place(struct call *call, struct problem problem,
                  void (*submit)(struct call *call, const void *argument), const void *argument);

/* Makes the problem's copy of A if it is needed, and frees it if not. False if out of memory or
 * cancelled. This comes before the graph starts, since the graph then holds the workers. */
bool backup_prepare(struct call *call, const struct problem *problem, bool needed);

#endif
