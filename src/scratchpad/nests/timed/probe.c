#include "scratchpad/nests/timed/probe.h"

#include <stdlib.h>
#include <string.h>

#include "base/errors.h"

/* Lines join main memory's queue this many at a time, which keeps the logs short. */
enum { LINES_IN_A_STEP = 8, SPACE_SHIFT = 54 };

ashlar_probe *probe_create(const struct description *chip, const ashlar_nest *nest, bool sampling)
{
    ashlar_probe *probe = calloc(1, sizeof *probe + chip->cores * sizeof *probe->caches);
    bool whole = probe != NULL;
    if (whole) {
        probe->pad.dma = timed_dma;
        probe->pad.state = probe;
        probe->session.pad = &probe->pad;
        probe->chip = chip;
        probe->nest = nest;
        probe->sampling = sampling;
        probe->line_shift = __builtin_ctzll(chip->line_bytes);
    }
    for (int64_t core = 0; whole && core < (sampling ? 1 : chip->cores); core++)
        whole = core_cache_init(&probe->caches[core], chip);
    if (whole)
        return probe;
    probe_destroy(probe);
    fail(ASHLAR_ERROR_OUT_OF_MEMORY, "stream: out of memory for the timed back end");
    return NULL;
}

void probe_destroy(ashlar_probe *probe)
{
    for (int64_t core = 0; probe && core < probe->chip->cores; core++) {
        free(probe->caches[core].entries);
        free(probe->logs[core].steps);
    }
    free(probe);
}

static struct location in_space(enum level level, uint64_t space, const void *start)
{
    return (struct location){level, (space << SPACE_SHIFT) - (uintptr_t)start};
}

/* An address in main memory belongs to the array that starts nearest below it. */
struct location probe_locate(const ashlar_probe *probe, const void *address)
{
    for (int64_t i = 0; i < probe->allocation_count; i++) {
        const struct timed_allocation *a = &probe->allocations[i];
        if ((uintptr_t)address - (uintptr_t)a->data < (uintptr_t)a->bytes)
            return in_space(a->level, a->level, a->data);
    }
    const ashlar_array *arrays = probe->nest->arrays;
    int64_t nearest = 0;
    for (int64_t a = 1; a < probe->nest->array_count; a++)
        if ((uintptr_t)address - (uintptr_t)arrays[a].data <
            (uintptr_t)address - (uintptr_t)arrays[nearest].data)
            nearest = a;
    return in_space(LEVEL_CACHED, LEVELS + nearest, arrays[nearest].data);
}

void probe_flush(ashlar_probe *probe)
{
    if (!probe->sampling)
        core_log_add(probe->log, (struct core_step){.cycles = (float)probe->unlogged_cycles,
                                                    .kind = STEP_LINES,
                                                    .lines = probe->unlogged_lines});
    probe->unlogged_cycles = 0;
    probe->unlogged_lines = 0;
}

static void touch_line(ashlar_probe *probe, int64_t array, uint64_t line, ashlar_access access)
{
    struct array_counters *counters = probe->counting[array];
    enum level level = probe->windows[array].level;
    if (access == ASHLAR_ACCESS_WRITE) {
        if (!core_cache_write(probe->cache, line))
            return;
        counters->written_lines++;
    } else if (core_cache_read(probe->cache, line)) {
        return;
    } else if (level != LEVEL_LOCAL && core_cache_prefetched(probe->cache, line)) {
        counters->prefetched++;
        probe->unlogged_cycles += probe->chip->prefetched_stall[level];
    } else {
        counters->demanded++;
        probe->unlogged_cycles += probe->chip->stall[level];
    }
    if (level == LEVEL_CACHED && ++probe->unlogged_lines == LINES_IN_A_STEP)
        probe_flush(probe);
}

void ashlar_probe_touch(ashlar_probe *probe, int64_t array, const void *element,
                        ashlar_access access)
{
    if (!probe || array < 0 || array >= probe->nest->array_count)
        return;
    const char *last_byte = (const char *)element + probe->nest->arrays[array].element_bytes - 1;
    uint64_t last = probe_line(probe, probe->windows[array], last_byte);
    probe->counting[array]->accesses++;
    probe->unlogged_cycles += probe->nest->cycles_per_access;
    for (uint64_t line = probe_line(probe, probe->windows[array], element); line <= last; line++)
        touch_line(probe, array, line, access);
}

static void sweep(ashlar_probe *probe, int64_t a, ashlar_rectangle r, const ashlar_window *window)
{
    const ashlar_array *array = &probe->nest->arrays[a];
    for (int64_t row = 0; row < r.rows; row++)
        for (int64_t col = 0; col < r.cols; col++) {
            char *element = (char *)window->data + (row * window->ld + col) * array->element_bytes;
            if (array->use != ASHLAR_USE_WRITE)
                ashlar_probe_touch(probe, a, element, ASHLAR_ACCESS_READ);
            if (array->use != ASHLAR_USE_READ)
                ashlar_probe_touch(probe, a, element, ASHLAR_ACCESS_WRITE);
        }
}

void probe_trace(ashlar_probe *probe, const struct nest_tile *tile, const ashlar_window *windows)
{
    const ashlar_nest *nest = probe->nest;
    if (probe->tiles++ == probe->warm_up) {
        memcpy(probe->cold, probe->counters, sizeof probe->cold);
        memset(probe->counters, 0, sizeof probe->counters);
    }
    for (int64_t a = 0; a < nest->array_count; a++) {
        ashlar_rectangle r = tile->rectangles[a];
        bool kept = !rectangle_is_empty(r) && rectangles_are_equal(r, probe->rectangles[a]);
        probe->rectangles[a] = r;
        probe->counting[a] = &probe->counters[a][kept];
        probe->counting[a]->iterations += tile->iterations;
        probe->windows[a] = probe_locate(probe, windows[a].data);
        if (!nest->trace)
            sweep(probe, a, r, &windows[a]);
    }
    if (nest->trace)
        nest->trace(nest->user, tile->begin, tile->end, windows, probe);
}
