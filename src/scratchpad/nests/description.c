#include "scratchpad/nests/description.h"

#include <string.h>

#include "base/errors.h"
#include "base/json_file.h"

enum { DESCRIPTION_VERSION = 1 };

extern const char built_in_description[];

/* The first failure sticks, and reading goes on with harmless values. */
struct fields {
    const char *path;
    const json_t *root;
    ashlar_status status;
};

/* `group` is "" for a member of the root. */
static double field(struct fields *f, const char *group, const char *key, double least, double most,
                    bool whole)
{
    const json_t *value =
        jansson.object_get(*group ? jansson.object_get(f->root, group) : f->root, key);
    double x = jansson.number_value(value);
    if (json_is_number(value) && x >= least && x <= most && (!whole || x == (double)(int64_t)x))
        return x;
    if (!f->status)
        f->status =
            fail(ASHLAR_ERROR_SETTING, "%s: \"%s%s%s\" must be a %s from %.10g to %.10g", f->path,
                 group, *group ? "." : "", key, whole ? "whole number" : "number", least, most);
    return least;
}

static int64_t count(struct fields *f, const char *group, const char *key, int least, int most)
{
    return (int64_t)field(f, group, key, least, most, true);
}

static void read_levels(struct fields *f, struct description *d)
{
    static const char *const groups[LEVELS] = {"", "local", "shared", "main"};
    double gigahertz = field(f, "", "gigahertz", 1e-3, 1e3, false);
    for (int level = LEVEL_LOCAL; level < LEVELS; level++) {
        const char *group = groups[level];
        d->bytes_per_cycle[level] =
            field(f, group, "gigabytes_per_second", 1e-3, 1e6, false) / gigahertz;
        d->stall[level] = field(f, group, "stall_cycles", 0, 1e6, false);
        if (level != LEVEL_LOCAL)
            d->prefetched_stall[level] = field(f, group, "prefetched_stall_cycles", 0, 1e6, false);
    }
    d->room.local = count(f, "local", "bytes", 0, 1 << 30);
    d->room.shared = count(f, "shared", "bytes", 0, 1 << 30);
}

static ashlar_status read_fields(struct fields *f, struct description *d)
{
    const char *format = jansson.string_value(jansson.object_get(f->root, "format"));
    if (!format || strcmp(format, "ashlar-chip") != 0)
        return fail(ASHLAR_ERROR_SETTING, "%s: \"format\" must be \"ashlar-chip\"", f->path);
    int64_t version = count(f, "", "version", 1, INT32_MAX);
    if (version > DESCRIPTION_VERSION)
        return fail(ASHLAR_ERROR_SETTING,
                    "%s: it has format version %lld, and this release reads up to %d", f->path,
                    (long long)version, DESCRIPTION_VERSION);
    *d = (struct description){0};
    d->cores = count(f, "", "cores", 1, MOST_CHIP_CORES);
    d->cache_bytes = count(f, "cache", "bytes", 4, 1 << 24);
    d->ways = count(f, "cache", "ways", 1, 64);
    d->line_bytes = count(f, "cache", "line_bytes", 4, 4096);
    d->prefetch_streams = count(f, "cache", "prefetch_streams", 0, MOST_PREFETCH_STREAMS);
    d->setup_cycles = count(f, "dma", "setup_cycles", 0, 1 << 20);
    d->burst_bytes = count(f, "dma", "burst_bytes", (int)d->line_bytes, 1 << 20);
    read_levels(f, d);
    int64_t way_bytes = d->cache_bytes / d->ways;
    if (!f->status &&
        (d->cache_bytes % d->ways || way_bytes % d->line_bytes || (way_bytes & (way_bytes - 1))))
        return fail(ASHLAR_ERROR_SETTING,
                    "%s: the cache's line size and its number of sets must be powers of two",
                    f->path);
    return f->status;
}

ashlar_status description_read(const char *path, struct description *description)
{
    char cause[256];
    json_t *root = path ? read_json_file(path, cause, sizeof cause)
                        : read_json_text(built_in_description, strlen(built_in_description), cause,
                                         sizeof cause);
    struct fields f = {.path = path ? path : "the built-in chip", .root = root};
    if (!root)
        return fail(ASHLAR_ERROR_SETTING, "%s: %s", f.path, cause);
    ashlar_status status = read_fields(&f, description);
    jansson.delete(root);
    return status;
}
