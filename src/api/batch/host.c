/* A batch in host memory. Small matrices share a thread's vectors, larger ones go one to a thread,
 * and the largest take all the threads in turn. Only their size says which. */
#include "api/batch/alone.h"
#include "base/stack.h"
#include "kernels_cpu/batch_kernels.h"
#include "kernels_cpu/kernel_sets.h"
#include "runtime/schedule/parallel_loop.h"

/* In real multiply-adds. Moving a byte takes about as long as one. */
#define LEAST_FOR_GRAPHS 0x1p27
#define LEAST_FOR_A_THREAD 0x1p18
#define MOST_FOR_A_TASK 0x1p21
enum { COST_OF_A_MATRIX = 100, TASKS_PER_THREAD = 16 };

/* A matrix so tall that it needs more is left to a graph. */
enum { MOST_SCRATCH_BYTES = 16 << 20 };

struct batch_job {
    struct call *call;
    const struct batch *batch;
    struct primitives ops;
    const struct batch_kernels *interleaved; /* NULL if the matrices are too large */
    struct memory scratch;                   /* the caller's */
    double cost;                             /* of one matrix */
    int64_t task_count;                      /* matrices for a task */
    double done_before;

    atomic_bool cancelled;
    _Atomic int64_t done, busy_ns;
    _Atomic uint64_t first_failure; /* its index, over its pivot's 32 bits */
};

struct task_of_batch {
    struct batch_job *work;
    int64_t first, end;
    char *scratch;
};

static double real_cost(const struct batch_job *w)
{
    return w->cost * (is_complex(w->call->precision) ? 4 : 1);
}

static void note_pivot(struct batch_job *w, int64_t index, int64_t pivot)
{
    if (w->batch->pivots)
        w->batch->pivots[index] = pivot;
    uint64_t failure = (uint64_t)index << 32 | (uint64_t)pivot, known = w->first_failure;
    while (pivot && failure < known &&
           !atomic_compare_exchange_weak(&w->first_failure, &known, failure))
        continue;
}

static void compute_alone(struct batch_job *w, int64_t index, char *scratch)
{
    struct batch one = batch_part(w->batch, index, 1);
    note_pivot(w, index, compute_here(&(struct executor){&w->ops, .scratch = scratch}, &one));
}

static void compute_matrices(void *argument)
{
    const struct task_of_batch *task = argument;
    struct batch_job *w = task->work;
    for (int64_t i = task->first; !w->interleaved && i < task->end; i++)
        compute_alone(w, i, task->scratch);
    for (int64_t i = task->first; w->interleaved && i < task->end; i += BATCH_KERNEL_COUNT) {
        int64_t count = min64(BATCH_KERNEL_COUNT, task->end - i);
        if (w->batch->pivots)
            memset(w->batch->pivots + i, 0, count * sizeof(int64_t));
        uint64_t left = w->interleaved->run(w->batch, i, count, task->scratch);
        for (; left; left &= left - 1)
            compute_alone(w, i + __builtin_ctzll(left), task->scratch);
    }
}

static void report_progress(struct batch_job *w)
{
    struct progress *progress = &w->call->settings.progress;
    progress->done = w->done_before + (double)w->done * w->cost;
    if (progress_cancels(progress, NULL))
        w->cancelled = true;
}

static void run_task(void *argument, int64_t number, char *scratch)
{
    struct batch_job *w = argument;
    int64_t first = number * w->task_count, end = min64(first + w->task_count, w->batch->count);
    if (w->cancelled)
        return;
    int64_t start_ns = w->call->start_ns ? now_ns() : 0;
    ashlar_private_run_deep(compute_matrices, &(struct task_of_batch){w, first, end, scratch});
    if (start_ns)
        w->busy_ns += now_ns() - start_ns;
    w->done += end - first;
    if (scratch == w->scratch.data && !w->cancelled)
        report_progress(w);
}

static void share_out(struct batch_job *w, int64_t scratch_bytes)
{
    struct call *call = w->call;
    int64_t count = w->batch->count, unit = w->interleaved ? w->interleaved->lanes : 1;
    double each =
        real_cost(w) + view_bytes(w->batch->a) + view_bytes(w->batch->b) + COST_OF_A_MATRIX;
    double repaid = fmin((double)count * each / LEAST_FOR_A_THREAD, (double)ceil_div(count, unit));
    int threads = repaid < 2 ? 1 : (int)fmin(repaid, options_threads(&call->settings.options));
    double most = fmin(MOST_FOR_A_TASK / each,
                       (double)count / (threads > 1 ? threads * TASKS_PER_THREAD : 1));
    w->task_count = round_up(max64((int64_t)most, 1), unit);
    int64_t tasks = ceil_div(count, w->task_count), *statistics = call->statistics;
    report_progress(w);
    parallel_loop_with_scratch(&call->resources->workers, threads, tasks, w->scratch.data,
                               scratch_bytes, run_task, w);
    statistics[ASHLAR_STATISTIC_THREADS] = max64(statistics[ASHLAR_STATISTIC_THREADS], threads);
    statistics[ASHLAR_STATISTIC_HOST_TASKS] += ceil_div(w->done, w->task_count);
    if (call->start_ns) {
        call->totals.host.kernels += 1e-9 * (double)w->busy_ns;
        call->totals.busiest_thread += 1e-9 * (double)w->busy_ns / threads;
    }
    if (w->cancelled)
        call_fail_as_cancelled(call);
}

/* A graph that finds no memory has written nothing, and this thread then stands in for it, if
 * it has the scratch. */
static void take_in_turn(struct batch_job *w)
{
    struct call *call = w->call;
    struct options given = call->settings.options;
    if (given.value[ASHLAR_OPTION_TILE] == ASHLAR_AUTO)
        fix_graphs(call, w->batch);
    for (int64_t i = 0; !call->status && i < w->batch->count; i++) {
        struct batch one = batch_part(w->batch, i, 1);
        call->settings.progress.done = w->done_before + (double)i * w->cost;
        note_pivot(w, i, compute_on_graphs(call, &one));
        if (call->status == ASHLAR_ERROR_OUT_OF_MEMORY && w->scratch.data) {
            call->status = ASHLAR_SUCCESS;
            ashlar_private_run_deep(compute_matrices,
                                    &(struct task_of_batch){w, i, i + 1, w->scratch.data});
        }
    }
    call->settings.options = given;
}

/* The call's results are judged by the worst of the matrices, which is found only if it matters. */
static void note_worst(struct batch_job *w)
{
    struct exceptions *exceptions = &w->call->exceptions;
    if (!(fetestexcept(JUDGED_EXCEPTIONS & ~FE_UNDERFLOW) & ~exceptions->before))
        return;
    struct view worst = {0};
    double largest = 0;
    for (int64_t i = 0; i < 2 * w->batch->count && !isnan(largest); i++) {
        struct batch one = batch_part(w->batch, i / 2, 1);
        struct view result = i % 2 ? one.b : batch_factors(&one) ? one.a : one.tau;
        if (!view_is_empty(result))
            w->ops.largest(NULL, result, 1, &largest);
        if (!view_is_empty(result) && !isfinite(largest))
            worst = result;
    }
    exceptions_note_result(exceptions, worst);
}

void batch_on_host(struct call *call, const struct batch *batch)
{
    const struct kernel_set *set = &kernel_sets[call->kernels];
    if (call->kernels == ASHLAR_KERNELS_BLAS && (call->status = ashlar_blas_describe(NULL)))
        return;
    struct batch_job w = {call,
                          batch,
                          *set->primitives[call->precision],
                          .cost = cost_of_one(batch),
                          .done_before = call->settings.progress.done,
                          .first_failure = UINT64_MAX};
    w.ops.reflectors = set->reflectors[call->precision];
    int64_t bytes = set->batches[call->precision]->scratch_bytes(batch);
    w.interleaved = bytes ? set->batches[call->precision] : NULL;
    bytes = max64(bytes, w.ops.scratch_bytes + scratch_to_compute_here(batch));
    if (call->settings.progress.cost == 0)
        call->settings.progress.cost = w.cost * (double)batch->count;

    bool is_tiled = call->settings.options.value[ASHLAR_OPTION_TILE] != ASHLAR_AUTO;
    if (!stack_reserve() || !call_hold_resources(call) ||
        (!resources_take_workspace(call->resources, bytes, &w.scratch) &&
         (w.interleaved || bytes <= MOST_SCRATCH_BYTES)))
        call_fail(call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for the workspace");
    else if (w.interleaved ||
             (real_cost(&w) < LEAST_FOR_GRAPHS && bytes <= MOST_SCRATCH_BYTES && !is_tiled))
        share_out(&w, bytes);
    else
        take_in_turn(&w);
    if (bytes > MOST_SCRATCH_BYTES)
        memory_free(&w.scratch);
    if (w.scratch.data)
        resources_return_workspace(call->resources, &w.scratch);
    if (call->residence.count == 0)
        note_worst(&w);
    if (w.first_failure != UINT64_MAX)
        batch_fail_at(call, batch, (int64_t)(w.first_failure >> 32), (uint32_t)w.first_failure);
}
