#include "compat/call.h"

#include <stdatomic.h>

#include "base/stderr_line.h"
#include "scratchpad/pool.h"

/* Set once the back end that the environment names has let a call down. */
static atomic_bool only_direct;

/* True for the first to ask. */
static bool go_direct(void)
{
    bool first = !atomic_exchange(&only_direct, true);
    pool_drain();
    return first;
}

/* Forwards the call if there is none to be had. */
static bool find_scratchpad(struct fortran_call *call)
{
    if ((call->pad = pool_take()))
        return true;
    if (!only_direct &&
        ashlar_scratchpad_create(call->context, NULL, NULL, ASHLAR_AUTO, &call->pad) && go_direct())
        warn_of_variable(ashlar_last_error());
    if (!call->pad && ashlar_scratchpad_create(call->context, ashlar_dma_named("direct"), NULL,
                                               INT64_MAX, &call->pad))
        forward(call);
    return call->pad != NULL;
}

/* The program chose its default, so no failure takes later calls away from it. */
static bool after_own_default(struct fortran_call *call)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (call->status == ASHLAR_ERROR_SCRATCHPAD) {
        if (!atomic_flag_test_and_set(&warned))
            stderr_line("ashlar: warning: %s; such calls run on the built-in default\n",
                        ashlar_last_error());
        return find_scratchpad(call);
    }
    if (call->status == ASHLAR_ERROR_BACK_END)
        give_up(call, "the program's scratchpad stays the default");
    else if (call->status)
        forward(call);
    return false;
}

/* The program's default is passed as NULL, which keeps it from being destroyed during the call. */
bool next_attempt(struct fortran_call *call)
{
    if (call->attempts++ == 0)
        return begin_call(call) && (ashlar_scratchpad_default() || find_scratchpad(call));
    if (!call->pad)
        return after_own_default(call);
    if (call->status == ASHLAR_ERROR_SCRATCHPAD) {
        ashlar_scratchpad_destroy(call->pad);
        if (go_direct())
            warn_of_variable(ashlar_last_error());
        return find_scratchpad(call);
    }
    pool_return(call->pad, call->status);
    if (call->status == ASHLAR_ERROR_BACK_END) {
        go_direct();
        give_up(call, "later calls run on the direct back end");
    } else if (call->status) {
        forward(call);
    }
    return false;
}
