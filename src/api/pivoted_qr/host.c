#include "api/pivoted_qr/host.h"

#include "algorithms/level3/triangular.h"
#include "api/direct.h"
#include "api/direct_qr.h"
#include "api/passes.h"
#include "base/stack.h"
#include "kernels_cpu/kernel_sets.h"
#include "runtime/schedule/parallel_loop.h"

enum { KEPT_BYTES = 32 << 20, SHARES_PER_THREAD = 8 };

/* In multiply-adds. */
#define LEAST_GRAPH_COST 1e6

bool borrow_memory(struct call *call, int64_t bytes, struct memory *memory)
{
    return call_hold_resources(call) && resources_take_workspace(call->resources, bytes, memory);
}

/* A context would otherwise keep copies of whole matrices. */
void return_memory(struct call *call, struct memory *memory)
{
    if (memory->bytes > KEPT_BYTES)
        memory_free(memory);
    resources_return_workspace(call->resources, memory);
}

struct view carve_view(struct carver *carver, enum precision precision, int64_t rows, int64_t cols)
{
    int64_t ld = rows < 64 ? max64(rows, 1) : padded_ld(precision, rows);
    return view_of(precision, carve(carver, ld * cols * element_bytes(precision)), rows, cols, ld);
}

bool host_begin(struct host *host, struct call *call,
                void (*lay_out)(void *owner, struct carver *carver), void *owner)
{
    const struct options *options = &call->settings.options;
    if (call->status || (options_kernels(options) == ASHLAR_KERNELS_BLAS &&
                         (call->status = ashlar_blas_describe(NULL))))
        return false;
    const struct kernel_set *set = &kernel_sets[options_kernels(options)];
    *host = (struct host){call, set->reflectors[call->precision],
                          .is_tiled = options->value[ASHLAR_OPTION_TILE] != ASHLAR_AUTO ||
                                      options->value[ASHLAR_OPTION_GPUS] > 0};
    host->x.ops = set->primitives[call->precision];
    struct carver carver = {0};
    lay_out(owner, &carver);
    bool is_small = carver.used <= SMALL_PIVOTED_BYTES &&
                    is_small_to_pivot(view_of(call->precision, NULL, call->rows, call->cols, 1));
    if (is_small && (call->direct || call_go_direct(call, &host->x))) {
        host->x.scratch = call->room->scratch;
    } else {
        if (!stack_reserve() ||
            !borrow_memory(call, carver.used + host->x.ops->scratch_bytes, &host->memory)) {
            call_fail(call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for the workspace");
            return false;
        }
        host->x.scratch = host->memory.data;
    }
    lay_out(owner, &(struct carver){.base = host->x.scratch});
    host->x.scratch += carver.used;
    return true;
}

void host_end(struct host *host)
{
    int64_t *statistics = host->call->statistics;
    if (!statistics[ASHLAR_STATISTIC_TILE] && !host->call->status) {
        host->call->direct = true;
        statistics[ASHLAR_STATISTIC_THREADS] = max64(host->threads, 1);
        statistics[ASHLAR_STATISTIC_HOST_TASKS] = 1;
    }
    if (host->memory.data)
        return_memory(host->call, &host->memory);
}

bool repays_graph(const struct host *host, double cost)
{
    return host->is_tiled || cost >= LEAST_GRAPH_COST;
}

bool stays_here(const struct host *host, const struct view *v, double cost)
{
    return host->x.ops->reflectors && !host->is_tiled && direct_qr_pays(v->precision, cost) &&
           reflector_scratch_bytes(v->rows, v->cols) <= DIRECT_SCRATCH_BYTES - SMALL_PIVOTED_BYTES;
}

bool try_graph(struct host *host, const struct problem *problem)
{
    struct call *call = host->call;
    if (call->status || !repays_graph(host, problem_cost(problem)))
        return false;
    call->tolerated = 1U << ASHLAR_ERROR_OUT_OF_MEMORY;
    bool started = call_start(call, problem);
    call_tolerates_failure(call);
    return started;
}

bool host_advance(struct host *host, double cost)
{
    struct call *call = host->call;
    call->settings.progress.done += cost;
    if (!call->status && progress_cancels(&call->settings.progress, NULL))
        call_fail_as_cancelled(call);
    return !call->status;
}

void solve_triangle(struct host *host, struct view t, struct view b)
{
    struct call *call = host->call;
    struct view stored = view_stored(t);
    struct problem problem = {&triangular_solve, view_shaped(stored, SHAPE_FULL), b,
                              .adjoint = t.adjoint, .upper = stored.shape == SHAPE_UPPER};
    if (b.cols > 1 && try_graph(host, &problem)) {
        if (gpus_cannot_solve(call, t))
            solve_on_host(call, t, b);
        else
            call_run(call, &triangular_solve);
        call_finish(call);
    } else if (!call->status && !view_is_empty(b)) {
        solve_here(&host->x, t, b);
    }
}

struct sharing {
    share_pass *pass;
    const void *argument;
    int64_t length, step;
};

static void run_share(void *argument, int64_t i)
{
    const struct sharing *s = argument;
    s->pass(s->argument, range(i * s->step, min64((i + 1) * s->step, s->length)));
}

/* The kernels take four columns at a time. */
void share_among_threads(struct host *host, int64_t most_shares, int64_t count, share_pass *pass,
                         const void *argument)
{
    if (!host->threads)
        host->threads = options_threads(&host->call->settings.options);
    int64_t step = ceil_div(count, min64(most_shares, (int64_t)SHARES_PER_THREAD * host->threads));
    struct sharing s = {pass, argument, count, step < 4 ? step : round_up(step, 4)};
    parallel_loop(&host->call->resources->workers, host->threads, ceil_div(count, s.step),
                  run_share, &s);
}

struct copying {
    struct call *call;
    struct view from, to;
};

/* In squares, which a transposition finds in the cache. */
static void copy_rows(const void *argument, struct range rows)
{
    enum { SIDE = 256 };
    const struct copying *c = argument;
    for (int64_t i = rows.begin; i < rows.end; i += SIDE) {
        for (int64_t j = 0; j < c->from.cols; j += SIDE) {
            int64_t m = min64(SIDE, rows.end - i), n = min64(SIDE, c->from.cols - j);
            pass_copy(c->call, view_block(c->from, i, j, m, n), view_block(c->to, i, j, m, n));
        }
    }
}

void host_copy(struct host *host, struct view from, struct view to)
{
    share_out(host, from.rows, from.cols, copy_rows, &(struct copying){host->call, from, to});
}
