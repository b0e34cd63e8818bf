/* Notices other programs on the job's cores, since a trial beside them does not time the machine.
 */
#ifndef ASHLAR_AUTOTUNE_TRIALS_WATCH_H
#define ASHLAR_AUTOTUNE_TRIALS_WATCH_H

#include <sched.h>
#include <stdbool.h>

/* All zeros is a watch that notices nothing. */
struct watch {
    /* The time that other programs have had on the CPUs, since some fixed moment. */
    double (*others_seconds)(const cpu_set_t *cpus);
    cpu_set_t cpus;
    int cores; /* the physical ones that hold those CPUs */

    double patience, lost; /* seconds that may go, and have gone, to spoilt trials and to waiting */
    struct reading {
        double time, others;
    } older, newer;
};

void watch_begin(struct watch *watch, double patience);

/* Whether a trial on this many threads, from `start` until now, was spoilt. If so, returns once the
 * cores are free again. Fails, with the cause, when patience runs out. */
bool watch_must_repeat(struct watch *watch, int threads, double start);

#endif
