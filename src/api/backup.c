#include "api/backup.h"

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

/* Saving may be cancelled. */
static void exchange(struct call *call, bool restores)
{
    struct view a = view_stored(call->problem.a);
    struct exchange e = {a, call->backup.data, restores,
                         .pass_cols = ceil_div(PASS_BYTES, a.rows * element_bytes(a.precision))};
    int64_t passes = ceil_div(a.cols, e.pass_cols);
    for (; e.first_pass < passes; e.first_pass += PASSES_AT_ONCE) {
        if (!restores && progress_cancels(&call->graph.engine.progress, NULL)) {
            call_fail_as_cancelled(call);
            return;
        }
        parallel_loop(&call->resources->workers, options_threads(&call->settings.options),
                      min64(PASSES_AT_ONCE, passes - e.first_pass), exchange_columns, &e);
    }
}

bool backup_prepare(struct call *call, bool needed)
{
    struct view a = view_stored(call->problem.a);
    if (!needed) {
        memory_free(&call->backup);
    } else if (!call->backup.data) {
        if (!memory_reserve(&call->backup, packed_offset(a, a.cols)))
            return false;
        exchange(call, false);
    }
    return !call->status;
}

void backup_restore(struct call *call)
{
    exchange(call, true);
    if (call->graph.engine.outcome.cancelled)
        call_fail_as_cancelled(call);
}
