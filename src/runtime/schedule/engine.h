/* Runs one call's scheduler in real time: on the calling thread (the master), on workers, and on
 * the threads that drive the GPUs. One lock guards it all, and is never held across a kernel. With
 * a virtual clock, that runs the scheduler instead. */
#ifndef ASHLAR_RUNTIME_SCHEDULE_ENGINE_H
#define ASHLAR_RUNTIME_SCHEDULE_ENGINE_H

#include <ashlar/ashlar.h>

#include "runtime/schedule/journal.h"
#include "runtime/schedule/scheduler.h"
#include "runtime/schedule/workers.h"
#include "runtime/timing/timeline.h"

struct faults {
    uint64_t gpus;   /* bit g is set if device g has failed */
    char cause[224]; /* of the first */
};

struct outcome {
    ashlar_status status;
    int64_t pivot; /* the lowest that failed, or 0; with NOT_POSITIVE_DEFINITE, 0 is a failure
                      elsewhere */
    bool cancelled;
    bool irreversible; /* no run can be repeated */
    int64_t host_tasks, gpu_tasks, integer_tasks;
    struct faults faults;
};

void faults_add(struct faults *faults, int device, const char *cause);

struct progress {
    ashlar_progress_callback callback;
    void *user;
    double cost, done; /* in the kernels' multiply-adds */
    int64_t next_ns;
};

/* Makes the callback if it is due. A lock that is `held` is let go meanwhile. */
bool progress_cancels(struct progress *progress, pthread_mutex_t *held);

struct engine {
    /* Set before engine_start. */
    struct job job; /* threads and scratch_bytes; first, so that a job's address is its engine's */
    struct workers *workers;
    struct scheduler *scheduler; /* NULL runs each task at once, on the master */
    struct executor host;        /* with the master's scratch */
    struct progress progress;
    int gpu_count;
    struct gpu_threads *gpus;
    struct timeline timeline;
    struct virtual_clock *clock; /* NULL in real time */
    bool one_at_a_time;          /* a window of one task, to time each kernel alone */
    bool on_grid;                /* it takes the whole window, so that messages are posted early */

    struct outcome outcome;
    struct journal journal;
    pthread_mutex_t lock;
    struct bell master_bell, worker_bell;
    int window;        /* the part of the scheduler's that is used */
    int master_awaits; /* the master has work to do once no more than this many tasks are live */
    bool ending;
    bool failure_seen; /* by the master, which alone uses this, and needs no lock for it */
    int pending_count;
    struct task **pending; /* up to WINDOW: started, and awaiting their poll */
};

/* For the master. engine_start fails, with nothing left running, only if a GPU gets no thread. */
bool engine_start(struct engine *engine);
void engine_submit(struct engine *engine, const struct task *task);

/* Computes until every task is done. Then `outcome` may be read. */
void engine_wait(struct engine *engine);
void engine_stop(struct engine *engine);

/* Whether the journal has the number. */
bool engine_has_run(struct engine *engine, int64_t number);

/* After engine_wait: replaces the status. With ASHLAR_SUCCESS, tasks run again. */
void engine_set_status(struct engine *engine, ashlar_status status);

/* For the threads that run tasks, with the lock held. */

/* Records a failure. A GPU's outranks the others, and the lowest pivot wins. */
void engine_fail(struct engine *engine, ashlar_status status, int64_t pivot);

/* Whether the task's kernel is to be run, and not skipped because of a failure. */
bool engine_admit(struct engine *engine, struct task *task);

/* `pivot` is the kernel's result. */
void engine_finish(struct engine *engine, struct task *task, int64_t pivot);

/* Wakes the threads that have something to do. */
void engine_wake(struct engine *engine);

#endif
