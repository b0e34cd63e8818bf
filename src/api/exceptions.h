/* What a call leaves in the caller's floating-point flags, and when it traps.
 *
 * Kernels, Ashlar's and other libraries', overflow on purpose or compute values that they then
 * discard. So traps are off during a call, and at its end an exception stands only if the results
 * show it. */
#ifndef ASHLAR_API_EXCEPTIONS_H
#define ASHLAR_API_EXCEPTIONS_H

#include <fenv.h>

#include "base/view.h"

enum { MOST_RESULTS = 2 };

enum { JUDGED_EXCEPTIONS = FE_ALL_EXCEPT & ~FE_INEXACT };

struct exceptions {
    int kept;   /* these stand whatever the results */
    int before; /* as float_state gives it */
    int result_count;
    fenv_t callers; /* only with traps */
    struct view results[MOST_RESULTS];
};

/* The flags that Ashlar's own kernels can raise, and above them bits that are all set unless there
 * are traps. On x86 that is SSE's register: reading the x87's too takes twice as long, and
 * fegetexcept reads its masks alone. */
enum { NO_TRAPS = 0x1f80 };

INLINE int float_state(void)
{
#ifdef __x86_64__
    return (int)__builtin_ia32_stmxcsr();
#else
    _Static_assert(!(FE_ALL_EXCEPT & NO_TRAPS), "the flags are the low bits");
    return fetestexcept(FE_ALL_EXCEPT) | (fegetexcept() > 0 ? 0 : NO_TRAPS);
#endif
}

/* Before any arithmetic. */
INLINE void exceptions_peek(struct exceptions *exceptions)
{
    exceptions->kept = exceptions->result_count = 0;
    exceptions->before = float_state();
}

INLINE bool exceptions_trap(const struct exceptions *exceptions)
{
    return (exceptions->before & NO_TRAPS) != NO_TRAPS;
}

/* Whether Ashlar's own kernels have raised a flag that exceptions_end would judge. */
INLINE bool exceptions_arose(const struct exceptions *exceptions)
{
    return float_state() & ~exceptions->before & JUDGED_EXCEPTIONS;
}

/* Before another library's arithmetic, and with traps before any. */
void exceptions_begin(struct exceptions *exceptions);

/* An array in host memory, which must last until the end. */
INLINE void exceptions_note_result(struct exceptions *exceptions, struct view result)
{
    if (view_is_empty(result))
        return;
    struct view *noted = &exceptions->results[exceptions->result_count++];
    *noted = (struct view){result.data,
                           result.rows,
                           result.cols,
                           result.ld,
                           result.precision,
                           result.shape,
                           .adjoint = result.adjoint};
}

/* It may trap, so it comes when nothing is held any more. */
void exceptions_end(const struct exceptions *exceptions);

#endif
