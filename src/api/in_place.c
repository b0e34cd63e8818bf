#include "api/in_place.h"

#include <string.h>

#include "runtime/schedule/parallel_loop.h"

enum { PASS_BYTES = 1 << 18, PASSES_AT_ONCE = 1024 };

/* The bytes that come before column j in the copy of a stored view. A triangle is packed. */
static int64_t packed_offset(struct view a, int64_t j)
{
    int64_t elements = a.shape == SHAPE_FULL    ? j * a.rows
                       : a.shape == SHAPE_LOWER ? j * a.rows - j * (j - 1) / 2
                                                : j * (j + 1) / 2;
    return elements * element_bytes(a.precision);
}

struct exchange {
    struct view a; /* as it is stored */
    char *backup;
    bool restores;
    int64_t pass_cols, first_pass;
};

static void exchange_columns(void *argument, int64_t pass)
{
    const struct exchange *e = argument;
    pass += e->first_pass;
    for (int64_t j = pass * e->pass_cols; j < min64((pass + 1) * e->pass_cols, e->a.cols); j++) {
        char *column = view_block(e->a, e->a.shape == SHAPE_LOWER ? j : 0, j, 1, 1).data;
        char *kept = e->backup + packed_offset(e->a, j);
        memcpy(e->restores ? column : kept, e->restores ? kept : column,
               packed_offset(e->a, j + 1) - packed_offset(e->a, j));
    }
}

static void fail_as_cancelled(struct call *call)
{
    call_fail(call, ASHLAR_ERROR_CANCELLED, "%s", ashlar_status_message(ASHLAR_ERROR_CANCELLED));
}

/* Saving may be cancelled. */
static void exchange(struct call *call, const struct problem *problem, bool restores)
{
    struct view a = view_stored(problem->a);
    struct exchange e = {a, problem->backup->data, restores,
                         .pass_cols = ceil_div(PASS_BYTES, a.rows * element_bytes(a.precision))};
    int64_t passes = ceil_div(a.cols, e.pass_cols);
    for (; e.first_pass < passes; e.first_pass += PASSES_AT_ONCE) {
        if (!restores && progress_cancels(&call->graph.engine.progress, NULL)) {
            fail_as_cancelled(call);
            return;
        }
        parallel_loop(&call->resources->workers, options_threads(&call->settings.options),
                      min64(PASSES_AT_ONCE, passes - e.first_pass), exchange_columns, &e);
    }
}

bool backup_prepare(struct call *call, const struct problem *problem, bool needed)
{
    struct view a = view_stored(problem->a);
    if (!needed) {
        memory_free(problem->backup);
    } else if (!problem->backup->data) {
        if (!memory_reserve(problem->backup, packed_offset(a, a.cols)))
            return false;
        exchange(call, problem, false);
    }
    return !call->status;
}

/* Each new start leaves out the GPUs that have failed, so the last is the host's alone. */
void run_in_place(struct call *call, struct problem problem,
                  void (*submit)(struct call *call, const void *argument), const void *argument)
{
    struct memory backup = {0};
    problem.backup = &backup;
    while (call_start(call, &problem)) {
        RUN(&call->graph, INPUTS_OVERWRITTEN, submit(call, argument));
        call->tolerated = backup.data ? 1U << ASHLAR_ERROR_DEVICE : 0;
        call_finish(call);
        if (!call_tolerates_failure(call))
            break;
        exchange(call, &problem, true);
        if (call->graph.engine.outcome.cancelled)
            fail_as_cancelled(call);
    }
    memory_free(&backup);
}
