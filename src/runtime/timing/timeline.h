/* Where a call's time went: it adds up the tasks' times, and hands them to a trace. It has no clock
 * or lock of its own. Times are in nanoseconds and totals in seconds. */
#ifndef ASHLAR_RUNTIME_TIMING_TIMELINE_H
#define ASHLAR_RUNTIME_TIMING_TIMELINE_H

#include "runtime/device/plugin.h"
#include "runtime/task.h"
#include "runtime/timing/trace.h"

struct work_total {
    int64_t tasks;
    double amount, seconds; /* the amount is task_amount's */
};

/* Kernels on a GPU overlap, so its `kernels` is the time in which at least one ran, and its
 * `copies` the time in which only copies did. The host's are sums over its threads. */
struct place_total {
    double kernels, copies, upload, download;
};

struct totals {
    double wall, busiest_thread;
    struct place_total host, gpus[MAX_GPUS]; /* by device */
    struct work_total host_work[WORK_KINDS], gpu_work[WORK_KINDS];
};

/* One host thread's part in a graph. */
struct seat {
    int id; /* its lane in a trace */
    int64_t busy;
};

struct gpu_activity {
    int device;
    unsigned running; /* a bit for each role */
    int64_t changed, begun[STREAM_ROLES];
};

struct timeline {
    struct totals *totals; /* NULL if nothing is timed; then call none of the functions below */
    struct trace *trace;   /* may be NULL */
    struct seat master;
    int64_t busiest;
    struct gpu_activity *gpus; /* by place */
};

void timeline_host_task(struct timeline *timeline, struct seat *seat, const struct task *task,
                        int64_t begin, int64_t end);

/* Times never go back. A task that has begun may be begun again, to no effect. */
void timeline_gpu_begin(struct timeline *timeline, const struct task *task, int64_t now);
void timeline_gpu_end(struct timeline *timeline, const struct task *task, int64_t now);

/* At the end of the graph. */
void timeline_close(struct timeline *timeline);

#endif
