#include "runtime/timing/timeline.h"

#include <stdio.h>

/* Linux's thread ids are below this. A stream's lane is its caller's id plus a multiple of it. */
enum { THREAD_IDS = 1 << 22 };

enum { COPY_ROLES = 1 << STREAM_UPLOAD | 1 << STREAM_DOWNLOAD };

static void add_work(struct work_total *totals, const struct task *task, double seconds)
{
    struct work_total *total = &totals[task->kernel->work];
    total->tasks++;
    total->amount += task_amount(task);
    total->seconds += seconds;
}

/* The block of a matrix's home that a view covers, if it lies in one. */
static struct subject subject_at(const struct timeline *timeline, struct view v)
{
    v = view_stored(v);
    FOR_MATRICES (matrix, timeline) {
        struct view home = view_stored(matrix->home);
        uint64_t offset = ((uintptr_t)v.data - (uintptr_t)home.data) / element_bytes(v.precision);
        if (offset >= (uint64_t)(home.ld * home.cols) || (int64_t)offset % home.ld >= home.rows)
            continue;
        int64_t row = (int64_t)offset % home.ld, col = (int64_t)offset / home.ld;
        struct range down = range(row, row + v.rows), across = range(col, col + v.cols);
        return matrix->home.adjoint ? (struct subject){matrix, across, down}
                                    : (struct subject){matrix, down, across};
    }
    return (struct subject){NULL, range(0, v.rows), range(0, v.cols)};
}

static struct span span_of(const struct timeline *timeline, const struct task *task, int64_t begin,
                           int64_t end)
{
    struct subject s =
        task->subject.matrix ? task->subject : subject_at(timeline, task->operand[0]);
    return (struct span){.name = task->kernel->name,
                         .begin = begin,
                         .end = end,
                         .rows = length(s.rows),
                         .cols = length(s.cols),
                         .matrix = s.matrix ? s.matrix->name : NULL,
                         .row = s.rows.begin,
                         .col = s.cols.begin,
                         .tile = s.matrix ? s.matrix->tiling.tile : 0};
}

void timeline_host_task(struct stopwatch *stopwatch, struct seat *seat, const struct task *task,
                        int64_t begin, int64_t end)
{
    struct timeline *timeline = (struct timeline *)stopwatch;
    struct totals *totals = timeline->totals;
    double seconds = 1e-9 * (double)(end - begin);
    *(task->kernel->flags & KERNEL_COPY ? &totals->host.copies : &totals->host.kernels) += seconds;
    add_work(totals->host_work, task, seconds);
    seat->busy += end - begin;
    timeline->busiest = max64(timeline->busiest, seat->busy);
    if (timeline->trace)
        trace_add(timeline->trace, seat->id, seat == &stopwatch->master ? "caller" : "worker",
                  span_of(timeline, task, begin, end));
}

/* Credits the time since the GPU's last change to what was running. */
static struct gpu_activity *catch_up(struct timeline *timeline, int place, int64_t now)
{
    struct gpu_activity *gpu = &timeline->gpus[place];
    struct place_total *total = &timeline->totals->gpus[gpu->device];
    if (gpu->running)
        *(gpu->running & ~COPY_ROLES ? &total->kernels : &total->copies) +=
            1e-9 * (double)(now - gpu->changed);
    gpu->changed = now;
    return gpu;
}

void timeline_gpu_begin(struct timeline *timeline, const struct task *task, int64_t now)
{
    struct gpu_activity *gpu = catch_up(timeline, task->place, now);
    if (!(gpu->running >> task->role & 1))
        gpu->begun[task->role] = now;
    gpu->running |= 1U << task->role;
}

void timeline_gpu_end(struct timeline *timeline, const struct task *task, int64_t now)
{
    static const char *const roles[] = {"upload", "download", "updates", "panels", "solver"};
    timeline_gpu_begin(timeline, task, now);
    struct gpu_activity *gpu = &timeline->gpus[task->place];
    gpu->running &= ~(1U << task->role);
    if (task->skipped)
        return;

    struct place_total *total = &timeline->totals->gpus[gpu->device];
    double seconds = 1e-9 * (double)(now - gpu->begun[task->role]);
    total->upload += task->role == STREAM_UPLOAD ? seconds : 0;
    total->download += task->role == STREAM_DOWNLOAD ? seconds : 0;
    add_work(timeline->totals->gpu_work, task, seconds);
    if (timeline->trace) {
        char name[32];
        snprintf(name, sizeof name, "GPU %d %s", gpu->device, roles[task->role]);
        int stream = 1 + gpu->device * STREAM_ROLES + (int)task->role;
        trace_add(timeline->trace, stream * THREAD_IDS + timeline->stopwatch.master.id, name,
                  span_of(timeline, task, gpu->begun[task->role], now));
    }
}

void timeline_close(struct timeline *timeline)
{
    timeline->totals->busiest_thread += 1e-9 * (double)timeline->busiest;
}
