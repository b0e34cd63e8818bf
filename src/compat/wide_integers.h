/* Finds the callers whose BLAS and LAPACK take 64-bit integers under the plain names (ILP64). */
#ifndef ASHLAR_COMPAT_WIDE_INTEGERS_H
#define ASHLAR_COMPAT_WIDE_INTEGERS_H

#include <stdbool.h>

/* Whether the code at this address is such a caller. If so, *scope is where dlsym finds its
 * library. */
bool has_wide_integers(const void *caller, void **scope);

#endif
