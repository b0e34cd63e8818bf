#include "base/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/process.h"

enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };

/* Huge pages spare packed panels their TLB misses, and spread them evenly over the cache's sets. */
bool memory_reserve(struct memory *memory, int64_t bytes)
{
    if (memory->data && memory->bytes >= bytes)
        return true;
    memory_free(memory);
    int64_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : PAGE;
    bytes = round_up(max64(bytes, 1), alignment);
    pthread_mutex_t *lock = process_lock_to_read(); /* see openblas_keep_buffers */
    memory->data = aligned_alloc(alignment, bytes);
    pthread_mutex_unlock(lock);
    if (!memory->data)
        return false;
    if (alignment == HUGE_PAGE)
        madvise(memory->data, bytes, MADV_HUGEPAGE);
    memory->bytes = bytes;
    return true;
}

void memory_free(struct memory *memory)
{
    free(memory->data);
    *memory = (struct memory){0};
}

void *memory_map(size_t bytes)
{
    void *buffer = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return buffer == MAP_FAILED ? NULL : buffer;
}

bool memory_has_room(size_t bytes)
{
    void *buffer = memory_map(bytes);
    return buffer && munmap(buffer, bytes) == 0;
}

/* Threads that race here each make a key, and one is kept. */
static bool make_key(struct thread_buffer *buffer)
{
    pthread_key_t key;
    unsigned none = 0;
    if (pthread_key_create(&key, free) != 0)
        return false;
    if (!atomic_compare_exchange_strong(&buffer->key, &none, key + 1))
        pthread_key_delete(key);
    return true;
}

void *thread_buffer_get(struct thread_buffer *buffer)
{
    if (!buffer->key && !make_key(buffer))
        return NULL;
    void *data = thread_buffer_peek(buffer);
    if (data)
        return data;
    data = aligned_alloc(SCRATCH_ALIGNMENT, round_up(buffer->bytes, SCRATCH_ALIGNMENT));
    if (data && pthread_setspecific(buffer->key - 1, data) == 0)
        return data;
    free(data);
    return NULL;
}
