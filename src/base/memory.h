/* Large, page-aligned host buffers that are kept between calls. */
#ifndef ASHLAR_BASE_MEMORY_H
#define ASHLAR_BASE_MEMORY_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/primitives/executor.h"

struct memory {
    char *data;
    int64_t bytes;
};

/* Makes the buffer at least this large, without keeping its contents. */
bool memory_reserve(struct memory *memory, int64_t bytes);
void memory_free(struct memory *memory);

/* Address space, for munmap, or NULL. */
void *memory_map(size_t bytes);

/* Whether that much could be mapped now. It is for libraries that do not survive a refusal. */
bool memory_has_room(size_t bytes);

/* A buffer that each thread gets on first need, and keeps until it ends. Unlike thread-local data,
 * it takes nothing from any thread's stack. All zeros but for `bytes`. */
struct thread_buffer {
    int64_t bytes;
    atomic_uint key; /* a pthread key plus 1, once there is one */
};

/* Aligned as scratch is. NULL if out of memory. */
void *thread_buffer_get(struct thread_buffer *buffer);

/* NULL until the thread has got it. */
static inline void *thread_buffer_peek(struct thread_buffer *buffer)
{
    unsigned key = buffer->key;
    return key ? pthread_getspecific(key - 1) : NULL;
}

/* Cuts one buffer into parts. The same code runs twice: with no base, to add up the size, and then
 * for the addresses. */
struct carver {
    char *base;
    int64_t used;
};

static inline void *carve(struct carver *carver, int64_t bytes)
{
    char *part = carver->base ? carver->base + carver->used : NULL;
    carver->used += round_up(bytes, SCRATCH_ALIGNMENT);
    return part;
}

#endif
