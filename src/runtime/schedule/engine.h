/* Runs one call's scheduler in real time: on the calling thread (the master), on workers, and on
 * any crew, such as the threads that drive GPUs. One lock guards it all, and is never held across a
 * kernel. */
#ifndef ASHLAR_RUNTIME_SCHEDULE_ENGINE_H
#define ASHLAR_RUNTIME_SCHEDULE_ENGINE_H

#include "runtime/progress.h"
#include "runtime/schedule/journal.h"
#include "runtime/schedule/scheduler.h"
#include "runtime/schedule/workers.h"

struct faults {
    uint64_t gpus;   /* bit g is set if device g has failed */
    char cause[224]; /* of the first */
};

/* Why no more kernels run. */
enum failure {
    FAILURE_NONE,
    FAILURE_BREAKDOWN, /* a kernel could not go on, here or in another process */
    FAILURE_CANCELLED,
    FAILURE_DEVICE,
};

struct outcome {
    enum failure failure;
    int64_t pivot; /* the lowest at which a kernel of this process broke down, or 0 */
    bool cancelled;
    bool irreversible; /* no run can be repeated */
    int64_t host_tasks, gpu_tasks, integer_tasks;
    struct faults faults;
};

void faults_add(struct faults *faults, int device, const char *cause);

/* Makes the callback if it is due. A lock that is `held` is let go meanwhile. */
bool progress_cancels(struct progress *progress, pthread_mutex_t *held);

/* One host thread's part in a graph. */
struct seat {
    int id; /* its lane in a trace */
    int64_t busy;
};

/* The layers above join in through these three, each the first member of its owner. All but `join`
 * are called with the lock held. */

/* Is told when each of the host's tasks ran. */
struct stopwatch {
    void (*ran)(struct stopwatch *stopwatch, struct seat *seat, const struct task *task,
                int64_t begin, int64_t end);
    struct seat master;
};

/* The threads that serve the GPUs' queues. */
struct crew {
    void (*wake)(struct crew *crew); /* those that have something to do */
    void (*join)(struct crew *crew); /* once the engine is ending */
};

/* Takes the place of all the threads. */
struct stand_in {
    void (*run_until)(struct stand_in *stand_in, int live); /* no more than so many are left */
    void (*submit)(struct stand_in *stand_in);              /* lets the time of that pass */
};

struct engine {
    /* Set before engine_start. */
    struct job job; /* threads and scratch_bytes; first, so that a job's address is its engine's */
    struct workers *workers;
    struct executor host; /* with the master's scratch */
    struct progress progress;
    struct stopwatch *stopwatch; /* these three may be NULL */
    struct crew *crew;
    struct stand_in *stand_in;

    /* Set by engine_lay_out. Without that, each task runs at once, on the master. */
    struct scheduler *scheduler;
    int window;
    struct task **pending; /* started, and awaiting their poll */

    struct outcome outcome;
    struct journal journal;
    pthread_mutex_t lock;
    struct bell master_bell, worker_bell;
    int master_awaits; /* the master has work to do once no more than this many tasks are live */
    bool ending;
    bool failure_seen; /* by the master, which alone uses this, and needs no lock for it */
    int burst;         /* likewise: the tasks that it prepares before it takes the lock again */
    int pending_count;
};

/* For the master. */

void engine_lay_out(struct engine *engine, int window, int gpus, struct carver *carver);
void engine_start(struct engine *engine);

/* The task may not start until a later call of this or of engine_wait. */
void engine_submit(struct engine *engine, const struct task *task);

/* Computes until every task is done. Then `outcome` may be read. */
void engine_wait(struct engine *engine);
void engine_stop(struct engine *engine);

/* Whether the journal has the number. */
bool engine_has_run(struct engine *engine, int64_t number);

/* After engine_wait: replaces the failure. With FAILURE_NONE, tasks run again. */
void engine_set_failure(struct engine *engine, enum failure failure);

/* For the threads that run tasks, with the lock held. */

/* Records a failure. A GPU's outranks the others, and the lowest pivot wins. */
void engine_fail(struct engine *engine, enum failure failure, int64_t pivot);

/* Whether the task's kernel is to be run, and not skipped because of a failure. */
bool engine_admit(struct engine *engine, struct task *task);

/* `pivot` is the kernel's result. */
void engine_finish(struct engine *engine, struct task *task, int64_t pivot);

/* Wakes the threads that have something to do. */
void engine_wake(struct engine *engine);

#endif
