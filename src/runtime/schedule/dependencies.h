/* Finds the earlier tasks that a new one must follow: those whose accesses overlap its own, unless
 * both only read. That depends on the order of submission alone, so the master does it with no
 * lock. A task is known by its slot in the window, and is forgotten when the slot is used again. */
#ifndef ASHLAR_RUNTIME_SCHEDULE_DEPENDENCIES_H
#define ASHLAR_RUNTIME_SCHEDULE_DEPENDENCIES_H

#include "base/memory.h"
#include "runtime/task.h"

struct dependencies;

struct predecessors {
    int count;
    int *slots;
};

/* NULL while the carver only counts. */
struct dependencies *dependencies_lay_out(int slots, struct carver *carver);

/* Each is listed once, and may have ended. Most of those that the task follows through another are
 * left out. The list lasts until the next call. */
struct predecessors dependencies_add(struct dependencies *d, int slot, const struct task *task);

#endif
