/* What the program would have reached without the drop-in. */
#ifndef ASHLAR_COMPAT_REAL_LIBRARY_H
#define ASHLAR_COMPAT_REAL_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

/* Of any routine here, with the hidden lengths of its letters. */
enum { MOST_ARGUMENTS = 15 };

/* Calls the real library's routine `symbol`, a constant string. `arguments` is NULL after the last
 * that is declared. False if there is no such routine. */
bool real_call(const char *symbol, const void *const arguments[MOST_ARGUMENTS]);

/* The same, but the library is never Ashlar's own: it follows the drop-in, or is in this scope. */
bool real_call_in(void *scope, const char *symbol, const void *const arguments[MOST_ARGUMENTS]);

/* Whether the real library is this thread's caller, on behalf of real_call or of Ashlar's kernels.
 * Its inner calls then go back to it, so that a call enters Ashlar at most once. */
bool real_is_calling(void);

/* Whether the code at `caller` has a BLAS and LAPACK that take 64-bit integers under the plain
 * names (ILP64). If so, *scope is where dlsym finds them. */
bool has_wide_integers(const void *caller, void **scope);

/* Call sites that it has found to pass 32-bit integers. One that falls out is looked at again. */
enum { KNOWN_CALLERS = 509 };
extern _Atomic(const void *) narrow_callers[KNOWN_CALLERS];

static inline bool is_known_narrow(const void *caller)
{
    return narrow_callers[(uintptr_t)caller % KNOWN_CALLERS] == caller;
}

/* Tells the program's xerbla_ that an argument of `symbol` is illegal. It need not return. */
void real_xerbla(const char *symbol, int position);

#endif
