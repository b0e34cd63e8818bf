/* The tasks in flight on a GPU's streams, real or virtual. */
#ifndef ASHLAR_RUNTIME_SCHEDULE_LANES_H
#define ASHLAR_RUNTIME_SCHEDULE_LANES_H

#include "runtime/schedule/scheduler.h"

/* One stream. A GPU has an array of them, indexed by role. */
struct lane {
    uint64_t issued, retired; /* tickets */
    struct task *in_flight[STREAM_EVENTS];
};

static inline int event_of(uint64_t ticket)
{
    return (int)((ticket - 1) % STREAM_EVENTS);
}

/* A solver stream reports one pivot at a time. */
static inline bool lane_can_issue(const struct lane *lanes, const struct scheduler *scheduler,
                                  int place, enum stream_role role)
{
    return lanes[role].issued - lanes[role].retired < (role == STREAM_SOLVER ? 1 : STREAM_EVENTS) &&
           scheduler_ready(scheduler, gpu_queue(place, role));
}

static inline void lane_issue(struct lane *lanes, struct scheduler *scheduler, struct task *task)
{
    struct lane *lane = &lanes[task->role];
    lane->in_flight[event_of(++lane->issued)] = task;
    scheduler_issued(scheduler, task, lane->issued);
}

/* The oldest task in flight, or NULL. */
static inline struct task *lane_head(const struct lane *lane)
{
    return lane->retired < lane->issued ? lane->in_flight[event_of(lane->retired + 1)] : NULL;
}

/* Whether every ticket that the task follows has retired. */
static inline bool lanes_let_run(const struct lane *lanes, const struct task *task)
{
    for (int role = 0; role < STREAM_ROLES; role++)
        if (task->after[role] > lanes[role].retired)
            return false;
    return true;
}

#endif
