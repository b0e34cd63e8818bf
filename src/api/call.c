#include "api/call.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms/tall_panel.h"
#include "api/devices.h"
#include "api/errors.h"
#include "api/report.h"
#include "api/tuned.h"
#include "kernels_cpu/elementwise.h"
#include "kernels_cpu/kernel_sets.h"

void call_begin(struct call *call, ashlar_context *context, enum precision precision,
                const char *routine)
{
    memset(call, 0, offsetof(struct call, a));
    call->routine = routine;
    call->precision = precision;
    call->context = context;
    call->status = context_snapshot(context, &call->settings);
    if (!call->status)
        call->status = options_check_together(&call->settings.options);
    call->statistics[ASHLAR_STATISTIC_KERNELS] = options_kernels(&call->settings.options);
    report_begin(call);
}

void call_fail(struct call *call, ashlar_status status, const char *format, ...)
{
    if (call->status)
        return;
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    call->status = fail(status, "%s%s: %s", precision_name(call->precision), call->routine, cause);
}

bool call_hold_resources(struct call *call)
{
    if (!call->resources)
        call->resources = context_resources(call->context);
    return call->resources != NULL;
}

static struct view records_of(const ashlar_qr *qr)
{
    return view_of(qr->precision, qr->records.data, qr->list.record_rows, qr->list.cols,
                   padded_ld(qr->precision, qr->list.record_rows));
}

/* The records live in the graph's workspace, unless they are to outlast it. */
static bool add_records(struct call *call, const struct problem *problem)
{
    struct graph *graph = &call->graph;
    struct elimination_list *list = problem->keep ? &problem->keep->list : &call->list;
    if (problem->factors) {
        call->qr.list = &problem->factors->list;
        call->qr.records =
            graph_add_matrix(graph, records_of(problem->factors), call->qr.list->tiling, false);
        return true;
    }
    free(list->items);
    list->items = NULL;
    if (!plan_eliminations(problem, &graph->plan, list))
        return false;
    call->qr.list = list;
    if (!problem->keep) {
        call->qr.records = graph_add_workspace(graph, list->record_rows, list->cols, list->tiling);
        return true;
    }
    if (!memory_reserve(&problem->keep->records,
                        scratch_view_bytes(call->precision, list->record_rows, list->cols)))
        return false;
    call->qr.records = graph_add_matrix(graph, records_of(problem->keep), list->tiling, true);
    return true;
}

static ashlar_status start_graph(struct call *call, const struct problem *problem, uint64_t gpus)
{
    struct graph *graph = &call->graph;
    if (!call_hold_resources(call))
        return ASHLAR_ERROR_OUT_OF_MEMORY;
    const struct experiment *experiment = &call->settings.experiment;
    struct options options = tuned_options(&call->settings, problem, gpus);
    if (!call->statistics[ASHLAR_STATISTIC_TILE])
        call->statistics[ASHLAR_STATISTIC_KERNELS] = options_kernels(&options);
    graph_init(graph, call->resources, &call->settings.progress);
    graph->engine.timeline = report_timeline(call);
    graph->engine.one_at_a_time = experiment->one_at_a_time;
    plan_tiles(&options, problem, gpus, experiment->predicted ? &experiment->table->rates : NULL,
               &graph->plan);
    struct tiling tiling = graph->plan.tiling;

    call->qr = (struct qr){0};
    if (problem->reflectors && !add_records(call, problem))
        return ASHLAR_ERROR_OUT_OF_MEMORY;
    bool writes_a = problem->steps & (STEP_CHOLESKY | STEP_INVERSE | STEP_QR | STEP_FORM_Q);
    call->qr.a = call->a = graph_add_matrix(
        graph, problem->a, call->qr.list ? call->qr.list->tiling : tiling, writes_a);
    call->b = view_is_empty(problem->b) ? NULL : graph_add_matrix(graph, problem->b, tiling, true);
    call->x = view_is_empty(problem->x) ? NULL : graph_add_matrix(graph, problem->x, tiling, false);
    if (call->qr.list)
        call->qr.chunks = plan_chunks(problem, call->qr.list);
    if (call->qr.chunks.rows)
        chunk_space_add(graph, &call->qr, max64(problem->a.cols, problem->b.cols));
    plan_buffers(problem, &call->qr, &graph->plan);
    return graph_start(graph);
}

/* The tiles are those of the call's first graph, which is its factorization. */
static void note_plan(struct call *call)
{
    const struct graph *graph = &call->graph;
    int64_t *statistics = call->statistics;
    statistics[ASHLAR_STATISTIC_GPUS] |= (int64_t)graph->plan.gpus;
    if (statistics[ASHLAR_STATISTIC_TILE])
        return;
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
    uint64_t gpus;
    if ((call->status = choose_gpus(&call->settings, problem, &gpus)))
        return false;
    if (call->settings.progress.cost == 0)
        call->settings.progress.cost = problem->cost;

    call->list.items = NULL;
    ashlar_status status = start_graph(call, problem, gpus);
    if (status && gpus)
        status = start_graph(call, problem, 0);
    if (status) {
        free(call->list.items);
        call_fail(call, status, "out of memory for the workspace");
        return false;
    }
    note_plan(call);
    return true;
}

bool call_go_direct(struct call *call, struct view a, struct executor *x)
{
    int64_t *statistics = call->statistics;
    if (call->status || call->settings.progress.callback || statistics[ASHLAR_STATISTIC_TILE] ||
        call->settings.experiment.predicted || !plan_is_tiny(&call->settings.options, a))
        return false;
    call->direct = true;
    statistics[ASHLAR_STATISTIC_THREADS] = statistics[ASHLAR_STATISTIC_HOST_TASKS] = 1;
    statistics[ASHLAR_STATISTIC_TILE] = statistics[ASHLAR_STATISTIC_HOST_WIDTH] =
        statistics[ASHLAR_STATISTIC_NARROW_WIDTH] = a.cols;
    *x = (struct executor){
        .ops = kernel_sets[options_kernels(&call->settings.options)].primitives[a.precision],
        .scratch = call->tiny_scratch};
    return true;
}

void call_fail_at_pivot(struct call *call, int64_t pivot)
{
    call->pivot = pivot;
    if (call->tentative)
        call->status = ASHLAR_ERROR_NOT_POSITIVE_DEFINITE;
    call_fail(call, ASHLAR_ERROR_NOT_POSITIVE_DEFINITE,
              "the leading minor of order %" PRId64 " is not positive definite", pivot);
}

void call_finish(struct call *call)
{
    graph_finish(&call->graph);
    free(call->list.items);
    const struct outcome *outcome = &call->graph.engine.outcome;
    call->settings.progress = call->graph.engine.progress;
    call->statistics[ASHLAR_STATISTIC_HOST_TASKS] += outcome->host_tasks;
    call->statistics[ASHLAR_STATISTIC_GPU_TASKS] += outcome->gpu_tasks;
    call->statistics[ASHLAR_STATISTIC_GPU_FAULTS] += outcome->gpu_faults;
    if (outcome->status == ASHLAR_ERROR_NOT_POSITIVE_DEFINITE)
        call_fail_at_pivot(call, outcome->pivot);
    else if (outcome->status)
        call_fail(call, outcome->status, "%s",
                  outcome->gpu_faults ? outcome->fault : ashlar_status_message(outcome->status));
}

const struct primitives *call_host_kernels(const struct call *call)
{
    return kernel_sets[options_kernels(&call->settings.options)].primitives[call->precision];
}

bool call_require_full_rank(struct call *call, struct view triangle)
{
    for (int64_t k = 0; !call->status && k < min64(triangle.rows, triangle.cols); k++) {
        if (elementwise(triangle)->get(triangle, k, k) == 0) {
            call->pivot = k + 1;
            call_fail(call, ASHLAR_ERROR_RANK_DEFICIENT,
                      "element %" PRId64 " of the triangular factor's diagonal is zero", k + 1);
        }
    }
    return !call->status;
}

ashlar_status call_end(struct call *call, int64_t *pivot)
{
    resources_drop(call->resources);
    if (pivot)
        *pivot = call->pivot;
    report_end(call);
    settings_drop(&call->settings);
    return call->status;
}
