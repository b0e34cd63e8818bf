/* LAPACK's Fortran symbols have the argument checks of LAPACK 3.11. The letters' hidden lengths are
 * not declared, since C callers may omit them.
 *
 *     while (is_for_ashlar(&call))
 *         call.status = ashlar_routine(call.context, ..., &call.pivot);
 */
#ifndef ASHLAR_COMPAT_LAPACK_ROUTINES_H
#define ASHLAR_COMPAT_LAPACK_ROUTINES_H

#include "compat/typed.h"

/* What only the complex routines take, with its comma. */
#if IS_COMPLEX
#define IF_COMPLEX(argument) argument,
#else
#define IF_COMPLEX(argument)
#endif

/* Ashlar needs no workspace. A query asks for LAPACK's own blocks, in case the call goes there. */
enum { QUERY = -1, BLOCK = 32, T_FACTOR = 65 * 64, MOST_WORK = 1 << 30 };

static inline bool too_little_work(integer lwork, int64_t least)
{
    return lwork != QUERY && too_small(lwork, least);
}

/* Sets all but `few`, which would take too long to clear. */
static inline struct indices *indices_of(struct indices *indices, const integer *in, integer *out,
                                         int64_t count)
{
    indices->in = in;
    indices->out = out;
    indices->count = count;
    indices->copy = indices->few;
    return indices;
}

/* As dispatch_fully, with the usual course of a small call made here. */
INLINE bool dispatch(struct fortran_call *call)
{
    struct indices *indices = call->indices;
    if (!USUALLY(call->context && !call->pass_on && !call->is_timed && !call->status) ||
        (indices && indices->count > FEW_INDICES))
        return dispatch_fully(call);
    if (call->attempts++ == 0) {
        if (indices)
            copy_in(indices, IS_WIDE);
        return true;
    }
    if (indices)
        copy_out(indices, IS_WIDE);
    *(integer *)call->info = (integer)call->pivot;
    return false;
}

/* The same, for a call that has not been accepted yet. */
static PART_OF_ITS_CALLER bool is_for_ashlar(struct fortran_call *call)
{
    return (call->attempts > 0 || accept_call(call)) && dispatch(call);
}

/* Also true if only lwork, at this position, is illegal: the caller is told how much to bring. */
static PART_OF_ITS_CALLER bool accept_with_work(struct fortran_call *call, int position)
{
    return accept_call(call) || (!call->naming.is_misfit && *(integer *)call->info == -position);
}

/* For work(1): it fits an int, and is not below `least` after rounding to this precision. */
static inline scalar work_size(int64_t least, int64_t best)
{
    int64_t size = max64(max64(least, 1), min64(best, MOST_WORK));
    real rounded = (real)size;
    return (int64_t)rounded < size ? REAL_MATH(nextafter)(rounded, INFINITY) : rounded;
}

#endif
