#include "runtime/device/recovery.h"

#include "runtime/device/encodings.h"
#include "runtime/device/gpu_threads.h"
#include "runtime/device/strips.h"

bool recovery_has_result(struct graph *graph, int64_t number, struct block output)
{
    if (!graph->rerun)
        return false;
    if (graph_planned_on_host(graph, output))
        return engine_has_run(&graph->engine, number);
    return number < output.matrix->accepted[output.cols.begin / output.matrix->tiling.tile];
}

static bool can_recover(struct graph *graph, enum inputs inputs)
{
    FOR_MATRICES (matrix, graph)
        if (matrix->home_kind == ARRAY_DEVICE)
            return false;
    return inputs == INPUTS_STAY && !graph->engine.outcome.irreversible &&
           !graph->engine.journal.incomplete;
}

/* Tasks were skipped, so no copy on a GPU or in a pack can be trusted. */
static void prepare_rerun(struct graph *graph)
{
    for (int place = 0; place < graph->engine.gpu_count; place++)
        if (graph->engine.gpus[place].broken)
            graph->sound &= ~(UINT64_C(1) << place);
    distribution_deal(&graph->owners, graph->sound, graph->plan.gpu_rates);
    strips_forget(graph);
    encodings_forget(graph);
    FOR_MATRICES (matrix, graph)
        packs_invalidate(&graph->packs, block(matrix, everything(), everything()));
    graph->submitted = graph->settled;
    graph->rerun = true;
}

/* A pivot that failed in an earlier run stands, since its task may not be run again. */
bool graph_must_rerun(struct graph *graph, enum inputs inputs)
{
    FOR_MATRICES (matrix, graph)
        graph_publish(graph, matrix, range(0, matrix->home.cols));
    engine_wait(&graph->engine);
    const struct outcome *outcome = &graph->engine.outcome;
    if (outcome->status == ASHLAR_ERROR_DEVICE && can_recover(graph, inputs)) {
        engine_set_status(&graph->engine,
                          outcome->cancelled ? ASHLAR_ERROR_CANCELLED : ASHLAR_SUCCESS);
        prepare_rerun(graph);
        return !outcome->cancelled;
    }
    if (outcome->status == ASHLAR_SUCCESS && outcome->pivot)
        engine_set_status(&graph->engine, ASHLAR_ERROR_NOT_POSITIVE_DEFINITE);
    graph->settled = graph->submitted;
    graph->rerun = false;
    return false;
}
