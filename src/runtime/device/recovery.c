#include "runtime/device/recovery.h"

#include "runtime/device/site.h"
#include "runtime/device/strips.h"

bool recovery_has_result(struct fleet *fleet, int64_t number, struct block output)
{
    if (!fleet->rerun)
        return false;
    if (owner_of(&fleet->planned, &output.matrix->tiling, output.cols.begin) == HOST)
        return engine_has_run(fleet->engine, number);
    return number < output.matrix->accepted[output.cols.begin / output.matrix->tiling.tile];
}

static bool can_recover(const struct fleet *fleet)
{
    FOR_MATRICES (matrix, fleet)
        if (matrix->home_kind == ARRAY_DEVICE)
            return false;
    return !fleet->engine->outcome.irreversible && !fleet->engine->journal.incomplete;
}

/* Tasks were skipped, so no copy on a GPU can be trusted. */
static void prepare_rerun(struct fleet *fleet)
{
    for (int place = 0; place < fleet->count; place++)
        if (fleet->sites[place].threads.broken)
            fleet->sound &= ~(UINT64_C(1) << place);
    distribution_deal(&fleet->owners, fleet->sound, fleet->plan->gpu_rates);
    strips_forget(fleet);
    encodings_forget(fleet);
    fleet->submitted = fleet->settled;
    fleet->rerun = true;
}

/* A breakdown in an earlier run stands, since its task may not be run again. */
bool recovery_must_rerun(struct fleet *fleet, bool replayable)
{
    const struct outcome *outcome = &fleet->engine->outcome;
    if (outcome->failure == FAILURE_DEVICE && replayable && can_recover(fleet)) {
        engine_set_failure(fleet->engine, outcome->cancelled ? FAILURE_CANCELLED : FAILURE_NONE);
        prepare_rerun(fleet);
        return !outcome->cancelled;
    }
    if (!outcome->failure && outcome->pivot)
        engine_set_failure(fleet->engine, FAILURE_BREAKDOWN);
    fleet->settled = fleet->submitted;
    fleet->rerun = false;
    return false;
}
