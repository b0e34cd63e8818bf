#include "api/call.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/direct.h"
#include "api/report.h"
#include "base/element.h"
#include "base/errors.h"
#include "base/pthread_cancel.h"

void call_begin(struct call *call, ashlar_context *context, enum precision precision,
                const char *routine, int layout)
{
    call_begin_lightly(call, context, precision, routine, layout);
    call_open(call);
}

void call_open(struct call *call)
{
    if (call->is_open)
        return;
    call->is_open = true;
    size_t first = offsetof(struct call, residence.arrays);
    memset((char *)call + first, 0, offsetof(struct call, problem) - first);
    call->cancel_state = defer_pthread_cancel();
    exceptions_begin(&call->exceptions);
    ashlar_status status = context_snapshot(call->context, &call->settings);
    status = status ? status : options_check_together(&call->settings.options);
    if (call->direct) { /* its work is done, whatever another thread has set since */
        set_direct_statistics(call->statistics, call->kernels, call->cols);
    } else {
        call->status = status ? status : call->status;
        call->kernels = options_kernels(&call->settings.options);
        call->statistics[ASHLAR_STATISTIC_KERNELS] = call->kernels;
    }
    residence_begin(call);
    report_begin(call);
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
    call_open(call);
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
