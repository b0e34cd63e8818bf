#include "scratchpad/nests/description.h"

#include <string.h>

#include "base/errors.h"
#include "base/json_file.h"

extern const char built_in_description[];

/* The path is "KEY" or "GROUP.KEY". */
static const json_t *member(const json_t *root, const char *path)
{
    char first[16];
    int length = (int)strcspn(path, ".");
    snprintf(first, sizeof first, "%.*s", length, path);
    const json_t *value = jansson.object_get(root, first);
    return path[length] ? jansson.object_get(value, path + length + 1) : value;
}

static double number(struct json_reader *r, const json_t *root, const char *path, double least,
                     double most)
{
    return ranged_number(r, member(root, path), path, least, most);
}

static int64_t count(struct json_reader *r, const json_t *root, const char *path, int64_t least,
                     int64_t most)
{
    return ranged_integer(r, member(root, path), path, least, most);
}

static void read_levels(struct json_reader *r, const json_t *root, struct description *d)
{
    double gigahertz = number(r, root, "gigahertz", 1e-3, 1e3), *rate = d->bytes_per_cycle;
    rate[LEVEL_LOCAL] = number(r, root, "local.gigabytes_per_second", 1e-3, 1e6) / gigahertz;
    d->stall[LEVEL_LOCAL] = number(r, root, "local.stall_cycles", 0, 1e6);
    rate[LEVEL_SHARED] = number(r, root, "shared.gigabytes_per_second", 1e-3, 1e6) / gigahertz;
    d->stall[LEVEL_SHARED] = number(r, root, "shared.stall_cycles", 0, 1e6);
    d->prefetched_stall[LEVEL_SHARED] = number(r, root, "shared.prefetched_stall_cycles", 0, 1e6);
    rate[LEVEL_CACHED] = number(r, root, "main.gigabytes_per_second", 1e-3, 1e6) / gigahertz;
    d->stall[LEVEL_CACHED] = number(r, root, "main.stall_cycles", 0, 1e6);
    d->prefetched_stall[LEVEL_CACHED] = number(r, root, "main.prefetched_stall_cycles", 0, 1e6);
    d->room.local = count(r, root, "local.bytes", 0, 1 << 30);
    d->room.shared = count(r, root, "shared.bytes", 0, 1 << 30);
}

static void read_chip(struct json_reader *r, const json_t *root)
{
    struct description *d = r->result;
    *d = (struct description){0};
    d->cores = count(r, root, "cores", 1, MOST_CHIP_CORES);
    d->cache_bytes = count(r, root, "cache.bytes", 4, 1 << 24);
    d->ways = count(r, root, "cache.ways", 1, 64);
    d->line_bytes = count(r, root, "cache.line_bytes", 4, 4096);
    d->prefetch_streams = count(r, root, "cache.prefetch_streams", 0, MOST_PREFETCH_STREAMS);
    d->setup_cycles = count(r, root, "dma.setup_cycles", 0, 1 << 20);
    d->burst_bytes = count(r, root, "dma.burst_bytes", d->line_bytes, 1 << 20);
    read_levels(r, root, d);
    int64_t way_bytes = d->cache_bytes / d->ways;
    if (d->cache_bytes % d->ways || way_bytes % d->line_bytes || (way_bytes & (way_bytes - 1)))
        complain(r, "the cache's line size and its number of sets must be powers of two");
}

ashlar_status description_read(const char *path, struct description *description)
{
    static const struct json_format format = {"ashlar-chip", "a chip description", 1, read_chip};
    char cause[256];
    struct json_reader r = {description, cause, sizeof cause};
    if (path ? read_json_file(&r, &format, path)
             : read_json_text(&r, &format, built_in_description, strlen(built_in_description)))
        return ASHLAR_SUCCESS;
    return fail(ASHLAR_ERROR_SETTING, "%s: %s", path ? path : "the built-in chip", cause);
}
