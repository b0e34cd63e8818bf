/* A thread that serves requests in order, as one channel of a DMA engine does. */
#ifndef ASHLAR_SCRATCHPAD_DMA_CHANNEL_H
#define ASHLAR_SCRATCHPAD_DMA_CHANNEL_H

#include <ashlar/scratchpad.h>

#include "base/threads.h"

union channel_request {
    struct {
        ashlar_region from, to;
    };
    ashlar_block_operation operation;
};

struct channel {
    /* Gives NULL, or the cause of failure. */
    const char *(*serve)(void *server, const union channel_request *request);
    void *server;
    bool has_a_core; /* so it may spin before it sleeps */

    struct thread thread;
    pthread_mutex_t lock;
    struct bell work, done;
    struct entry *first, *last;
    bool running, stopping;
};

/* Given the first three fields, and zeros in the rest. */
bool channel_start(struct channel *channel);

/* Does nothing to one that has not started. */
void channel_stop(struct channel *channel);

const char *channel_submit(struct channel *channel, const union channel_request *request,
                           ashlar_event *event);

/* A table's `wait`, for an event of any channel. */
const char *channel_wait(void *state, ashlar_event event);

#endif
