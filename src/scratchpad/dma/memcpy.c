/* The reference back end: the thread that asks for a transfer makes it. */
#include <string.h>

#include "scratchpad/dma/arena.h"
#include "scratchpad/dma/back_ends.h"

enum { TOGETHER = 4, PIECE = 64, AHEAD_BYTES = 4096 };

/* Copies TOGETHER lines side by side, and fetches those that are `ahead` lines further on. */
static void copy_group(const char *source, char *target, const ashlar_region *from,
                       int64_t to_pitch, int64_t ahead)
{
    int64_t width = from->width, pitch = from->pitch, whole = width / PIECE * PIECE;
    for (int64_t byte = 0; byte < whole; byte += PIECE) {
        for (int64_t line = 0; line < TOGETHER; line++) {
            __builtin_prefetch(source + (line + ahead) * pitch + byte, 0, 2);
            __builtin_prefetch(target + (line + ahead) * to_pitch + byte, 1, 3);
            memcpy(target + line * to_pitch + byte, source + line * pitch + byte, PIECE);
        }
    }
    for (int64_t line = 0; line < TOGETHER && whole < width; line++) {
        __builtin_prefetch(source + (line + ahead) * pitch + width - 1, 0, 2);
        memcpy(target + line * to_pitch + whole, source + line * pitch + whole, width - whole);
    }
}

/* A block's lines are too short for the hardware to prefetch, and one at a time would leave most of
 * a core's bandwidth unused. */
const char *copy_at_once(void *state, const ashlar_region *from, const ashlar_region *to,
                         ashlar_event *event)
{
    (void)state, (void)event;
    int64_t ahead = max64(AHEAD_BYTES / max64(from->width, 1), TOGETHER);
    for (int64_t line = 0; line < from->lines;) {
        const char *source = (char *)from->data + line * from->pitch;
        char *target = (char *)to->data + line * to->pitch;
        int64_t left = from->lines - line;
        if (left >= TOGETHER)
            copy_group(source, target, from, to->pitch, min64(ahead, left - TOGETHER));
        else
            memcpy(target, source, from->width);
        line += left >= TOGETHER ? TOGETHER : 1;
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
