/* Takes one LAPACK call to Ashlar or to the real library, and turns the outcome into info.
 *
 *     if (accept_call(&call))
 *         while (dispatch(&call))
 *             call.status = ashlar_routine(call.context, ..., &call.pivot);
 */
#ifndef ASHLAR_COMPAT_DISPATCH_H
#define ASHLAR_COMPAT_DISPATCH_H

#include <ashlar/ashlar.h>
#include <stddef.h>

#include "compat/real_library.h"

/* Info when there is no result. It is neither a pivot, an argument nor one of LAPACKE's codes. */
enum { INFO_NO_RESULT = -1100 };

/* An array that a routine writes: all of it, or the triangle 'L' or 'U'. */
struct output {
    void *data;
    size_t element_bytes;
    int rows, cols, ld;
    char triangle;
};

struct lapack_call {
    const char *symbol;
    int *info;
    const void *arguments[MOST_ARGUMENTS];
    bool illegal[MOST_ARGUMENTS]; /* by position, from 1 */
    struct output outputs[2];     /* filled with NaN if there is no result */
    bool pass_on;                 /* to the real library, without trying Ashlar */

    int attempts;
    ashlar_context *context;
    ashlar_status status;
    int64_t pivot;
};

/* Sets info. False, after xerbla_ has been told of the first, if an argument is illegal. */
bool accept_call(struct lapack_call *call);

/* True while Ashlar is to be tried. Once it is false, the call is complete. */
bool dispatch(struct lapack_call *call);

#endif
