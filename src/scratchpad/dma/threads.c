/* An asynchronous back end: one thread makes the gets, and another the puts. */
#include "base/machine.h"
#include "scratchpad/dma/arena.h"
#include "scratchpad/dma/back_ends.h"
#include "scratchpad/dma/channel.h"

struct dma_threads {
    struct arena arena;
    struct runner in, out;
};

static const char *copy(void *state, const union channel_request *request)
{
    return copy_at_once(state, &request->from, &request->to, NULL);
}

static void finalize(void *state)
{
    struct dma_threads *threads = state;
    runner_end(&threads->in);
    runner_end(&threads->out);
    arena_finalize(state);
}

static const char *init(void *context, int64_t bytes, void **state)
{
    int64_t computing = INT32_MAX;
    ashlar_get_option(context, ASHLAR_OPTION_NUM_THREADS, &computing);
    const char *cause = arena_init(sizeof(struct dma_threads), bytes, state);
    if (cause)
        return cause;
    struct dma_threads *threads = *state;
    threads->in.has_a_core = machine_cores() > computing;
    threads->out.has_a_core = machine_cores() > computing + 1;
    if (runner_start(&threads->in) && runner_start(&threads->out))
        return NULL;
    finalize(threads);
    return "a thread could not be started";
}

static const char *transfer(void *state, const ashlar_region *from, const ashlar_region *to,
                            ashlar_event *event)
{
    struct dma_threads *threads = state;
    return channel_submit(arena_is_global(state, to->data) ? &threads->out : &threads->in, copy,
                          state, (union channel_request){.from = *from, .to = *to}, event);
}

const ashlar_dma threads_dma = {
    .size = sizeof(ashlar_dma),
    .name = "threads",
    .init = init,
    .finalize = finalize,
    .get = transfer,
    .put = transfer,
    .wait = channel_wait,
    .is_global = arena_is_global,
    .capacity = arena_capacity,
    .allocate = arena_allocate,
    .release = arena_release,
};
