/* Runs an engine's scheduler with no data and no threads: a task takes the time that a table of
 * rates gives it. A GPU runs one kernel at a time, and a more urgent stream interrupts a less
 * urgent one. Each GPU has a link of its own, which carries both directions at once. */
#ifndef ASHLAR_RUNTIME_TIMING_VIRTUAL_CLOCK_H
#define ASHLAR_RUNTIME_TIMING_VIRTUAL_CLOCK_H

#include "base/memory.h"
#include "runtime/graph_plan.h"
#include "runtime/timing/rates.h"
#include "runtime/timing/timeline.h"

/* Addresses for arrays that are never touched, and only need to be told apart. Region 0 is the
 * caller's. */
static inline char *virtual_region(int region)
{
    return (char *)((uintptr_t)(region + 1) << 54);
}

/* This thread's virtual time, in nanoseconds. It moves only while a virtual graph runs. */
int64_t virtual_now_ns(void);

/* The engine's stand-in, or NULL while the carver only counts. The timeline has totals. */
struct stand_in *virtual_clock_lay_out(const struct graph_plan *plan, struct engine *engine,
                                       struct timeline *timeline, struct carver *host);

#endif
