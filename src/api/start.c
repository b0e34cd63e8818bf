/* From a problem to a running graph: its matrices, its tiles, and the GPUs that will serve. */
#include <stdlib.h>

#include "algorithms/qr/chunks.h"
#include "api/call.h"
#include "api/in_place.h"
#include "api/report.h"
#include "plan/devices.h"
#include "plan/tuned.h"

struct view records_of(const ashlar_qr *qr)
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
        call->qr.records = graph_add_matrix(graph, records_of(problem->factors),
                                            call->qr.list->tiling, MATRIX_READ);
        return true;
    }
    free(list->items);
    list->items = NULL;
    if (!plan_eliminations(problem, &graph->plan, list))
        return false;
    call->qr.list = list;
    if (!problem->keep) {
        call->qr.records =
            graph_add_workspace(graph, list->record_rows, list->cols, list->tiling, MATRIX_RECORDS);
        return true;
    }
    if (!memory_reserve(&problem->keep->records,
                        scratch_view_bytes(call->precision, list->record_rows, list->cols)))
        return false;
    call->qr.records =
        graph_add_matrix(graph, records_of(problem->keep), list->tiling, MATRIX_RECORDS);
    return true;
}

static struct matrix *add_array(struct call *call, struct view array, struct tiling tiling,
                                enum matrix_use use)
{
    struct matrix *matrix = graph_add_matrix(&call->graph, array, tiling, use);
    if (call->graph.plan.gpus)
        matrix->home_kind = residence_kind(call, array);
    return matrix;
}

static bool add_matrices(struct call *call, const struct problem *problem)
{
    struct tiling tiling = call->graph.plan.tiling;
    struct qr *qr = &call->qr;
    *qr = (struct qr){0};
    if (problem->reflectors && !add_records(call, problem))
        return false;
    bool writes_a = problem->steps & (STEP_CHOLESKY | STEP_INVERSE | STEP_QR | STEP_FORM_Q);
    qr->a = call->a = add_array(call, problem->a, qr->list ? qr->list->tiling : tiling,
                                writes_a ? MATRIX_FACTORED : MATRIX_READ);
    call->b =
        view_is_empty(problem->b) ? NULL : add_array(call, problem->b, tiling, MATRIX_UPDATED);
    call->x = view_is_empty(problem->x) ? NULL : add_array(call, problem->x, tiling, MATRIX_READ);
    if (problem->integers && problem->a.cols > tiling.tile)
        call->graph.scales =
            graph_add_workspace(&call->graph, problem->a.rows, 1, tiling, MATRIX_READ);
    if (!qr->list)
        return true;
    if (problem->steps & STEP_QR) {
        qr->a->companion = qr->records;
        qr->records->companion = qr->a;
        qr->records->blank_from = 0;
    }
    qr->chunks = plan_chunks(problem, qr->list);
    if (qr->chunks.rows)
        chunk_space_add(&call->graph, qr, max64(problem->a.cols, problem->b.cols));
    return true;
}

/* One way to run the problem. */
struct attempt {
    uint64_t gpus;
    bool resident; /* an array is on the GPU */
    int64_t tile;  /* if not 0, in place of an automatic one that was too wide */
};

static ashlar_status start_graph(struct call *call, const struct problem *asked_for,
                                 struct attempt attempt)
{
    struct graph *graph = &call->graph;
    const struct experiment *experiment = &call->settings.experiment;
    unsigned methods = attempt.gpus ? ~(call->lacking | experiment->methods_off) : 0;
    struct problem planned = *asked_for, *problem = &planned;
    choose_products(&call->settings, attempt.gpus, methods, &planned);
    struct options asked = call->settings.options;
    if (attempt.resident)
        asked.value[ASHLAR_OPTION_HOST_WIDTH] = 0;
    if (attempt.tile)
        asked.value[ASHLAR_OPTION_TILE] = attempt.tile;
    struct options options = tuned_options(&call->settings, asked, problem, attempt.gpus);
    if (!call->statistics[ASHLAR_STATISTIC_TILE])
        call->statistics[ASHLAR_STATISTIC_KERNELS] = options_kernels(&options);
    graph_init(graph, call->resources, &call->settings.progress);
    if (problem->backup && !backup_prepare(call, problem, attempt.gpus && !attempt.resident))
        return ASHLAR_ERROR_OUT_OF_MEMORY;
    graph->engine.timeline = report_timeline(call);
    graph->engine.one_at_a_time = experiment->one_at_a_time;
    plan_tiles(&options, problem, attempt.gpus,
               experiment->predicted ? &experiment->table->rates : NULL, &graph->plan);
    graph->plan.methods = methods & methods_for(problem);
    if (problem->given)
        graph->plan.tiling = problem->given->tiling;
    if (attempt.gpus)
        plan_devices(&call->settings, problem, attempt.resident, &graph->plan);
    if (problem->given)
        problem->given->add_matrices(call, problem->given);
    else if (!add_matrices(call, problem))
        return ASHLAR_ERROR_OUT_OF_MEMORY;
    plan_buffers(problem, &call->qr, &graph->plan);
    return call->status ? call->status : graph_start(graph);
}

/* After an attempt with GPUs has failed. Narrower tiles are for when no GPU is large enough. */
static struct attempt next_attempt(struct call *call, struct attempt last)
{
    const struct graph *graph = &call->graph;
    uint64_t faulty = graph->engine.outcome.faults.gpus;
    int64_t narrower = narrower_tile(&call->settings.options, graph->plan.tiling.tile);
    call_note_faults(call, &graph->engine.outcome.faults);
    call->lacking |= graph->lacking;
    if (graph->lacking && !faulty)
        return last;
    if (graph->too_small == last.gpus && narrower)
        return (struct attempt){last.gpus, last.resident, narrower};
    uint64_t left_out = faulty ? faulty : graph->too_small ? graph->too_small : last.gpus;
    return (struct attempt){last.gpus & ~left_out, last.resident, 0};
}

static void start_somewhere(struct call *call, const struct problem *problem,
                            struct attempt attempt)
{
    ashlar_status status = ASHLAR_ERROR_OUT_OF_MEMORY;
    while (call_hold_resources(call) && (status = start_graph(call, problem, attempt)) &&
           attempt.gpus && !call->status) {
        attempt = next_attempt(call, attempt);
        if (attempt.resident && !attempt.gpus)
            break;
    }
    if (status && attempt.resident && call->faults.gpus)
        call_fail(call, ASHLAR_ERROR_DEVICE, "%s", call->faults.cause);
    else if (status)
        call_fail(call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for the workspace%s",
                  attempt.resident && call->resources && call->graph.too_small ? " on the GPU"
                                                                               : "");
}

/* The tiles are those of the call's first graph, which is its factorization. */
static void note_plan(struct call *call, const struct problem *problem)
{
    const struct graph *graph = &call->graph;
    int64_t *statistics = call->statistics;
    statistics[ASHLAR_STATISTIC_GPUS] |= (int64_t)graph->plan.gpus;
    if (statistics[ASHLAR_STATISTIC_TILE] || problem->steps == STEP_UPLOAD)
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
    struct attempt attempt = {.resident = is_on_device(call, problem->a) ||
                                          is_on_device(call, problem->b) ||
                                          call->settings.experiment.array == ARRAY_DEVICE};
    if (problem->given)
        attempt.gpus = problem->given->gpus;
    else if (attempt.resident)
        call->status = choose_holder(&call->settings, call->residence.device, &attempt.gpus);
    else
        call->status = choose_gpus(&call->settings, problem, &attempt.gpus);
    if (call->status)
        return false;
    if (!attempt.resident)
        attempt.gpus &= ~call->faults.gpus;
    if (call->settings.progress.cost == 0)
        call->settings.progress.cost = problem->cost;

    call->list.items = NULL;
    start_somewhere(call, problem, attempt);
    if (call->status) {
        free(call->list.items);
        return false;
    }
    note_plan(call, problem);
    return call->has_graph = true;
}
