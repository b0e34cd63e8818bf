/* What level-3 BLAS's Fortran and C symbols share.
 *
 *     while (is_for_a_pad(&call))
 *         call.status = ashlar_routine(call.pad, ...);
 */
#ifndef ASHLAR_COMPAT_BLAS_ROUTINES_H
#define ASHLAR_COMPAT_BLAS_ROUTINES_H

#include "compat/typed.h"
#include "scratchpad/pool.h"

/* Accepts and dispatches a call, with the usual course on the `direct` back end made here. */
static PART_OF_ITS_CALLER bool is_for_a_pad(struct fortran_call *call)
{
    if (call->attempts > 0)
        return (call->status || call->pad != pool_shared || call->is_timed) && dispatch_fully(call);
    if (!accept_call(call))
        return false;
    call->attempts = call->context && !ashlar_scratchpad_default() && (call->pad = pool_shared);
    return USUALLY(call->attempts) || dispatch_fully(call);
}

#endif
