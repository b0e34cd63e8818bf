/* A nest cut into numbered tiles, and their shares among workers. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_TILING_H
#define ASHLAR_SCRATCHPAD_NESTS_TILING_H

#include <ashlar/streaming.h>

#include "base/view.h"

/* There are phases * pieces * piece_tiles tiles. Phases run one after another, and the pieces of a
 * phase are independent. */
struct tiling {
    const ashlar_nest *nest;
    int64_t steps[ASHLAR_NEST_LOOPS], counts[ASHLAR_NEST_LOOPS];
    int64_t tiles, phases, pieces, piece_tiles, workers;

    /* Each array's largest rectangle so far, rounded up to the buffers' alignment. */
    int64_t slot_bytes[ASHLAR_NEST_ARRAYS];
};

struct nest_tile {
    int64_t begin[ASHLAR_NEST_LOOPS], end[ASHLAR_NEST_LOOPS];
    int64_t number, iterations;
    ashlar_rectangle rectangles[ASHLAR_NEST_ARRAYS];
};

struct tile_range {
    int64_t first, end;
};

/* Copies a caller's nest, if it is valid. */
ashlar_status nest_accept(const ashlar_nest *given, ashlar_nest *nest);

/* `edge` is the tile of every loop that has none. */
struct tiling tiling_of(const ashlar_nest *nest, int64_t edge, int64_t threads);

struct tile_range tiling_share(const struct tiling *tiling, int64_t phase, int64_t worker);

/* Takes the range's next tile that is not empty. If there is none, the rectangles are empty. */
bool tiling_next(const struct tiling *tiling, struct tile_range *range, struct nest_tile *tile);

/* The first tile from the middle on that is not empty, or else the first of all. */
bool tiling_typical(const struct tiling *tiling, struct nest_tile *tile);

static inline bool rectangle_is_empty(ashlar_rectangle r)
{
    return r.rows <= 0 || r.cols <= 0;
}

static inline bool rectangles_are_equal(ashlar_rectangle a, ashlar_rectangle b)
{
    return a.row == b.row && a.col == b.col && a.rows == b.rows && a.cols == b.cols;
}

static inline int64_t rectangle_bytes(const ashlar_array *array, ashlar_rectangle r)
{
    return rectangle_is_empty(r) ? 0 : r.rows * r.cols * array->element_bytes;
}

/* The rectangle is not empty. */
ashlar_region rectangle_region(const ashlar_array *array, ashlar_rectangle r);

bool regions_meet(const ashlar_region *a, const ashlar_region *b);

/* The first array other than `except` that the tile writes within the region, or -1. */
int64_t tile_writer_of(const ashlar_nest *nest, const struct nest_tile *tile,
                       const ashlar_region *region, int64_t except);

#endif
