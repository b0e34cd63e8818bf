/* The reference back end: the thread that asks for a transfer makes it. */
#include <string.h>

#include "scratchpad/back_ends/arena.h"
#include "scratchpad/back_ends/back_ends.h"

/* A block's lines are too short for the hardware to prefetch, so this does, some lines ahead. */
const char *copy_at_once(void *state, const ashlar_region *from, const ashlar_region *to,
                         ashlar_event *event)
{
    enum { AHEAD_BYTES = 6144, CACHE_LINE = 64 };
    (void)state, (void)event;
    int64_t ahead = AHEAD_BYTES / max64(from->width, 1);
    for (int64_t line = 0; line < from->lines; line++) {
        const char *source = (char *)from->data + line * from->pitch;
        for (int64_t byte = 0;
             ahead && line + ahead < from->lines && byte < from->width + CACHE_LINE - 1;
             byte += CACHE_LINE)
            __builtin_prefetch(source + ahead * from->pitch + byte, 0, 2);
        memcpy((char *)to->data + line * to->pitch, source, from->width);
    }
    return NULL;
}

const char *nothing_to_wait_for(void *state, ashlar_event event)
{
    (void)state, (void)event;
    return NULL;
}

static const char *init(void *context, int64_t bytes, void **state)
{
    (void)context;
    return arena_init(sizeof(struct arena), bytes, state);
}

const ashlar_dma memcpy_dma = {
    .size = sizeof(ashlar_dma),
    .name = "memcpy",
    .init = init,
    .finalize = arena_finalize,
    .get = copy_at_once,
    .put = copy_at_once,
    .wait = nothing_to_wait_for,
    .is_global = arena_is_global,
    .capacity = arena_capacity,
    .allocate = arena_allocate,
    .release = arena_release,
};
