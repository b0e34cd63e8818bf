/* The task window, its dependencies and its ready queues: a state machine with no threads, no clock
 * and no allocation. It never touches an operand's data.
 *
 *     add -> (predecessors finish) -> ready -> take -> [issued] -> done
 *
 * A task follows every earlier task whose accesses overlap its own, unless both only read. */
#ifndef ASHLAR_RUNTIME_SCHEDULE_SCHEDULER_H
#define ASHLAR_RUNTIME_SCHEDULE_SCHEDULER_H

#include "runtime/task.h"

enum { WINDOW = 2048 };

enum { QUEUE_HOST, QUEUE_MASTER, QUEUE_FIRST_GPU };

static inline int gpu_queue(int gpu, enum stream_role role)
{
    return QUEUE_FIRST_GPU + gpu * STREAM_ROLES + (int)role;
}

struct scheduler;

int64_t scheduler_bytes(int gpus);

/* `memory` holds scheduler_bytes(gpus), in any state. */
struct scheduler *scheduler_init(void *memory, int gpus);

/* Tasks that were added and are not done: at most WINDOW. */
int scheduler_live(const struct scheduler *s);

/* Copies the task into the window, which must have room. */
void scheduler_add(struct scheduler *s, const struct task *task);

int scheduler_ready(const struct scheduler *s, int queue);

/* The most urgent ready task, the earliest among equals; or NULL. */
struct task *scheduler_take(struct scheduler *s, int queue);

/* A GPU task is now in its stream, as number `ticket` > 0. That releases its successors on the same
 * GPU, which find the ticket in `after`. */
void scheduler_issued(struct scheduler *s, struct task *task, uint64_t ticket);

void scheduler_done(struct scheduler *s, struct task *task);

#endif
