/* A scratchpad made of host memory, and the entries of a table that manage it. A back end that uses
 * them has the arena at the start of its state. */
#ifndef ASHLAR_SCRATCHPAD_DMA_ARENA_H
#define ASHLAR_SCRATCHPAD_DMA_ARENA_H

#include <ashlar/scratchpad.h>

#include "base/memory.h"

struct arena {
    struct memory memory;
    int64_t capacity;
    _Atomic int64_t used;
};

/* Makes a zeroed state of `size` bytes, with an arena of `bytes`. */
const char *arena_init(size_t size, int64_t bytes, void **state);
void arena_finalize(void *state);

int arena_is_global(void *state, const void *address);
int64_t arena_capacity(void *state, ashlar_memory memory);
void *arena_allocate(void *state, ashlar_memory memory, int64_t bytes);
const char *arena_release(void *state, ashlar_memory memory, void *allocation);

#endif
