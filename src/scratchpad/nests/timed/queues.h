/* What each simulated core did, and a replay of it in which cores and DMA channels queue for main
 * memory. A core has one channel, which makes its transfers in order, a burst at a time. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_TIMED_QUEUES_H
#define ASHLAR_SCRATCHPAD_NESTS_TIMED_QUEUES_H

#include "scratchpad/nests/description.h"

enum step_kind {
    STEP_LINES,    /* the cache moves `lines` to or from main memory */
    STEP_TRANSFER, /* starts to move `value` bytes of `level`, which span `lines` of main memory */
    STEP_WAIT      /* for the transfer that is step number `value` */
};

struct core_step {
    float cycles; /* that the core works or stalls for, before the step */
    unsigned char kind, level;
    int32_t lines, value;
};

struct core_log {
    struct core_step *steps;
    int64_t count, capacity;
    bool lost; /* a step was dropped for want of memory */
};

/* Returns the step's number. */
int32_t core_log_add(struct core_log *log, struct core_step step);

/* The cycles until the last core has ended, or NaN if a step was lost. It empties the logs, but
 * keeps their memory. */
double queues_replay(const struct description *chip, struct core_log *logs, int64_t cores);

#endif
