/* The timed back end, which is also the probe that a nest's accesses go to. Its cores run one after
 * another, each through its own cache, and their logs are then replayed together.
 *
 * Addresses are simulated, so that no result depends on the heap: every array and every allocation
 * starts at the start of a cache way. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_TIMED_PROBE_H
#define ASHLAR_SCRATCHPAD_NESTS_TIMED_PROBE_H

#include "scratchpad/nests/timed/cache.h"
#include "scratchpad/nests/timed/queues.h"
#include "scratchpad/products/session.h"

/* What performance counters would give for one array. A read that misses is one of the last two. */
struct array_counters {
    int64_t iterations, accesses, written_lines, prefetched, demanded;
};

/* A simulated address is the real one plus `shift`. */
struct location {
    enum level level;
    uint64_t shift;
};

struct timed_allocation {
    char *data;
    int64_t bytes;
    enum level level;
};

struct ashlar_probe {
    ashlar_scratchpad pad;
    struct session session;
    const struct description *chip;
    const ashlar_nest *nest;
    bool sampling;   /* no limit to the room, and no put takes place */
    int64_t warm_up; /* the first tiles, which are counted in `cold` */

    double cycles; /* of the parallel calls so far; NaN once a log has run out of memory */

    /* For tiles that bring a new rectangle of the array, and for those that keep the last one. */
    struct array_counters counters[ASHLAR_NEST_ARRAYS][2], *counting[ASHLAR_NEST_ARRAYS];
    struct array_counters cold[ASHLAR_NEST_ARRAYS][2];
    ashlar_rectangle rectangles[ASHLAR_NEST_ARRAYS];
    int64_t tiles;

    struct core_cache *cache; /* the running core's */
    struct core_log *log, logs[MOST_CHIP_CORES];
    double unlogged_cycles;
    int unlogged_lines, line_shift;
    struct location windows[ASHLAR_NEST_ARRAYS];
    struct timed_allocation allocations[MOST_CHIP_CORES + 1];
    int64_t allocation_count;
    struct core_cache caches[]; /* one for each core */
};

/* Its state is a probe, and it has only the entries that stream_run calls. */
extern const ashlar_dma timed_dma;

/* NULL if out of memory, which it has then reported. */
ashlar_probe *probe_create(const struct description *chip, const ashlar_nest *nest, bool sampling);
void probe_destroy(ashlar_probe *probe);

struct location probe_locate(const ashlar_probe *probe, const void *address);

static inline uint64_t probe_line(const ashlar_probe *probe, struct location at, const void *data)
{
    return ((uintptr_t)data + at.shift) >> probe->line_shift;
}

/* Logs the running core's work so far. */
void probe_flush(ashlar_probe *probe);

void probe_trace(ashlar_probe *probe, const struct nest_tile *tile, const ashlar_window *windows);

#endif
