/* How a routine gets a session on Linux. */
#ifndef ASHLAR_SCRATCHPAD_HOSTED_H
#define ASHLAR_SCRATCHPAD_HOSTED_H

#include <pthread.h>

#include "scratchpad/products/platform.h"

struct hosted_scratchpad {
    ashlar_scratchpad pad;
    ashlar_context *context;
    pthread_mutex_t turn;
    atomic_int users;    /* calls that have it as the program's default */
    unsigned generation; /* of the process whose calls those are */
};

struct hosted_work {
    ashlar_status (*run)(struct session *session, const void *argument);
    const void *argument;

    /* As in struct call. */
    const char *routine;
    int64_t rows, cols;
};

/* Runs the work in its turn, as a call of the scratchpad's context. For NULL it borrows one. The
 * work's floating-point exceptions are the caller's own code's, and stand. */
ashlar_status hosted_call(ashlar_scratchpad *pad, const struct hosted_work *work);

#endif
