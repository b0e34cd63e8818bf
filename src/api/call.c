#include "api/call.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/report.h"
#include "base/element.h"
#include "base/errors.h"
#include "base/pthread_cancel.h"
#include "kernels_cpu/kernel_sets.h"

void call_begin(struct call *call, ashlar_context *context, enum precision precision,
                const char *routine, int layout)
{
    memset(call, 0, offsetof(struct call, problem));
    call->cancel_state = defer_pthread_cancel();
    exceptions_begin(&call->exceptions);
    call->routine = routine;
    call->precision = precision;
    call->layout = layout;
    call->context = context;
    call->status = context_snapshot(context, &call->settings);
    if (!call->status)
        call->status = options_check_together(&call->settings.options);
    call->statistics[ASHLAR_STATISTIC_KERNELS] = options_kernels(&call->settings.options);
    residence_begin(call);
    report_begin(call);
    require_layout(checker_of(call));
}

void call_fail(struct call *call, ashlar_status status, const char *format, ...)
{
    if (!call->status && call->tolerated >> status & 1)
        call->status = status;
    if (call->status)
        return;
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    call->status = fail(status, "%s%s: %s", precision_name(call->precision), call->routine, cause);
}

bool call_tolerates_failure(struct call *call)
{
    bool tolerates = call->tolerated >> call->status & 1;
    call->tolerated = 0;
    if (tolerates) {
        call->status = ASHLAR_SUCCESS;
        call->pivot = 0;
    }
    return tolerates;
}

bool call_hold_resources(struct call *call)
{
    if (!call->resources)
        call->resources = context_resources(call->context);
    return call->resources != NULL;
}

bool call_plan(struct call *call, const struct problem *problem, const struct limits *limits,
               struct graph_plan *plan)
{
    if (call->status)
        return false;
    if (!call->settings.profile)
        call->settings.profile = context_profile(call->context);
    return !(call->status = plan_make(&call->settings, problem, limits, plan));
}

void *call_allocate(struct call *call, int64_t bytes)
{
    void *memory = call->status ? NULL : calloc(max64(bytes, 1), 1);
    if (!memory)
        call_fail(call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for the workspace");
    return memory;
}

bool call_go_direct(struct call *call, struct executor *x)
{
    static struct thread_buffer scratch = {.bytes = DIRECT_SCRATCH_BYTES};
    const int64_t *options = call->settings.options.value;
    int64_t *statistics = call->statistics, kernels = statistics[ASHLAR_STATISTIC_KERNELS];
    if (call->status || call->settings.progress.callback || statistics[ASHLAR_STATISTIC_TILE] ||
        call->settings.experiment.predicted || call->residence.count > 0 ||
        options[ASHLAR_OPTION_TILE] != ASHLAR_AUTO || options[ASHLAR_OPTION_GPUS] > 0 ||
        kernels == ASHLAR_KERNELS_BLAS || call->rows == 0 || call->cols == 0)
        return false;
    *x = (struct executor){.ops = kernel_sets[kernels].primitives[call->precision],
                           .scratch = thread_buffer_get(&scratch)};
    if (!x->scratch)
        return false;
    call->direct = true;
    statistics[ASHLAR_STATISTIC_THREADS] = statistics[ASHLAR_STATISTIC_HOST_TASKS] = 1;
    statistics[ASHLAR_STATISTIC_TILE] = statistics[ASHLAR_STATISTIC_HOST_WIDTH] =
        statistics[ASHLAR_STATISTIC_NARROW_WIDTH] = call->cols;
    return true;
}

void call_fail_at_pivot(struct call *call, int64_t pivot)
{
    call->pivot = pivot;
    call_fail(call, ASHLAR_ERROR_NOT_POSITIVE_DEFINITE,
              "the leading minor of order %" PRId64 " is not positive definite", pivot);
}

void call_fail_as_cancelled(struct call *call)
{
    call_fail(call, ASHLAR_ERROR_CANCELLED, "%s", ashlar_status_message(ASHLAR_ERROR_CANCELLED));
}

void call_fail_at_zero(struct call *call, int64_t pivot)
{
    call->pivot = pivot;
    call_fail(call, ASHLAR_ERROR_RANK_DEFICIENT,
              "element %" PRId64 " of the triangular factor's diagonal is zero", pivot);
}

bool call_require_full_rank(struct call *call, struct view triangle)
{
    struct view diagonal = diagonal_on_host(call, triangle);
    for (int64_t k = 0; !call->status && k < diagonal.cols; k++)
        if (element_get(diagonal, 0, k) == 0)
            call_fail_at_zero(call, k + 1);
    return !call->status;
}

ashlar_status call_end(struct call *call, int64_t *pivot)
{
    residence_end(call);
    resources_drop(call->resources);
    if (pivot)
        *pivot = call->pivot;
    report_end(call);
    settings_drop(&call->settings);
    restore_pthread_cancel(&call->cancel_state);
    exceptions_end(&call->exceptions);
    return call->status;
}
