#include "scratchpad/nests/timed/cache.h"

#include <stdlib.h>

bool core_cache_init(struct core_cache *cache, const struct description *chip)
{
    int64_t lines = chip->cache_bytes / chip->line_bytes;
    *cache = (struct core_cache){.entries = calloc(lines, sizeof *cache->entries),
                                 .set_mask = lines / chip->ways - 1,
                                 .ways = chip->ways,
                                 .streams = chip->prefetch_streams};
    return cache->entries != NULL;
}

static uint64_t *set_of(const struct core_cache *cache, uint64_t line)
{
    return cache->entries + (line & cache->set_mask) * cache->ways;
}

static uint64_t *entry_of(const struct core_cache *cache, uint64_t line)
{
    uint64_t *set = set_of(cache, line);
    for (int64_t way = 0; way < cache->ways; way++)
        if (set[way] >> 1 == line)
            return &set[way];
    return NULL;
}

bool core_cache_read(struct core_cache *cache, uint64_t line)
{
    uint64_t *set = set_of(cache, line), carried = line << 1;
    for (int64_t way = 0; way < cache->ways; way++) {
        uint64_t entry = set[way];
        set[way] = carried;
        if (entry >> 1 == line) {
            set[0] = entry;
            return true;
        }
        carried = entry;
    }
    return false;
}

/* A write-back is charged when its line turns dirty. */
bool core_cache_write(struct core_cache *cache, uint64_t line)
{
    uint64_t *entry = entry_of(cache, line);
    if (entry) {
        bool clean = !(*entry & 1);
        *entry |= 1;
        return clean;
    }
    for (int i = 0; i < WRITE_BUFFER_LINES; i++)
        if (cache->merged[i] == line)
            return false;
    cache->merged[cache->next_merged++ % WRITE_BUFFER_LINES] = line;
    return true;
}

void core_cache_invalidate(struct core_cache *cache, uint64_t line)
{
    uint64_t *entry = entry_of(cache, line), *last = set_of(cache, line) + cache->ways - 1;
    if (!entry)
        return;
    for (; entry < last; entry++)
        entry[0] = entry[1];
    *last = 0;
}

bool core_cache_prefetched(struct core_cache *cache, uint64_t line)
{
    for (int64_t stream = 0; stream < cache->streams; stream++)
        if (cache->expected[stream] == line) {
            cache->expected[stream]++;
            return true;
        }
    cache->expected[cache->next_stream] = line + 1;
    cache->next_stream = cache->next_stream + 1 < cache->streams ? cache->next_stream + 1 : 0;
    return false;
}
