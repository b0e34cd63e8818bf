/* Where a call's time went, in seconds. */
#ifndef ASHLAR_RUNTIME_TIMING_TOTALS_H
#define ASHLAR_RUNTIME_TIMING_TOTALS_H

#include "runtime/task.h"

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

#endif
