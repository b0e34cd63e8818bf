/* Takes one call to Ashlar or to the real library, and turns the outcome into info.
 *
 *     while (is_for_ashlar(&call))
 *         call.status = ashlar_routine(call.context, ..., &call.pivot);
 *
 * Each drop-in has its own: lapack_dispatch.c sets the call's context, and blas_dispatch.c its pad.
 */
#ifndef ASHLAR_COMPAT_DISPATCH_H
#define ASHLAR_COMPAT_DISPATCH_H

#include "compat/call.h"

/* True while Ashlar is to be tried. Once it is false, the call is complete. */
bool dispatch(struct fortran_call *call);

/* The same, for a call that has not been accepted yet. */
static PART_OF_ITS_CALLER bool is_for_ashlar(struct fortran_call *call)
{
    return (call->attempts > 0 || accept_call(call)) && dispatch(call);
}

#endif
