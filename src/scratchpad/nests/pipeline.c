/* One worker's tiles: while a kernel runs, the next tile comes in and earlier ones go out.
 *
 * Hazards are found by address, so they are the same when arrays share memory. A get starts early
 * only if the running tile writes none of it, and any use of memory first waits for the puts that
 * touch it. What a slot keeps from one tile to the next cannot go stale, because no other array of
 * either tile may write there. */
#include "scratchpad/nests/stream.h"
#include "scratchpad/nests/timed/probe.h"

enum { MOST_PUTS = 2 * ASHLAR_NEST_ARRAYS };

struct stage {
    struct nest_tile tile;
    struct buffer_slot slots[ASHLAR_NEST_ARRAYS];
    bool acquired[ASHLAR_NEST_ARRAYS];
    struct transfers gets[ASHLAR_NEST_ARRAYS];
};

struct put {
    ashlar_region local, global;
    struct transfers pending;
};

struct pipeline {
    struct stream *stream;
    const ashlar_nest *nest;
    char *buffers[ASHLAR_NEST_ARRAYS]; /* NULL for an array that needs none */
    struct put puts[MOST_PUTS];        /* the oldest first */
    int put_count;
};

static void finish_put(struct pipeline *p, int i)
{
    transfers_wait(p->stream->session, &p->puts[i].pending);
    for (p->put_count--; i < p->put_count; i++)
        p->puts[i] = p->puts[i + 1];
}

static void finish_puts_within(struct pipeline *p, const ashlar_region *region)
{
    for (int i = p->put_count - 1; i >= 0; i--)
        if (regions_meet(&p->puts[i].local, region) || regions_meet(&p->puts[i].global, region))
            finish_put(p, i);
}

static void finish_gets(struct pipeline *p, struct stage *stage)
{
    for (int64_t a = 0; a < p->nest->array_count; a++)
        transfers_wait(p->stream->session, &stage->gets[a]);
}

static ashlar_region packed(const struct pipeline *p, int64_t a, int64_t offset, ashlar_rectangle r)
{
    int64_t width = r.cols * p->nest->arrays[a].element_bytes;
    return (ashlar_region){p->buffers[a] + offset, width, r.rows, width};
}

/* Makes the array's window safe to use once the stage's gets have ended. */
static void acquire(struct pipeline *p, struct stage *stage, int64_t a)
{
    const struct buffer_slot *slot = &stage->slots[a];
    stage->acquired[a] = true;
    if (rectangle_is_empty(slot->fresh))
        return;
    ashlar_region global = rectangle_region(&p->nest->arrays[a], slot->fresh);
    bool fetched = p->buffers[a] && p->nest->arrays[a].use != ASHLAR_USE_WRITE;
    if (fetched || !p->buffers[a])
        finish_puts_within(p, &global);
    if (!p->buffers[a])
        return;
    ashlar_region local = packed(p, a, slot->fresh_offset, slot->fresh);
    finish_puts_within(p, &local);
    if (fetched)
        transfer_start(p->stream->session, GET, global, local, &stage->gets[a]);
}

static void prefetch(struct pipeline *p, const struct stage *now, struct stage *next, int64_t a)
{
    const ashlar_array *array = &p->nest->arrays[a];
    if (p->stream->mapping->homes[a].buffering < BUFFER_DOUBLE || array->use == ASHLAR_USE_WRITE ||
        rectangle_is_empty(next->slots[a].fresh))
        return;
    ashlar_region global = rectangle_region(array, next->slots[a].fresh);
    if (tile_writer_of(p->nest, &now->tile, &global, -1) < 0)
        acquire(p, next, a);
}

static void write_back(struct pipeline *p, const struct buffer_slot *slot, int64_t a)
{
    struct put put = {.local = packed(p, a, slot->offset, slot->rectangle),
                      .global = rectangle_region(&p->nest->arrays[a], slot->rectangle)};
    finish_puts_within(p, &put.global);
    if (p->put_count == MOST_PUTS)
        finish_put(p, 0);
    transfer_start(p->stream->session, PUT, put.local, put.global, &put.pending);
    p->puts[p->put_count++] = put;
}

static bool is_in_buffer(const struct pipeline *p, const struct stage *stage, int64_t a)
{
    return p->buffers[a] && !rectangle_is_empty(stage->slots[a].rectangle);
}

static ashlar_window window_of(const struct pipeline *p, const struct stage *stage, int64_t a)
{
    const ashlar_array *array = &p->nest->arrays[a];
    ashlar_rectangle r = stage->slots[a].rectangle;
    if (rectangle_is_empty(r))
        return (ashlar_window){0};
    if (!p->buffers[a])
        return (ashlar_window){rectangle_region(array, r).data, array->ld, r.row, r.col};
    return (ashlar_window){p->buffers[a] + stage->slots[a].offset, r.cols, r.row, r.col};
}

/* The back end is not told of cached arrays. */
static void compute(const struct pipeline *p, const struct stage *stage)
{
    const struct stream *s = p->stream;
    ashlar_window windows[ASHLAR_NEST_ARRAYS];
    ashlar_region regions[ASHLAR_NEST_ARRAYS];
    struct accesses held = {p->stream->session, regions, 0};
    for (int64_t a = 0; a < p->nest->array_count; a++) {
        bool read_only = p->nest->arrays[a].use == ASHLAR_USE_READ;
        windows[a] = window_of(p, stage, a);
        if (is_in_buffer(p, stage, a))
            access_begin(&held, read_only ? ASHLAR_ACCESS_READ : ASHLAR_ACCESS_WRITE,
                         packed(p, a, stage->slots[a].offset, stage->slots[a].rectangle));
    }
    if (__STDC_HOSTED__ && s->probe && !s->session->failure)
        probe_trace(s->probe, &stage->tile, windows);
    if (!s->sample && !s->session->failure)
        p->nest->kernel(p->nest->user, stage->tile.begin, stage->tile.end, windows);
    accesses_end(&held);
}

static bool plan_stage(const struct pipeline *p, struct tile_range *range,
                       const struct stage *before, struct stage *stage)
{
    const struct stream *s = p->stream;
    bool exists = tiling_next(s->tiling, range, &stage->tile);
    for (int64_t a = 0; a < p->nest->array_count; a++) {
        stage->acquired[a] = false;
        stage->slots[a] =
            slot_after(&before->slots[a], &p->nest->arrays[a], s->mapping->homes[a].buffering,
                       s->tiling->slot_bytes[a], stage->tile.rectangles[a]);
    }
    return exists;
}

static void run_stage(struct pipeline *p, struct stage *now, struct stage *next)
{
    for (int64_t a = 0; a < p->nest->array_count; a++)
        if (!now->acquired[a])
            acquire(p, now, a);
    for (int64_t a = 0; a < p->nest->array_count; a++)
        prefetch(p, now, next, a);
    finish_gets(p, now);
    compute(p, now);
    for (int64_t a = 0; a < p->nest->array_count; a++)
        if (is_in_buffer(p, now, a) && p->nest->arrays[a].use != ASHLAR_USE_READ &&
            !slot_is_kept(&next->slots[a]))
            write_back(p, &now->slots[a], a);
}

void pipeline_run(struct stream *s, int64_t worker, struct tile_range range)
{
    struct pipeline p = {.stream = s, .nest = s->tiling->nest};
    for (int64_t a = 0; a < p.nest->array_count; a++)
        if (s->mapping->homes[a].level != LEVEL_CACHED && s->tiling->slot_bytes[a])
            p.buffers[a] = (s->layout.is_local[a] ? s->local[worker]
                                                  : s->shared + worker * s->layout.used.shared) +
                           s->layout.offsets[a];
    struct stage stages[2] = {0};
    int now = 0;
    for (bool more = plan_stage(&p, &range, &stages[1], &stages[0]); more && !s->session->failure;
         now = !now) {
        more = plan_stage(&p, &range, &stages[now], &stages[!now]);
        run_stage(&p, &stages[now], &stages[!now]);
    }
    finish_gets(&p, &stages[now]);
    while (p.put_count)
        finish_put(&p, 0);
}
