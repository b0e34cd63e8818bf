/* The size of each array's buffer, and where in it each tile's rectangle goes. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_BUFFERS_H
#define ASHLAR_SCRATCHPAD_NESTS_BUFFERS_H

#include "scratchpad/nests/mapping.h"

/* Scratchpad bytes: one core's own, and those that all share. */
struct room {
    int64_t local, shared;
};

/* One worker's buffers. With no local room, local buffers count as shared. */
struct buffer_layout {
    int64_t offsets[ASHLAR_NEST_ARRAYS];
    bool is_local[ASHLAR_NEST_ARRAYS];
    struct room used;
};

/* A rectangle in a buffer, with its rows packed. `fresh` is the end of it that the slot before did
 * not already hold. */
struct buffer_slot {
    ashlar_rectangle rectangle, fresh;
    int64_t offset, fresh_offset;
};

/* Checks the rectangles of one tile, or of all, and grows the tiling's slots to hold them. */
ashlar_status slots_fit_tile(struct tiling *tiling, const struct nest_tile *tile);
ashlar_status slots_fit_all(struct tiling *tiling);

/* False if the workers' buffers need more than the room. */
bool buffers_lay_out(const struct tiling *tiling, const struct mapping *mapping, struct room room,
                     struct buffer_layout *layout);

/* A slot that is not single overlaps the one before only in what they share. */
struct buffer_slot slot_after(const struct buffer_slot *before, const ashlar_array *array,
                              enum buffering buffering, int64_t slot_bytes, ashlar_rectangle r);

/* Whether the next tile goes on with the same rectangle, which then stays where it is. */
static inline bool slot_is_kept(const struct buffer_slot *next)
{
    return !rectangle_is_empty(next->rectangle) && rectangle_is_empty(next->fresh);
}

#endif
