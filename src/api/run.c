/* A call's graphs: from a problem to a plan and a started graph, and from its outcome to a status.
 */
#include <stdlib.h>

#include "api/backup.h"
#include "api/report.h"

static struct matrix *add_array(struct call *call, const char *name, struct view array,
                                enum matrix_use use)
{
    if (view_is_empty(array))
        return NULL;
    struct matrix *matrix = graph_add_matrix(&call->graph, array, call->graph.plan.tiling, use);
    matrix->name = name;
    if (call->graph.plan.gpus)
        matrix->home_kind = residence_kind(call, array);
    return matrix;
}

static void add_matrices(struct call *call)
{
    struct problem *problem = &call->problem;
    problem->in_graph.a =
        add_array(call, "A", problem->a,
                  problem->algorithm->effect == READS_A ? MATRIX_READ : MATRIX_FACTORED);
    problem->in_graph.b = add_array(call, "B", problem->b, MATRIX_UPDATED);
    problem->in_graph.x = add_array(call, "X", problem->x, MATRIX_READ);
}

/* False also if the call has failed. */
static bool try_to_start(struct call *call, const struct limits *limits)
{
    struct graph *graph = &call->graph;
    const struct problem *problem = &call->problem;
    graph_init(graph, call->resources, &call->settings.progress);
    graph->timeline = report_timeline(call);
    if (!call_plan(call, problem, limits, &graph->plan))
        return false;
    if (problem->algorithm->effect == REPLACES_A &&
        !backup_prepare(call, graph->plan.gpus && !limits->resident))
        return false;
    (call->add_matrices ? call->add_matrices : add_matrices)(call);
    return problem->algorithm->reserve(graph, problem) && !call->status && graph_start(graph);
}

static void note_faults(struct call *call)
{
    const struct faults *faults = &call->graph.engine.outcome.faults;
    if (faults->gpus && !call->faults.gpus)
        call->faults = *faults;
    call->faults.gpus |= faults->gpus;
}

/* Each plan that cannot start asks less of the GPUs, so the last is the host's alone. */
static void start_somewhere(struct call *call, struct limits limits)
{
    const struct graph *graph = &call->graph;
    while (!try_to_start(call, &limits)) {
        free(graph->owned);
        note_faults(call);
        limits = plan_retreat(&call->settings, limits, graph);
        call->lacking = limits.lacking;
        if (!call->status && graph->plan.gpus && !(limits.resident && limits.left_out))
            continue;
        if (limits.resident && call->faults.gpus)
            call_fail(call, ASHLAR_ERROR_DEVICE, "%s", call->faults.cause);
        call_fail(call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for the workspace%s, in %s",
                  limits.resident && graph->fleet.too_small ? " on the GPU" : "",
                  call->problem.algorithm->name);
        return;
    }
}

static struct limits limits_for(const struct call *call, const struct problem *problem)
{
    struct limits limits = call->limits;
    limits.resident = is_on_device(call, problem->a) || is_on_device(call, problem->b) ||
                      call->settings.experiment.array == ARRAY_DEVICE;
    limits.holder = call->residence.device;
    limits.left_out |= limits.resident ? 0 : call->faults.gpus;
    limits.lacking = call->lacking;
    return limits;
}

/* The tiles are those of the call's first graph, which is its factorization. */
static void note_plan(struct call *call)
{
    const struct graph *graph = &call->graph;
    int64_t *statistics = call->statistics;
    statistics[ASHLAR_STATISTIC_GPUS] |= (int64_t)graph->plan.gpus;
    if (statistics[ASHLAR_STATISTIC_TILE])
        return;
    statistics[ASHLAR_STATISTIC_KERNELS] = graph->plan.kernel_set;
    statistics[ASHLAR_STATISTIC_THREADS] = graph->engine.job.threads;
    statistics[ASHLAR_STATISTIC_TILE] = graph->plan.tiling.tile;
    statistics[ASHLAR_STATISTIC_HOST_WIDTH] = graph->plan.tiling.host_width;
    statistics[ASHLAR_STATISTIC_NARROW_WIDTH] = graph->plan.tiling.narrow_width;
}

bool call_start(struct call *call, const struct problem *problem)
{
    if (call->status || view_is_empty(problem->a))
        return false;
    if (options_kernels(&call->settings.options) == ASHLAR_KERNELS_BLAS &&
        (call->status = ashlar_blas_describe(NULL)))
        return false;
    call->problem = *problem;
    if (call->settings.progress.cost == 0)
        call->settings.progress.cost = problem_cost(problem);
    if (call_hold_resources(call))
        start_somewhere(call, limits_for(call, problem));
    else
        call_fail(call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for the workspace");
    if (call->status)
        return false;
    note_plan(call);
    return call->has_graph = true;
}

/* Returns the option's old value. */
static int64_t exchange_gpus(struct call *call, int64_t gpus)
{
    int64_t *option = &call->settings.options.value[ASHLAR_OPTION_GPUS], old = *option;
    *option = gpus;
    return old;
}

bool call_start_on_host(struct call *call, const struct problem *problem)
{
    int64_t chosen = exchange_gpus(call, 0);
    bool started = call_start(call, problem);
    exchange_gpus(call, chosen);
    return started;
}

bool call_run(struct call *call, const struct algorithm *algorithm)
{
    struct graph *graph = &call->graph;
    if (call->status || !graph_succeeded(graph))
        return false;
    do
        algorithm->loop(graph, &call->problem);
    while (graph_must_rerun(graph, algorithm->effect != REPLACES_A));
    return graph_succeeded(graph);
}

void call_finish(struct call *call)
{
    graph_finish(&call->graph);
    call->has_graph = false;
    free(call->graph.owned);
    const struct outcome *outcome = &call->graph.engine.outcome;
    call->settings.progress = call->graph.engine.progress;
    call->statistics[ASHLAR_STATISTIC_HOST_TASKS] += outcome->host_tasks;
    call->statistics[ASHLAR_STATISTIC_GPU_TASKS] += outcome->gpu_tasks;
    call->statistics[ASHLAR_STATISTIC_INTEGER_TASKS] += outcome->integer_tasks;
    note_faults(call);
    if (outcome->failure == FAILURE_BREAKDOWN)
        call_fail_at_pivot(call, outcome->pivot);
    else if (outcome->failure == FAILURE_DEVICE)
        call_fail(call, ASHLAR_ERROR_DEVICE, "%s", outcome->faults.cause);
    else if (outcome->failure == FAILURE_CANCELLED)
        call_fail_as_cancelled(call);
}

void call_compute(struct call *call, const struct problem *problem)
{
    while (call_start(call, problem)) {
        if (call_run(call, problem->algorithm) && call->last_pass)
            call->last_pass(call);
        if (call->backup.data)
            call->tolerated = 1U << ASHLAR_ERROR_DEVICE;
        call_finish(call);
        if (!call->backup.data || !call_tolerates_failure(call))
            break;
        backup_restore(call);
    }
    memory_free(&call->backup);
}

void call_compute_on_host(struct call *call, const struct problem *problem)
{
    int64_t chosen = exchange_gpus(call, 0);
    call_compute(call, problem);
    exchange_gpus(call, chosen);
}
