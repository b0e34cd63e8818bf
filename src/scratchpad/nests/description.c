#include "scratchpad/nests/description.h"

#include <string.h>

#include "base/errors.h"
#include "base/json_file.h"

extern const char built_in_description[];

/* A member of one of the root's groups, and its name in a complaint. */
struct field {
    const json_t *value;
    char name[40];
};

/* `group` is "" for a member of the root. */
static struct field field_of(const json_t *root, const char *group, const char *key)
{
    struct field f = {.value =
                          jansson.object_get(*group ? jansson.object_get(root, group) : root, key)};
    snprintf(f.name, sizeof f.name, "%s%s%s", group, *group ? "." : "", key);
    return f;
}

static double number(struct json_reader *r, struct field f, double least, double most)
{
    return ranged_number(r, f.value, f.name, least, most);
}

static int64_t count(struct json_reader *r, struct field f, int64_t least, int64_t most)
{
    return ranged_integer(r, f.value, f.name, least, most);
}

static void read_levels(struct json_reader *r, const json_t *root, struct description *d)
{
    static const char *const groups[LEVELS] = {"", "local", "shared", "main"};
    double gigahertz = number(r, field_of(root, "", "gigahertz"), 1e-3, 1e3);
    for (int level = LEVEL_LOCAL; level < LEVELS; level++) {
        const char *group = groups[level];
        d->bytes_per_cycle[level] =
            number(r, field_of(root, group, "gigabytes_per_second"), 1e-3, 1e6) / gigahertz;
        d->stall[level] = number(r, field_of(root, group, "stall_cycles"), 0, 1e6);
        if (level != LEVEL_LOCAL)
            d->prefetched_stall[level] =
                number(r, field_of(root, group, "prefetched_stall_cycles"), 0, 1e6);
    }
    d->room.local = count(r, field_of(root, "local", "bytes"), 0, 1 << 30);
    d->room.shared = count(r, field_of(root, "shared", "bytes"), 0, 1 << 30);
}

static void read_chip(struct json_reader *r, const json_t *root)
{
    struct description *d = r->result;
    *d = (struct description){0};
    d->cores = count(r, field_of(root, "", "cores"), 1, MOST_CHIP_CORES);
    d->cache_bytes = count(r, field_of(root, "cache", "bytes"), 4, 1 << 24);
    d->ways = count(r, field_of(root, "cache", "ways"), 1, 64);
    d->line_bytes = count(r, field_of(root, "cache", "line_bytes"), 4, 4096);
    d->prefetch_streams =
        count(r, field_of(root, "cache", "prefetch_streams"), 0, MOST_PREFETCH_STREAMS);
    d->setup_cycles = count(r, field_of(root, "dma", "setup_cycles"), 0, 1 << 20);
    d->burst_bytes = count(r, field_of(root, "dma", "burst_bytes"), d->line_bytes, 1 << 20);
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
