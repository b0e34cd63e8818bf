#include "scratchpad/dma/arena.h"

#include <stdlib.h>

enum { USUAL_BYTES = 2 << 20, ALIGNMENT = 64 };

const char *arena_init(size_t size, int64_t bytes, void **state)
{
    struct arena *arena = *state = calloc(1, size);
    bytes = bytes == ASHLAR_AUTO ? USUAL_BYTES : bytes;
    if (!arena || bytes > INT64_MAX / 2 || !memory_reserve(&arena->memory, bytes)) {
        free(arena);
        return "out of memory for a scratchpad of that size";
    }
    arena->capacity = bytes;
    return NULL;
}

void arena_finalize(void *state)
{
    memory_free(&((struct arena *)state)->memory);
    free(state);
}

int arena_is_global(void *state, const void *address)
{
    const struct arena *arena = state;
    return (uintptr_t)address - (uintptr_t)arena->memory.data >= (uintptr_t)arena->capacity;
}

int64_t arena_capacity(void *state, ashlar_memory memory)
{
    const struct arena *arena = state;
    return memory == ASHLAR_MEMORY_SCRATCHPAD
               ? max64(arena->capacity - round_up(arena->used, ALIGNMENT), 0)
               : 0;
}

void *arena_allocate(void *state, ashlar_memory memory, int64_t bytes)
{
    struct arena *arena = state;
    if (bytes < 1 || bytes > arena_capacity(state, memory))
        return NULL;
    int64_t start = round_up(arena->used, ALIGNMENT);
    arena->used = start + bytes;
    return arena->memory.data + start;
}

const char *arena_release(void *state, ashlar_memory memory, void *allocation)
{
    struct arena *arena = state;
    uintptr_t start = (uintptr_t)allocation - (uintptr_t)arena->memory.data;
    if (memory != ASHLAR_MEMORY_SCRATCHPAD || start >= (uintptr_t)arena->used)
        return "memory was released that is not allocated";
    arena->used = (int64_t)start;
    return NULL;
}
