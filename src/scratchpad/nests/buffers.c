#include "scratchpad/nests/buffers.h"

#include "base/errors.h"

enum { BUFFER_ALIGNMENT = 64, RING_SLOTS = 4 };

/* The limit leaves room to add up every buffer of a worker without overflow. */
static const char *fault_of(const ashlar_array *array, ashlar_rectangle r)
{
    double rows = __builtin_fabs((double)r.row) + (double)r.rows - 1;
    double reach = rows * (double)array->ld + __builtin_fabs((double)r.col) + (double)r.cols;
    if (!array->data)
        return "is not empty, but the array's data is NULL";
    if (r.rows > 1 && r.cols > array->ld)
        return "is wider than the array's ld";
    return reach * (double)array->element_bytes > 0x1p52 ? "reaches beyond 2^52 bytes" : NULL;
}

ashlar_status slots_fit_tile(struct tiling *tiling, const struct nest_tile *tile)
{
    const ashlar_nest *nest = tiling->nest;
    for (int64_t a = 0; a < nest->array_count; a++) {
        const ashlar_array *array = &nest->arrays[a];
        ashlar_rectangle r = tile->rectangles[a];
        const char *fault = rectangle_is_empty(r) ? NULL : fault_of(array, r);
        if (fault)
            return fail(ASHLAR_ERROR_ARGUMENT, "stream: a %lld x %lld rectangle of %s %s",
                        (long long)r.rows, (long long)r.cols, array->name, fault);
        tiling->slot_bytes[a] =
            max64(tiling->slot_bytes[a], round_up(rectangle_bytes(array, r), BUFFER_ALIGNMENT));
    }
    for (int64_t a = 0; a < nest->array_count; a++) {
        if (rectangle_is_empty(tile->rectangles[a]))
            continue;
        ashlar_region region = rectangle_region(&nest->arrays[a], tile->rectangles[a]);
        int64_t writer = tile_writer_of(nest, tile, &region, a);
        if (writer >= 0)
            return fail(ASHLAR_ERROR_ARGUMENT,
                        "stream: a tile's rectangle of %s meets that of %s, which it writes",
                        nest->arrays[a].name, nest->arrays[writer].name);
    }
    return ASHLAR_SUCCESS;
}

ashlar_status slots_fit_all(struct tiling *tiling)
{
    struct tile_range all = {0, tiling->tiles};
    struct nest_tile tile;
    ashlar_status status = ASHLAR_SUCCESS;
    while (!status && tiling_next(tiling, &all, &tile))
        status = slots_fit_tile(tiling, &tile);
    return status;
}

bool buffers_lay_out(const struct tiling *tiling, const struct mapping *mapping, struct room room,
                     struct buffer_layout *layout)
{
    static const int slots[BUFFERINGS] = {
        [BUFFER_SINGLE] = 1, [BUFFER_DOUBLE] = 2, [BUFFER_CIRCULAR] = RING_SLOTS};
    layout->used = (struct room){0};
    for (int64_t a = 0; a < tiling->nest->array_count; a++) {
        layout->is_local[a] = mapping->homes[a].level == LEVEL_LOCAL && room.local > 0;
        int64_t *used = layout->is_local[a] ? &layout->used.local : &layout->used.shared;
        layout->offsets[a] = *used;
        *used += slots[mapping->homes[a].buffering] * tiling->slot_bytes[a];
    }
    return layout->used.local <= room.local && layout->used.shared <= room.shared / tiling->workers;
}

/* What is new in r, if it slides down from `old`, or along the same single row. Otherwise r. */
static ashlar_rectangle beyond(ashlar_rectangle old, ashlar_rectangle r)
{
    int64_t bottom = old.row + old.rows, right = old.col + old.cols;
    if (r.col == old.col && r.cols == old.cols && r.row >= old.row && r.row < bottom &&
        r.row + r.rows > bottom)
        return (ashlar_rectangle){bottom, r.col, r.row + r.rows - bottom, r.cols};
    if (r.rows == 1 && old.rows == 1 && r.row == old.row && r.col >= old.col && r.col < right &&
        r.col + r.cols > right)
        return (ashlar_rectangle){r.row, right, 1, r.col + r.cols - right};
    return r;
}

/* A window must be contiguous, so one that would pass the ring's end starts afresh at 0. */
static void place_in_ring(const struct buffer_slot *before, const ashlar_array *array,
                          int64_t ring_bytes, struct buffer_slot *slot)
{
    ashlar_rectangle r = slot->rectangle;
    ashlar_rectangle fresh = array->use == ASHLAR_USE_READ ? beyond(before->rectangle, r) : r;
    int64_t bytes = rectangle_bytes(array, r), held = bytes - rectangle_bytes(array, fresh);
    int64_t end = before->offset + rectangle_bytes(array, before->rectangle);
    int64_t offset = held ? end - held : round_up(end, BUFFER_ALIGNMENT);
    if (offset + bytes <= ring_bytes)
        *slot = (struct buffer_slot){r, fresh, offset, offset + held};
}

struct buffer_slot slot_after(const struct buffer_slot *before, const ashlar_array *array,
                              enum buffering buffering, int64_t slot_bytes, ashlar_rectangle r)
{
    if (rectangle_is_empty(r))
        return (struct buffer_slot){.offset = before->offset};
    if (rectangles_are_equal(r, before->rectangle))
        return (struct buffer_slot){.rectangle = r, .offset = before->offset};
    struct buffer_slot slot = {.rectangle = r, .fresh = r};
    if (buffering == BUFFER_DOUBLE)
        slot.offset = slot.fresh_offset = slot_bytes - before->offset;
    if (buffering == BUFFER_CIRCULAR)
        place_in_ring(before, array, RING_SLOTS * slot_bytes, &slot);
    return slot;
}
