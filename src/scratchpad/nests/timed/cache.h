/* One simulated core's cache and prefetcher, on line numbers. The cache replaces the least recently
 * used line, and allocates on reads only. Writes that miss are merged in a small buffer. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_TIMED_CACHE_H
#define ASHLAR_SCRATCHPAD_NESTS_TIMED_CACHE_H

#include "scratchpad/nests/description.h"

enum { WRITE_BUFFER_LINES = 4 };

/* No line has the number 0. */
struct core_cache {
    uint64_t *entries; /* by set, the most recent first: 2 * line, and 1 more if it is dirty */
    uint64_t set_mask;
    int64_t ways, streams, next_stream, next_merged;
    uint64_t expected[MOST_PREFETCH_STREAMS], merged[WRITE_BUFFER_LINES];
};

/* False if out of memory. The caller frees `entries`. */
bool core_cache_init(struct core_cache *cache, const struct description *chip);

/* True for a hit. */
bool core_cache_read(struct core_cache *cache, uint64_t line);

/* True if the write is a further line for the memory behind the cache to take. */
bool core_cache_write(struct core_cache *cache, uint64_t line);

void core_cache_invalidate(struct core_cache *cache, uint64_t line);

/* For a read that missed: true if a stream had reached this line. Otherwise one starts here. */
bool core_cache_prefetched(struct core_cache *cache, uint64_t line);

#endif
