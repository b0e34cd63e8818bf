/* Runs an engine's scheduler with no data and no threads: a task takes the time that a table of
 * rates gives it. A GPU runs one kernel at a time, and a more urgent stream interrupts a less
 * urgent one. Each GPU has a link of its own, which carries both directions at once. */
#ifndef ASHLAR_RUNTIME_TIMING_VIRTUAL_CLOCK_H
#define ASHLAR_RUNTIME_TIMING_VIRTUAL_CLOCK_H

#include "base/memory.h"
#include "runtime/schedule/engine.h"
#include "runtime/timing/rates.h"

/* Addresses for arrays that are never touched, and only need to be told apart. Region 0 is the
 * caller's. */
static inline char *virtual_region(int region)
{
    return (char *)((uintptr_t)(region + 1) << 54);
}

/* This thread's virtual time, in nanoseconds. It moves only while a virtual graph runs. */
int64_t virtual_now_ns(void);

/* NULL while the carver only counts. The engine is timed, and its devices are set. */
struct virtual_clock *virtual_clock_lay_out(const struct engine *engine,
                                            const struct machine_rates *machine,
                                            struct carver *host);

/* Returns when the master is free and at most `live` tasks are left. */
void virtual_clock_run(struct engine *engine, int live);

/* The master adds a task to a window that has room. */
void virtual_clock_submit(struct engine *engine, const struct task *task);

#endif
