#include "runtime/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };

/* Huge pages spare packed panels their TLB misses, and spread them evenly over the cache's sets. */
bool memory_reserve(struct memory *memory, int64_t bytes)
{
    if (memory->data && memory->bytes >= bytes)
        return true;
    memory_free(memory);
    int64_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : PAGE;
    bytes = round_up(max64(bytes, 1), alignment);
    memory->data = aligned_alloc(alignment, bytes);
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
