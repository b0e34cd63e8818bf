#include "runtime/device/gpu_threads.h"

#include <sys/prctl.h>

enum { POLL_PERIOD_NS = 10000 };

static bool can_issue(const struct gpu_threads *threads, enum stream_role role)
{
    return lane_can_issue(threads->lanes, threads->engine->scheduler, threads->place, role);
}

/* A task is taken to start once all that it follows is seen to have ended. */
static void time_start(struct gpu_threads *threads, const struct task *task)
{
    if (threads->timeline->totals && task && lanes_let_run(threads->lanes, task))
        timeline_gpu_begin(threads->timeline, task, now_ns());
}

static bool has_work(const struct gpu_thread *thread)
{
    for (enum stream_role role = thread->first_role; role <= thread->last_role; role++)
        if (can_issue(thread->owner, role))
            return true;
    return thread->owner->engine->ending;
}

static void record_fault(struct gpu_threads *threads, struct stream *stream)
{
    faults_add(&threads->engine->outcome.faults, threads->gpu->device,
               threads->gpu->driver->failure(stream));
    threads->broken = true;
    engine_fail(threads->engine, FAILURE_DEVICE, 0);
}

static void finish(struct gpu_threads *threads, struct task *task, bool arrived, int64_t pivot)
{
    if (threads->timeline->totals && (arrived || !lane_head(&threads->lanes[task->role])))
        timeline_gpu_end(threads->timeline, task, now_ns());
    for (int role = 0; role < STREAM_ROLES; role++)
        time_start(threads, lane_head(&threads->lanes[role]));
    engine_finish(threads->engine, task, pivot);
}

/* A skipped kernel still waits and records, since later tasks are ordered through its event. */
static bool enqueue(struct gpu_threads *threads, struct task *task, uint64_t ticket)
{
    const struct device_driver *driver = threads->gpu->driver;
    const struct executor *x = &threads->executors[task->role];
    bool admitted = engine_admit(threads->engine, task);
    for (enum stream_role other = 0; other < STREAM_ROLES; other++)
        if (other == task->role || task->after[other] <= threads->lanes[other].retired)
            task->after[other] = 0;

    pthread_mutex_unlock(&threads->engine->lock);
    for (enum stream_role other = 0; other < STREAM_ROLES; other++)
        if (task->after[other])
            driver->wait(x->stream, threads->gpu->streams[other], event_of(task->after[other]));
    if (admitted)
        task->kernel->run(x, task);
    bool enqueued = driver->record(x->stream, event_of(ticket));
    if (!enqueued)
        driver->drain(x->stream);
    pthread_mutex_lock(&threads->engine->lock);
    return enqueued;
}

static void issue(struct gpu_threads *threads, enum stream_role role)
{
    struct engine *engine = threads->engine;
    struct lane *lane = &threads->lanes[role];
    struct task *task = scheduler_take(engine->scheduler, gpu_queue(threads->place, role));
    if (!lane_head(lane))
        time_start(threads, task);
    if (threads->broken || !enqueue(threads, task, lane->issued + 1)) {
        record_fault(threads, threads->executors[role].stream);
        finish(threads, task, false, 0);
        return;
    }
    lane_issue(threads->lanes, engine->scheduler, task);
    time_start(threads, lane_head(lane));
    engine_wake(engine);
}

/* Finishes the lane's oldest task, if the GPU has. */
static bool retire(struct gpu_threads *threads, enum stream_role role)
{
    const struct device_driver *driver = threads->gpu->driver;
    struct lane *lane = &threads->lanes[role];
    struct stream *stream = threads->executors[role].stream;
    if (lane->retired == lane->issued)
        return false;
    int event = event_of(lane->retired + 1);

    pthread_mutex_unlock(&threads->engine->lock);
    enum event_state state = driver->poll(stream, event);
    int64_t pivot = state == EVENT_FIRED && role == STREAM_SOLVER ? driver->pivot(stream) : 0;
    if (state == EVENT_FAILED)
        driver->drain(stream);
    pthread_mutex_lock(&threads->engine->lock);

    if (state == EVENT_PENDING)
        return false;
    if (state == EVENT_FAILED)
        record_fault(threads, stream);
    lane->retired++;
    finish(threads, lane->in_flight[event], state == EVENT_FIRED, pivot);
    return true;
}

static void drive(void *argument)
{
    struct gpu_thread *thread = argument;
    struct gpu_threads *threads = thread->owner;
    struct engine *engine = threads->engine;
    prctl(PR_SET_TIMERSLACK, 1000L); /* the default slack is five poll periods */
    for (enum stream_role role = thread->first_role; role <= thread->last_role; role++)
        threads->gpu->driver->attach(threads->gpu->streams[role]);

    pthread_mutex_lock(&engine->lock);
    while (!engine->ending) {
        bool in_flight = false;
        for (enum stream_role role = thread->first_role; role <= thread->last_role; role++) {
            while (retire(threads, role))
                continue;
            if (can_issue(threads, role))
                issue(threads, role);
            in_flight |= threads->lanes[role].retired < threads->lanes[role].issued;
        }
        if (!has_work(thread))
            bell_wait(&thread->bell, &engine->lock, NO_SPIN, in_flight ? POLL_PERIOD_NS : FOREVER);
    }
    pthread_mutex_unlock(&engine->lock);
}

void gpu_threads_init(struct gpu_threads *threads, struct engine *engine, struct timeline *timeline,
                      int place)
{
    threads->engine = engine;
    threads->timeline = timeline;
    threads->place = place;
    threads->broken = false;
    for (int role = 0; role < STREAM_ROLES; role++) {
        threads->lanes[role] = (struct lane){0};
        struct memory scratch = threads->scratch[role];
        threads->executors[role] = (struct executor){.ops = &threads->gpu->driver->primitives,
                                                     .stream = threads->gpu->streams[role],
                                                     .scratch = scratch.data,
                                                     .scratch_end = scratch.data + scratch.bytes,
                                                     .inner_block = INT64_MAX,
                                                     .methods = threads->methods};
    }
    threads->threads[0] = (struct gpu_thread){
        .owner = threads, .first_role = STREAM_UPLOAD, .last_role = STREAM_PANEL};
    threads->threads[1] = (struct gpu_thread){
        .owner = threads, .first_role = STREAM_SOLVER, .last_role = STREAM_SOLVER};
}

bool gpu_threads_start(struct gpu_threads *threads)
{
    struct gpu *gpu = threads->gpu;
    for (int i = 0; i < GPU_THREADS; i++) {
        if (!runner_start(&gpu->runners[i]))
            return false;
        gpu->errands[i] = (struct errand){drive, .argument = &threads->threads[i]};
        runner_send(&gpu->runners[i], &gpu->errands[i]);
    }
    return true;
}

void gpu_threads_wake(struct gpu_threads *threads)
{
    for (int i = 0; i < GPU_THREADS; i++)
        if (threads->threads[i].bell.sleeping && has_work(&threads->threads[i]))
            bell_ring(&threads->threads[i].bell, 1);
}

void gpu_threads_join(struct gpu_threads *threads)
{
    for (int i = 0; i < GPU_THREADS; i++) {
        if (threads->gpu->runners[i].started)
            runner_await(&threads->gpu->runners[i], &threads->gpu->errands[i]);
    }
}
