/* A runner as one channel of a DMA engine, which serves requests in order. */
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

/* `serve` is called on the runner, and gives NULL or the cause of failure. */
const char *channel_submit(struct runner *runner,
                           const char *(*serve)(void *state, const union channel_request *request),
                           void *state, union channel_request request, ashlar_event *event);

/* A table's `wait`, for an event of any channel. */
const char *channel_wait(void *state, ashlar_event event);

#endif
