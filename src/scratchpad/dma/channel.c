#include "scratchpad/dma/channel.h"

#include <stdlib.h>

#include "base/pthread_cancel.h"

struct entry {
    union channel_request request;
    struct channel *channel;
    struct entry *next;
    const char *cause;
    bool served;
};

static void serve_all(void *argument)
{
    struct channel *channel = argument;
    pthread_mutex_lock(&channel->lock);
    while (channel->first || !channel->stopping) {
        struct entry *entry = channel->first;
        if (!entry) {
            bell_wait(&channel->work, &channel->lock, channel->has_a_core, FOREVER);
            continue;
        }
        channel->first = entry->next;
        pthread_mutex_unlock(&channel->lock);
        entry->cause = channel->serve(channel->server, &entry->request);
        pthread_mutex_lock(&channel->lock);
        entry->served = true;
        bell_ring(&channel->done, INT32_MAX);
    }
    pthread_mutex_unlock(&channel->lock);
}

static void destroy(struct channel *channel)
{
    bell_destroy(&channel->work);
    bell_destroy(&channel->done);
    pthread_mutex_destroy(&channel->lock);
}

bool channel_start(struct channel *channel)
{
    lock_init(&channel->lock);
    bell_init(&channel->work);
    bell_init(&channel->done);
    channel->running = thread_start(&channel->thread, serve_all, channel);
    if (!channel->running)
        destroy(channel);
    return channel->running;
}

void channel_stop(struct channel *channel)
{
    DEFER_PTHREAD_CANCEL;
    if (!channel->running)
        return;
    pthread_mutex_lock(&channel->lock);
    channel->stopping = true;
    bell_ring(&channel->work, 1);
    pthread_mutex_unlock(&channel->lock);
    thread_join(&channel->thread);
    destroy(channel);
}

const char *channel_submit(struct channel *channel, const union channel_request *request,
                           ashlar_event *event)
{
    struct entry *entry = event->pointer = malloc(sizeof *entry);
    if (!entry)
        return "out of memory for a transfer";
    *entry = (struct entry){.request = *request, .channel = channel};
    pthread_mutex_lock(&channel->lock);
    *(channel->first ? &channel->last->next : &channel->first) = entry;
    channel->last = entry;
    bell_ring(&channel->work, 1);
    pthread_mutex_unlock(&channel->lock);
    return NULL;
}

const char *channel_wait(void *state, ashlar_event event)
{
    (void)state;
    DEFER_PTHREAD_CANCEL;
    struct entry *entry = event.pointer;
    struct channel *channel = entry->channel;
    pthread_mutex_lock(&channel->lock);
    while (!entry->served)
        bell_wait(&channel->done, &channel->lock, channel->has_a_core, FOREVER);
    pthread_mutex_unlock(&channel->lock);
    const char *cause = entry->cause;
    free(entry);
    return cause;
}
