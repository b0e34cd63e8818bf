#include "api/passes.h"

#include <math.h>

#include "algorithms/level3/kernels.h"
#include "base/element.h"
#include "base/primitives/operations.h"
#include "base/stack.h"
#include "kernels_cpu/elementwise.h"
#include "kernels_cpu/kernel_sets.h"

struct view for_passes(struct call *call, struct view array)
{
    bool reached = is_on_device(call, array) &&
                   (call->residence.held || residence_hold(call, call->residence.device, 0));
    return reached ? array : on_host(call, array);
}

void begin_trying_on_gpu(struct call *call)
{
    call->tolerated =
        call->residence.count > 0 && !call->status ? 1U << ASHLAR_ERROR_OUT_OF_MEMORY : 0;
}

/* The processor that has a view: the host, or the held GPU, on the calling thread. */
struct visit {
    struct executor x;
    void *context;
};

static struct visit begin(struct call *call, struct view v)
{
    if (!call || view_is_empty(v) || !is_on_device(call, v))
        return (struct visit){.x.ops = kernel_sets[best_kernels()].primitives[v.precision]};
    const struct gpu *gpu = call->residence.held;
    struct stream *stream = gpu->streams[STREAM_SOLVER];
    return (struct visit){{&gpu->driver->primitives, .stream = stream},
                          gpu->driver->attach(stream)};
}

static void end(struct call *call, const struct visit *visit)
{
    if (!visit->x.stream)
        return;
    const struct gpu *gpu = call->residence.held;
    gpu->driver->drain(visit->x.stream);
    gpu->driver->detach(visit->context);
    if (gpu->driver->failure(visit->x.stream))
        fail_on_device(call, gpu->device, gpu->driver->failure(visit->x.stream));
}

static void find_largest(struct call *call, struct view v, int64_t count, double *results)
{
    struct visit visit = begin(call, v);
    visit.x.ops->largest(&visit.x, v, count, results);
    end(call, &visit);
}

void pass_largest_of_columns(struct call *call, struct view v, double *results)
{
    find_largest(call, v, v.cols, results);
}

static int64_t run_scan(const struct executor *x, const struct task *task)
{
    x->ops->largest(x, task->operand[0], 1, task->user);
    return 0;
}

/* A smaller share does not repay a task. */
enum { SHARE_BYTES = 1 << 19, MOST_SHARES = 64 };

/* From the end, so that the start of the matrix is left in the cache. */
static double scan_in_parallel(struct call *call, struct view stored, int64_t shares)
{
    static const struct kernel scan_kernel = {"SCAN", WORK_COPY, KERNEL_COPY, .run = run_scan};
    double results[MOST_SHARES] = {0};
    bool by_rows = stored.cols < shares;
    int64_t length = by_rows ? stored.rows : stored.cols;
    for (int64_t i = shares - 1; i >= 0; i--) {
        int64_t first = length * i / shares, end = length * (i + 1) / shares;
        struct view share = (by_rows ? view_rows : view_cols)(stored, first, end - first);
        engine_submit(&call->graph.engine,
                      &(struct task){&scan_kernel, HOST, .operand = {share}, .user = &results[i]});
    }
    engine_wait(&call->graph.engine);
    return pass_largest(call, view_of(PRECISION_D, results, shares, 1, shares));
}

double pass_largest(struct call *call, struct view v)
{
    double largest, shares = view_bytes(v) / SHARE_BYTES;
    if (shares >= 2 && call->has_graph && v.shape == SHAPE_FULL && !is_on_device(call, v))
        return scan_in_parallel(call, view_stored(v), min64((int64_t)shares, MOST_SHARES));
    find_largest(call, v, 1, &largest);
    return largest;
}

/* A prediction leaves out the pass of a GPU. */
void pass_laswp(struct call *call, struct view a, struct view pivots, bool backward)
{
    if (call->status || view_is_empty(a) || view_is_empty(pivots) ||
        (call->settings.experiment.predicted && call->settings.experiment.array == ARRAY_DEVICE))
        return;
    if (is_on_device(call, a)) {
        struct visit visit = begin(call, a);
        visit.x.ops->laswp(&visit.x, a, visit.x.ops->stage(&visit.x, pivots), backward);
        end(call, &visit);
        return;
    }
    int64_t step = round_up(ceil_div(SHARE_BYTES, a.rows * element_bytes(a.precision)), 48);
    for (int64_t j = 0; j < a.cols; j += step)
        engine_submit(
            &call->graph.engine,
            &(struct task){&laswp_kernel, HOST, .alpha = backward ? -1 : 1,
                           .operand = {view_cols(a, j, min64(step, a.cols - j)), pivots}});
}

struct solve {
    const struct executor *x;
    struct view t, b;
};

static void run_solve(void *argument)
{
    const struct solve *s = argument;
    op_solve(s->x, s->t, s->b);
}

void solve_here(const struct executor *x, struct view t, struct view b)
{
    ashlar_private_run_deep(run_solve, &(struct solve){x, t, b});
}

void pass_solve(struct call *call, struct view t, struct view b)
{
    struct visit visit = begin(call, t);
    if (visit.x.stream)
        visit.x.ops->solve_vector(&visit.x, t, b);
    else if (!call->status)
        solve_here(&call->graph.engine.host, t, b);
    end(call, &visit);
}

bool gpus_cannot_solve(struct call *call, struct view t)
{
    return call->graph.plan.gpus && !t.unit && needs_division(diagonal_on_host(call, t));
}

bool gpus_would_spread(struct call *call, struct view v)
{
    return call->graph.plan.gpus && !isfinite(pass_largest(call, for_passes(call, v)));
}

void solve_on_host(struct call *call, struct view t, struct view b)
{
    enum { SHARE_COLUMNS = 64 };
    struct view triangle = view_adjoint(on_host(call, t)), x = on_host(call, b);
    struct engine *engine = &call->graph.engine;
    for (int64_t j = 0; j < x.cols && !call->status; j += SHARE_COLUMNS) {
        struct view share = view_block(x, 0, j, t.rows, min64(SHARE_COLUMNS, x.cols - j));
        engine_submit(engine, &(struct task){&trsm_kernel, HOST, .priority = PRIORITY_BULK,
                                             .operand = {view_adjoint(share), triangle}});
    }
    engine_wait(engine);
    write_back(call, x);
}

double pass_hermitian_norm(struct call *call, struct view a)
{
    struct visit visit = begin(call, a);
    double norm = visit.x.ops->hermitian_norm(&visit.x, a);
    end(call, &visit);
    return norm;
}

void pass_batch(struct call *call, const struct batch *batch, const struct batch_notes *notes,
                char *scratch)
{
    struct visit visit = begin(call, view_of(call->precision, scratch, 1, 1, 1));
    visit.x.scratch = scratch;
    visit.x.ops->batch(&visit.x, batch, notes);
    end(call, &visit);
}

static bool converted_on_device(struct call *call, struct view from, struct view to,
                                double real_factor, double imaginary_factor)
{
    struct visit visit = begin(call, from);
    if (visit.x.stream)
        visit.x.ops->convert(&visit.x, from, to, real_factor, imaginary_factor);
    end(call, &visit);
    return visit.x.stream;
}

void pass_scale(struct call *call, struct view v, double real_factor, double imaginary_factor)
{
    if (!converted_on_device(call, v, v, real_factor, imaginary_factor))
        elementwise(v)->scale(v, real_factor, imaginary_factor);
}

bool pass_convert(struct call *call, struct view from, struct view to)
{
    if (!converted_on_device(call, from, to, 1, 1))
        return elementwise(from)->convert(from, 0, view_stored(from).cols, to);
    if (from.shape != SHAPE_FULL && to.precision == PRECISION_C) /* its diagonal is real */
        pass_clear(call,
                   view_of(PRECISION_S, to.data + sizeof(float), 1, to.cols, 2 * (to.ld + 1)));
    return !isinf(pass_largest(call, view_shaped(to, from.shape)));
}

void pass_copy(struct call *call, struct view from, struct view to)
{
    if (!converted_on_device(call, from, to, 1, 1))
        begin(call, from).x.ops->copy(NULL, from, to);
}

void pass_add(struct call *call, struct view from, struct view to)
{
    struct visit visit = begin(call, to);
    visit.x.ops->add(&visit.x, 1, view_stored(from), view_stored(to));
    end(call, &visit);
}

void pass_clear(struct call *call, struct view v)
{
    struct visit visit = begin(call, v);
    visit.x.ops->clear(&visit.x, view_stored(v));
    end(call, &visit);
}
