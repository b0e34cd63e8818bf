/* What the program would have reached without the drop-in. */
#ifndef ASHLAR_COMPAT_REAL_LIBRARY_H
#define ASHLAR_COMPAT_REAL_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

#include "compat/symbol.h"

/* Of any routine here, with the hidden lengths of its letters. */
enum { MOST_ARGUMENTS = 15 };

/* Defined by Julia's libblastrampoline, whose every symbol leads to another library or to none. */
extern void lbt_forward(void) __attribute__((weak, visibility("default")));

/* The real library's routine for the code at `caller`, or NULL. `symbol` is a constant string. */
void *real_routine(const char *symbol, struct naming naming, const void *caller);

/* Calls a Fortran routine with its declared arguments. */
void real_call(void *routine, const void *const *arguments, int count);

/* Whether the real library is this thread's caller, on behalf of real_call or of Ashlar's kernels.
 * Its inner calls then go back to it, so that a call enters Ashlar at most once. */
bool real_is_calling(void);

/* Whether the BLAS of the code at `caller` takes the other width of integers under plain names. */
bool is_misfit(const void *caller, bool is_wide);

/* Call sites for which that was false. One that falls out is looked at again. */
enum { KNOWN_CALLERS = 509 };
extern __attribute__((visibility("hidden"))) _Atomic(const void *) fitting_callers[KNOWN_CALLERS];

static inline bool is_known_to_fit(const void *caller)
{
    return fitting_callers[(uintptr_t)caller % KNOWN_CALLERS] == caller;
}

/* Tells the xerbla of the same naming that an argument is illegal. It need not return. */
void real_xerbla(const char *symbol, struct naming naming, const void *caller, int64_t position);

#endif
