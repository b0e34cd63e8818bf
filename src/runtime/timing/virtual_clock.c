#include "runtime/timing/virtual_clock.h"

#include <limits.h>

#include "runtime/schedule/lanes.h"

#define NEVER INT64_MAX

struct core {
    struct seat seat;
    struct task *task;
    int64_t begin, end; /* NEVER while it is idle */
};

struct stream_state {
    int64_t earliest[STREAM_EVENTS]; /* each task's issue, plus the GPU's latency */
    int64_t left;                    /* of the head task; 0 until it starts */
    bool running;
};

struct virtual_gpu {
    struct lane lanes[STREAM_ROLES];
    struct stream_state streams[STREAM_ROLES];
};

struct virtual_clock {
    struct stand_in stand_in;
    const struct graph_plan *plan;
    struct engine *engine;
    struct timeline *timeline;
    struct core *cores; /* the first is the master */
    struct virtual_gpu *gpus;
};

static _Thread_local int64_t now;

int64_t virtual_now_ns(void)
{
    return now;
}

/* Capped at 11 days, so that no table's sums overflow. */
static int64_t nanoseconds(double seconds)
{
    return (int64_t)fmin(fmax(1, 1e9 * seconds), 1e15);
}

/* Two Gram matrices and V by gemm; Q1 and four squares by trsm; two Cholesky factors; and the many
 * short launches of the signed LU. */
static double product_panel_seconds(const struct processor *gpu, struct view a)
{
    double m = (double)a.rows, n = (double)a.cols, unit = (is_complex(a.precision) ? 4 : 1) * n * n;
    double launches = 30 + n / 8;
    return unit * (6 * m + 2 * n) /
               rate_at(curve_of(gpu, a.precision, WORK_GEMM), 2 * m * n / (m + n)) +
           unit * (m + 4 * n) / rate_at(curve_of(gpu, a.precision, WORK_TRSM), n) +
           unit * 2 * n / 3 / rate_at(curve_of(gpu, a.precision, WORK_POTRF), n) +
           launches * gpu->latency;
}

/* The published rates of cuSOLVER's geqrf fit a panel whose rate grows as the root of its height.
 */
static int64_t panel_duration(const struct processor *gpu, unsigned methods,
                              const struct task *task)
{
    struct view a = task->operand[0];
    bool has_curves = curve_of(gpu, a.precision, WORK_GEMM)->count &&
                      curve_of(gpu, a.precision, WORK_TRSM)->count &&
                      curve_of(gpu, a.precision, WORK_POTRF)->count;
    if (methods & FAST_PANELS && has_curves)
        return nanoseconds(product_panel_seconds(gpu, a));
    double rate = rate_at(curve_of(gpu, a.precision, WORK_GEQRT), task_size(task));
    return nanoseconds(task_amount(task) / rate / sqrt((double)a.rows / gpu->householder_rows));
}

/* A GPU's curve is of square panels, whose time is mostly a wait for each column's pivot. The rows
 * below add no waits, and their flops are those of L21 = A21 U^-1. */
static int64_t pivoted_panel_duration(const struct processor *gpu, struct view a)
{
    double m = (double)a.rows, n = (double)a.cols, unit = (is_complex(a.precision) ? 4 : 1) * n * n;
    return nanoseconds(unit * 2 * n / 3 / rate_at(curve_of(gpu, a.precision, WORK_GETRF), n) +
                       unit * (m - n) / rate_at(curve_of(gpu, a.precision, WORK_TRSM), n));
}

static int64_t duration(const struct processor *processor, unsigned methods,
                        const struct task *task)
{
    enum work work = task->kernel->work;
    if (work == WORK_GEQRT && processor->householder_rows)
        return panel_duration(processor, methods, task);
    if (work == WORK_GETRF && task->place != HOST)
        return pivoted_panel_duration(processor, task->operand[0]);
    double rate =
        work == WORK_COPY     ? processor->copy_rate
        : work == WORK_UPLOAD ? processor->upload_rate
        : work == WORK_DOWNLOAD
            ? processor->download_rate
            : rate_at(curve_of(processor, task->operand[0].precision, work), task_size(task));
    return nanoseconds(rate > 0 ? task_amount(task) / rate : 0);
}

static const struct processor *gpu_at(const struct virtual_clock *clock, int place)
{
    return gpu_rates(clock->plan->modelled, clock->timeline->gpus[place].device);
}

static void start_on_core(struct virtual_clock *clock, struct core *core)
{
    if (core->end != NEVER || !(core->task = scheduler_take(clock->engine->scheduler, QUEUE_HOST)))
        return;
    core->begin = now;
    core->end = now + duration(&clock->plan->modelled->core, 0, core->task);
}

static void issue_all(struct virtual_clock *clock, int place)
{
    struct virtual_gpu *gpu = &clock->gpus[place];
    for (bool issued = true; issued;) {
        issued = false;
        for (int role = 0; role < STREAM_ROLES; role++) {
            if (!lane_can_issue(gpu->lanes, clock->engine->scheduler, place, role))
                continue;
            lane_issue(gpu->lanes, clock->engine->scheduler,
                       scheduler_take(clock->engine->scheduler, gpu_queue(place, role)));
            gpu->streams[role].earliest[event_of(gpu->lanes[role].issued)] =
                now + nanoseconds(gpu_at(clock, place)->latency);
            issued = true;
        }
    }
}

/* Decides which of the GPU's streams run now. Returns the time of its next change. */
static int64_t start_on_gpu(struct virtual_clock *clock, int place)
{
    struct virtual_gpu *gpu = &clock->gpus[place];
    int64_t next = NEVER;
    bool computing = false;
    issue_all(clock, place);
    for (int role = STREAM_ROLES - 1; role >= 0; role--) {
        struct stream_state *stream = &gpu->streams[role];
        const struct task *task = lane_head(&gpu->lanes[role]);
        stream->running = false;
        if (!task || !lanes_let_run(gpu->lanes, task) || (computing && role >= STREAM_UPDATE))
            continue;
        int64_t earliest = stream->earliest[event_of(gpu->lanes[role].retired + 1)];
        if (earliest > now) {
            next = min64(next, earliest);
            continue;
        }
        if (stream->left == 0)
            stream->left = duration(gpu_at(clock, place), clock->plan->methods, task);
        timeline_gpu_begin(clock->timeline, task, now);
        computing = stream->running = true;
        next = min64(next, now + stream->left);
    }
    return next;
}

static void advance_gpu(struct virtual_clock *clock, struct virtual_gpu *gpu, int64_t elapsed)
{
    for (int role = 0; role < STREAM_ROLES; role++) {
        struct stream_state *stream = &gpu->streams[role];
        if (!stream->running || (stream->left -= elapsed) > 0)
            continue;
        struct task *task = lane_head(&gpu->lanes[role]);
        gpu->lanes[role].retired++;
        timeline_gpu_end(clock->timeline, task, now);
        engine_finish(clock->engine, task, 0);
    }
}

static void finish_on_core(struct virtual_clock *clock, struct core *core)
{
    core->end = NEVER;
    if (!core->task)
        return;
    struct stopwatch *stopwatch = &clock->timeline->stopwatch;
    struct seat *seat = core == clock->cores ? &stopwatch->master : &core->seat;
    if (core->task->kernel->run)
        timeline_host_task(stopwatch, seat, core->task, core->begin, now);
    engine_finish(clock->engine, core->task, 0);
}

/* Returns only when the master is free. */
static void run_until(struct stand_in *stand_in, int live)
{
    struct virtual_clock *clock = (struct virtual_clock *)stand_in;
    struct core *cores = clock->cores;
    int threads = clock->plan->threads, gpus = count_gpus(clock->plan->gpus);
    while (cores[0].end != NEVER || scheduler_live(clock->engine->scheduler) > live) {
        int64_t next = NEVER;
        for (int i = threads - 1; i >= 0; i--) {
            start_on_core(clock, &cores[i]);
            next = min64(next, cores[i].end);
        }
        for (int place = 0; place < gpus; place++)
            next = min64(next, start_on_gpu(clock, place));

        int64_t elapsed = next - now;
        now = next;
        for (int i = 0; i < threads; i++)
            if (cores[i].end == now)
                finish_on_core(clock, &cores[i]);
        for (int place = 0; place < gpus; place++)
            advance_gpu(clock, &clock->gpus[place], elapsed);
    }
}

static void submit(struct stand_in *stand_in)
{
    struct virtual_clock *clock = (struct virtual_clock *)stand_in;
    clock->cores[0].task = NULL;
    clock->cores[0].end = now + nanoseconds(clock->plan->modelled->task_seconds);
    run_until(stand_in, INT_MAX);
}

struct stand_in *virtual_clock_lay_out(const struct graph_plan *plan, struct engine *engine,
                                       struct timeline *timeline, struct carver *host)
{
    struct virtual_clock *clock = carve(host, sizeof *clock);
    struct core *cores = carve(host, plan->threads * (int64_t)sizeof *cores);
    struct virtual_gpu *gpus = carve(host, count_gpus(plan->gpus) * (int64_t)sizeof *gpus);
    if (!clock)
        return NULL;
    *clock = (struct virtual_clock){{run_until, submit}, plan, engine, timeline, cores, gpus};
    for (int i = 0; i < plan->threads; i++)
        cores[i] = (struct core){.seat.id = timeline->stopwatch.master.id + i, .end = NEVER};
    memset(gpus, 0, count_gpus(plan->gpus) * sizeof *gpus);
    return &clock->stand_in;
}
