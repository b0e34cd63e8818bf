/* The reference back end: the thread that asks for a transfer makes it. */
#include <string.h>

#include "scratchpad/back_ends/arena.h"
#include "scratchpad/back_ends/back_ends.h"

const char *copy_at_once(void *state, const ashlar_region *from, const ashlar_region *to,
                         ashlar_event *event)
{
    (void)state, (void)event;
    for (int64_t line = 0; line < from->lines; line++)
        memcpy((char *)to->data + line * to->pitch, (char *)from->data + line * from->pitch,
               from->width);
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
