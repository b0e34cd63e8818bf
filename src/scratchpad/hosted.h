/* How a routine gets a session on Linux. */
#ifndef ASHLAR_SCRATCHPAD_HOSTED_H
#define ASHLAR_SCRATCHPAD_HOSTED_H

#include "scratchpad/products/platform.h"

struct hosted_work {
    ashlar_status (*run)(struct session *session, const void *argument);
    const void *argument;
    const struct plain_product *product; /* the same work, if it is one of numbers */

    /* As in struct call. */
    const char *routine;
    enum precision precision;
    bool untyped;
    int64_t rows, cols;

    /* What accounts for the floating-point exceptions, unless they are the caller's own code's. */
    struct view result;
};

/* Runs the work in its turn, as a call of the scratchpad's context. For NULL it borrows one. */
ashlar_status hosted_call(ashlar_scratchpad *pad, const struct hosted_work *work);

#endif
