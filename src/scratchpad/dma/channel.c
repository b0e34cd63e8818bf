#include "scratchpad/dma/channel.h"

#include <stdlib.h>

struct entry {
    const char *(*serve)(void *state, const union channel_request *request);
    void *state;
    union channel_request request;
    struct runner *runner;
    struct errand errand;
    const char *cause;
};

static void serve_entry(void *argument)
{
    struct entry *entry = argument;
    entry->cause = entry->serve(entry->state, &entry->request);
}

const char *channel_submit(struct runner *runner,
                           const char *(*serve)(void *state, const union channel_request *request),
                           void *state, union channel_request request, ashlar_event *event)
{
    struct entry *entry = event->pointer = malloc(sizeof *entry);
    if (!entry)
        return "out of memory for a transfer";
    *entry =
        (struct entry){serve, state, request, runner, .errand = {serve_entry, .argument = entry}};
    runner_send(runner, &entry->errand);
    return NULL;
}

const char *channel_wait(void *state, ashlar_event event)
{
    (void)state;
    struct entry *entry = event.pointer;
    runner_await(entry->runner, &entry->errand);
    const char *cause = entry->cause;
    free(entry);
    return cause;
}
