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

/* It starts as all zeros. */
struct exceptions {
    int kept; /* these stand whatever the results */
    int raised_before;
    bool has_traps;
    fenv_t callers; /* only with traps */
    int result_count;
    struct view results[MOST_RESULTS];
};

void exceptions_begin(struct exceptions *exceptions);

/* An array in host memory, which must last until the end. */
static inline void exceptions_note_result(struct exceptions *exceptions, struct view result)
{
    if (!view_is_empty(result))
        exceptions->results[exceptions->result_count++] = result;
}

/* It may trap, so it comes when nothing is held any more. */
void exceptions_end(const struct exceptions *exceptions);

#endif
