/* A context's persistent worker threads, and how they are shared among its callers.
 *
 * Every caller computes too, so a worker serves a job only while callers and serving workers
 * together are within the thread count. */
#ifndef ASHLAR_RUNTIME_SCHEDULE_WORKERS_H
#define ASHLAR_RUNTIME_SCHEDULE_WORKERS_H

#include <fenv.h>

#include "base/threads.h"

/* One call's request for help. */
struct job {
    /* Runs tasks until the job ends or workers_crowded() holds. */
    void (*serve)(struct job *job, char *scratch);
    int64_t scratch_bytes;
    int threads; /* the caller included */

    int wanted, serving;
    fenv_t arithmetic; /* the caller's rounding and denormal modes, which the workers take */
    int raised;        /* the workers' floating-point flags, which the caller gets */
    struct job *next;
};

/* It starts as zeros, but for the lock. */
struct workers {
    pthread_mutex_t lock;
    struct bell hiring, leaving;
    struct worker *started;
    int count;
    struct job *jobs;
    atomic_int active;  /* callers and serving workers */
    int64_t kept_until; /* until then, a caller that has just left counts too */
    bool stopping;
};

/* Joins the threads. No job may be open. */
void workers_destroy(struct workers *workers);

/* Counts the caller as active and, if job->threads > 1, offers the job. Lowers job->threads if
 * fewer threads could be started. */
void workers_open(struct workers *workers, struct job *job);

/* No more workers will join the job. */
void workers_withdraw(struct workers *workers, struct job *job);

/* Returns once no worker is serving the job. Its `serve` must be on its way out. */
void workers_close(struct workers *workers, struct job *job);

bool workers_crowded(struct workers *workers, const struct job *job);

/* How a job's threads wait: they spin only while each has a core. */
enum spin workers_spin(struct workers *workers);

#endif
