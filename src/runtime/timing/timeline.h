/* Adds up the tasks' times, which are in nanoseconds, and hands them to a trace. It has no clock or
 * lock of its own. */
#ifndef ASHLAR_RUNTIME_TIMING_TIMELINE_H
#define ASHLAR_RUNTIME_TIMING_TIMELINE_H

#include "runtime/matrix.h"
#include "runtime/schedule/engine.h"
#include "runtime/timing/totals.h"
#include "runtime/timing/trace.h"

struct gpu_activity {
    int device;
    unsigned running; /* a bit for each role */
    int64_t changed, begun[STREAM_ROLES];
};

struct timeline {
    struct stopwatch stopwatch;
    struct totals *totals; /* NULL if nothing is timed; then call none of the functions below */
    struct trace *trace;   /* may be NULL */
    int64_t busiest;
    struct gpu_activity *gpus; /* by place */
    struct matrix *matrices;   /* the graph's */
    int matrix_count;
};

/* For the stopwatch. */
void timeline_host_task(struct stopwatch *stopwatch, struct seat *seat, const struct task *task,
                        int64_t begin, int64_t end);

/* Times never go back. A task that has begun may be begun again, to no effect. */
void timeline_gpu_begin(struct timeline *timeline, const struct task *task, int64_t now);
void timeline_gpu_end(struct timeline *timeline, const struct task *task, int64_t now);

/* At the end of the graph. */
void timeline_close(struct timeline *timeline);

#endif
