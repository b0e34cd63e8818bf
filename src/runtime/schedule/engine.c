#include "runtime/schedule/engine.h"

#include <stdio.h>
#include <unistd.h>

#include "base/stack.h"

enum { PROGRESS_PERIOD_NS = 50000000, POLL_PERIOD_NS = 20000 };

void faults_add(struct faults *faults, int device, const char *cause)
{
    if (!faults->gpus)
        snprintf(faults->cause, sizeof faults->cause, "GPU %d: %s", device, cause);
    faults->gpus |= UINT64_C(1) << device;
}

void engine_fail(struct engine *engine, enum failure failure, int64_t pivot)
{
    struct outcome *outcome = &engine->outcome;
    if (!outcome->failure || failure == FAILURE_DEVICE)
        outcome->failure = failure;
    if (pivot && (!outcome->pivot || pivot < outcome->pivot))
        outcome->pivot = pivot;
    outcome->cancelled |= failure == FAILURE_CANCELLED;
}

bool engine_admit(struct engine *engine, struct task *task)
{
    task->after_failure = engine->outcome.failure != FAILURE_NONE;
    unsigned exempt = KERNEL_COMMUNICATES;
    if (engine->outcome.failure == FAILURE_BREAKDOWN)
        exempt |= KERNEL_TRANSFER;
    task->skipped = task->after_failure && !(task->kernel->flags & exempt);
    engine->outcome.irreversible |= !task->skipped && task->kernel->flags & KERNEL_IRREVERSIBLE;
    return !task->skipped;
}

static void account(struct engine *engine, const struct task *task, int64_t pivot)
{
    if (pivot)
        engine_fail(engine, FAILURE_BREAKDOWN, task->pivot_offset + pivot);
    if (task->kernel->flags & KERNEL_COPY || task->skipped)
        return;
    ++*(task->place == HOST ? &engine->outcome.host_tasks : &engine->outcome.gpu_tasks);
    engine->outcome.integer_tasks += task->kernel->work == WORK_INTEGER;
    if (task->number)
        journal_add(&engine->journal, task->number);
    if (engine->progress.callback)
        engine->progress.done += task->kernel->cost(task);
}

void engine_wake(struct engine *engine)
{
    const struct scheduler *s = engine->scheduler;
    int ready = scheduler_ready(s, QUEUE_HOST);
    bell_ring(&engine->worker_bell, ready);
    if (ready || scheduler_ready(s, QUEUE_MASTER) || scheduler_live(s) <= engine->master_awaits)
        bell_ring(&engine->master_bell, 1);
    if (engine->crew)
        engine->crew->wake(engine->crew);
}

void engine_finish(struct engine *engine, struct task *task, int64_t pivot)
{
    account(engine, task, pivot);
    scheduler_done(engine->scheduler, task);
    engine_wake(engine);
}

struct kernel_run {
    const struct executor *x;
    const struct task *task;
    int64_t pivot;
};

static void call_kernel(void *argument)
{
    struct kernel_run *run = argument;
    run->pivot = run->task->kernel->run(run->x, run->task);
}

/* Lets go of the lock for the length of the kernel. The master passes no seat. */
static int64_t run_kernel(struct engine *engine, const struct executor *x, struct seat *seat,
                          const struct task *task)
{
    bool timed = engine->stopwatch;
    pthread_mutex_unlock(&engine->lock);
    int64_t begin = timed ? now_ns() : 0;
    struct kernel_run run = {x, task, 0};
    ashlar_private_run_deep(call_kernel, &run);
    int64_t end = timed ? now_ns() : 0;
    pthread_mutex_lock(&engine->lock);
    if (timed)
        engine->stopwatch->ran(engine->stopwatch, seat ? seat : &engine->stopwatch->master, task,
                               begin, end);
    return run.pivot;
}

static void run_on_host(struct engine *engine, const struct executor *x, struct seat *seat,
                        struct task *task)
{
    if (!engine_admit(engine, task)) {
        engine_finish(engine, task, 0);
        return;
    }
    int64_t pivot = task->kernel->run ? run_kernel(engine, x, seat, task) : 0;
    if (task->kernel->poll)
        engine->pending[engine->pending_count++] = task;
    else
        engine_finish(engine, task, pivot);
}

static void serve(struct job *job, char *scratch)
{
    struct engine *engine = (struct engine *)job;
    struct executor x = engine->host;
    struct seat seat = {.id = engine->stopwatch ? gettid() : 0};
    x.scratch = scratch;
    pthread_mutex_lock(&engine->lock);
    while (!engine->ending && !workers_crowded(engine->workers, job)) {
        struct task *task = scheduler_take(engine->scheduler, QUEUE_HOST);
        if (task)
            run_on_host(engine, &x, &seat, task);
        else
            bell_wait(&engine->worker_bell, &engine->lock, workers_spin(engine->workers), FOREVER);
    }
    pthread_mutex_unlock(&engine->lock);
}

bool progress_cancels(struct progress *progress, pthread_mutex_t *held)
{
    if (!progress->callback || now_ns() < progress->next_ns)
        return false;
    double fraction = progress->done < progress->cost ? progress->done / progress->cost : 1;
    if (held)
        pthread_mutex_unlock(held);
    bool cancels = progress->callback(progress->user, fraction) != 0;
    if (held)
        pthread_mutex_lock(held);
    progress->next_ns = now_ns() + PROGRESS_PERIOD_NS;
    return cancels;
}

static void report_progress(struct engine *engine)
{
    if (!engine->outcome.failure && progress_cancels(&engine->progress, &engine->lock))
        engine_fail(engine, FAILURE_CANCELLED, 0);
}

/* Starts the master-only tasks that are ready, and finishes those whose hooks say so. */
static void advance_master_tasks(struct engine *engine)
{
    struct task *task;
    while ((task = scheduler_take(engine->scheduler, QUEUE_MASTER)))
        run_on_host(engine, &engine->host, NULL, task);
    for (int i = engine->pending_count - 1; i >= 0; i--) {
        task = engine->pending[i];
        pthread_mutex_unlock(&engine->lock);
        enum task_state state = task->kernel->poll(task);
        pthread_mutex_lock(&engine->lock);
        if (state == TASK_ABANDONED)
            engine_fail(engine, FAILURE_BREAKDOWN, 0);
        if (state != TASK_RUNNING) {
            engine->pending[i] = engine->pending[--engine->pending_count];
            engine_finish(engine, task, 0);
        }
    }
}

static void master_sleep(struct engine *engine, int live)
{
    int64_t timeout = engine->pending_count       ? POLL_PERIOD_NS
                      : engine->progress.callback ? PROGRESS_PERIOD_NS
                                                  : FOREVER;
    enum spin spin = engine->pending_count ? NO_SPIN : workers_spin(engine->workers);
    engine->master_awaits = live;
    bell_wait(&engine->master_bell, &engine->lock, spin, timeout);
}

static void compute_until(struct engine *engine, int live)
{
    if (engine->stand_in) {
        engine->stand_in->run_until(engine->stand_in, live);
        return;
    }
    for (;;) {
        report_progress(engine);
        advance_master_tasks(engine);
        if (scheduler_live(engine->scheduler) <= live)
            return;
        struct task *task = scheduler_take(engine->scheduler, QUEUE_HOST);
        if (task)
            run_on_host(engine, &engine->host, NULL, task);
        else if (!scheduler_ready(engine->scheduler, QUEUE_MASTER))
            master_sleep(engine, live);
    }
}

static void add_prepared(struct engine *engine)
{
    struct scheduler *s = engine->scheduler;
    compute_until(engine, engine->window - 1);
    if (engine->stand_in)
        engine->stand_in->submit(engine->stand_in);
    while (scheduler_prepared(s)) {
        if (!scheduler_add(s)) {
            engine_wake(engine);
            compute_until(engine, scheduler_live(s) - 1);
        }
    }
    engine_wake(engine);
}

/* The master needs the lock as often as all the workers together, but gets it only as often as any
 * one. So while they have tasks enough, it adds several at a time. */
void engine_submit(struct engine *engine, const struct task *task)
{
    struct scheduler *s = engine->scheduler;
    if (s && scheduler_prepare(s, task) && scheduler_prepared(s) < engine->burst)
        return;
    pthread_mutex_lock(&engine->lock);
    if (s) {
        add_prepared(engine);
        if (engine->job.threads > 1 && !engine->crew && !engine->stand_in)
            engine->burst = scheduler_live(s);
    } else {
        report_progress(engine);
        if (!engine->outcome.failure)
            account(engine, task, run_kernel(engine, &engine->host, NULL, task));
    }
    engine->failure_seen = engine->outcome.failure != FAILURE_NONE;
    pthread_mutex_unlock(&engine->lock);
}

void engine_wait(struct engine *engine)
{
    if (!engine->scheduler)
        return;
    pthread_mutex_lock(&engine->lock);
    if (scheduler_prepared(engine->scheduler))
        add_prepared(engine);
    compute_until(engine, 0);
    engine->burst = 0;
    pthread_mutex_unlock(&engine->lock);
}

bool engine_has_run(struct engine *engine, int64_t number)
{
    pthread_mutex_lock(&engine->lock);
    bool has = journal_has(&engine->journal, number);
    pthread_mutex_unlock(&engine->lock);
    return has;
}

void engine_set_failure(struct engine *engine, enum failure failure)
{
    pthread_mutex_lock(&engine->lock);
    engine->outcome.failure = failure;
    engine->failure_seen = failure != FAILURE_NONE;
    pthread_mutex_unlock(&engine->lock);
}

void engine_lay_out(struct engine *engine, int window, int gpus, struct carver *carver)
{
    engine->window = window;
    engine->scheduler = scheduler_lay_out(window, gpus, carver);
    engine->pending = carve(carver, window * (int64_t)sizeof(struct task *));
}

void engine_start(struct engine *engine)
{
    engine->lock = BRIEF_LOCK;
    engine->job.serve = serve;
    if (!engine->stand_in)
        workers_open(engine->workers, &engine->job);
}

void engine_stop(struct engine *engine)
{
    if (engine->scheduler) {
        pthread_mutex_lock(&engine->lock);
        engine->ending = true;
        bell_ring(&engine->worker_bell, engine->job.threads);
        engine_wake(engine);
        pthread_mutex_unlock(&engine->lock);
    }
    if (engine->crew)
        engine->crew->join(engine->crew);
    if (!engine->stand_in)
        workers_close(engine->workers, &engine->job);
    journal_free(&engine->journal);
    pthread_mutex_destroy(&engine->lock);
}
