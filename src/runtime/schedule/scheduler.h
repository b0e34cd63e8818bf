/* The task window, its dependencies and its ready queues: a state machine with no threads, no clock
 * and no allocation. It never touches an operand's data.
 *
 *     prepare, add -> (predecessors finish) -> ready -> take -> [issued] -> done
 *
 * A task follows every earlier task whose accesses overlap its own, unless both only read. */
#ifndef ASHLAR_RUNTIME_SCHEDULE_SCHEDULER_H
#define ASHLAR_RUNTIME_SCHEDULE_SCHEDULER_H

#include "base/memory.h"
#include "runtime/task.h"

enum { QUEUE_HOST, QUEUE_MASTER, QUEUE_FIRST_GPU };

static inline int gpu_queue(int gpu, enum stream_role role)
{
    return QUEUE_FIRST_GPU + gpu * STREAM_ROLES + (int)role;
}

struct scheduler;

/* For a window of this many tasks. NULL while the carver only counts. */
struct scheduler *scheduler_lay_out(int window, int gpus, struct carver *carver);

enum { MOST_PREPARED = 32 };

/* Copies the next task, and finds its predecessors. This is most of the work of adding it, and may
 * overlap another thread's call of any function below but scheduler_add. False if all the prepared
 * tasks must be added before there is room for another. */
bool scheduler_prepare(struct scheduler *s, const struct task *task);

/* Tasks that were prepared and not added. */
int scheduler_prepared(const struct scheduler *s);

/* Puts the oldest of them in the window. False if there is no room until more tasks are done. */
bool scheduler_add(struct scheduler *s);

/* Tasks that were added and are not done. */
int scheduler_live(const struct scheduler *s);

int scheduler_ready(const struct scheduler *s, int queue);

/* The most urgent ready task, the earliest among equals; or NULL. */
struct task *scheduler_take(struct scheduler *s, int queue);

/* A GPU task is now in its stream, as number `ticket` > 0. That releases its successors on the same
 * GPU, which find the ticket in `after`. */
void scheduler_issued(struct scheduler *s, struct task *task, uint64_t ticket);

void scheduler_done(struct scheduler *s, struct task *task);

#endif
