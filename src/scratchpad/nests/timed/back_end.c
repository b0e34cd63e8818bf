/* The timed back end's table. A transfer copies at once, and leaves its time to the replay. */
#include <stdlib.h>

#include "scratchpad/dma/back_ends.h"
#include "scratchpad/nests/timed/probe.h"

/* Returns the step's number. */
static int32_t log_step(ashlar_probe *probe, struct core_step step)
{
    probe_flush(probe);
    return probe->sampling ? 0 : core_log_add(probe->log, step);
}

/* Each row of the global side is a request of its own, for whole lines. */
static int32_t log_transfer(ashlar_probe *probe, const ashlar_region *global,
                            const ashlar_region *local)
{
    struct location at = probe_locate(probe, global->data);
    struct core_step step = {.kind = STEP_TRANSFER,
                             .level = probe_locate(probe, local->data).level,
                             .value = (int32_t)(local->width * local->lines)};
    for (int64_t row = 0; row < global->lines; row++) {
        const char *first = (char *)global->data + row * global->pitch;
        step.lines += (int32_t)(probe_line(probe, at, first + global->width - 1) -
                                probe_line(probe, at, first) + 1);
    }
    return log_step(probe, step);
}

static const char *get(void *state, const ashlar_region *global, const ashlar_region *local,
                       ashlar_event *event)
{
    ashlar_probe *probe = state;
    struct location at = probe_locate(probe, local->data);
    char *end = (char *)local->data + (local->lines - 1) * local->pitch + local->width;
    uint64_t last = probe_line(probe, at, end - 1);
    for (uint64_t line = probe_line(probe, at, local->data); line <= last; line++)
        core_cache_invalidate(probe->cache, line);
    copy_at_once(NULL, global, local, NULL);
    event->number = log_transfer(probe, global, local);
    return NULL;
}

static const char *put(void *state, const ashlar_region *local, const ashlar_region *global,
                       ashlar_event *event)
{
    ashlar_probe *probe = state;
    if (!probe->sampling)
        copy_at_once(NULL, local, global, NULL);
    event->number = log_transfer(probe, global, local);
    return NULL;
}

static const char *wait_for(void *state, ashlar_event event)
{
    log_step(state, (struct core_step){.kind = STEP_WAIT, .value = (int32_t)event.number});
    return NULL;
}

/* A stream asks before it allocates. */
static int64_t capacity(void *state, ashlar_memory memory)
{
    const ashlar_probe *probe = state;
    if (probe->sampling)
        return INT64_MAX;
    return memory == ASHLAR_MEMORY_LOCAL ? probe->chip->room.local : probe->chip->room.shared;
}

static void *allocate(void *state, ashlar_memory memory, int64_t bytes)
{
    ashlar_probe *probe = state;
    char *data = aligned_alloc(64, round_up(bytes, 64));
    if (data)
        probe->allocations[probe->allocation_count++] = (struct timed_allocation){
            data, bytes, memory == ASHLAR_MEMORY_LOCAL ? LEVEL_LOCAL : LEVEL_SHARED};
    return data;
}

static const char *release(void *state, ashlar_memory memory, void *allocation)
{
    (void)memory;
    ((ashlar_probe *)state)->allocation_count--;
    free(allocation);
    return NULL;
}

static void parallel(void *state, int64_t threads, void (*body)(void *argument, int64_t i),
                     void *argument)
{
    ashlar_probe *probe = state;
    for (int64_t core = 0; core < threads; core++) {
        probe->cache = &probe->caches[core];
        probe->log = &probe->logs[core];
        body(argument, core);
        probe_flush(probe);
    }
    probe->cycles += queues_replay(probe->chip, probe->logs, threads);
}

const ashlar_dma timed_dma = {
    .size = sizeof(ashlar_dma),
    .name = "timed",
    .get = get,
    .put = put,
    .wait = wait_for,
    .capacity = capacity,
    .allocate = allocate,
    .release = release,
    .parallel = parallel,
};
