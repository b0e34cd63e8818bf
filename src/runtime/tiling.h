/* How a matrix's columns are cut into tiles.
 *
 *     |<----------------- tile (B) ----------------->|
 *     | narrow | narrow | .. |          wide         |   ... the next top-level column
 *     |<- host_width (B_h) ->|        one GPU        |
 */
#ifndef ASHLAR_RUNTIME_TILING_H
#define ASHLAR_RUNTIME_TILING_H

#include "runtime/task.h"

struct tiling {
    int64_t tile, host_width, narrow_width;
};

/* From index `from` to the end of its top-level tile, or to `limit` if that comes first. */
static inline struct range top_tile(const struct tiling *tiling, int64_t from, int64_t limit)
{
    return range(from, min64(from - from % tiling->tile + tiling->tile, limit));
}

static inline bool is_wide(const struct tiling *tiling, int64_t col)
{
    return col % tiling->tile >= tiling->host_width;
}

/* The narrow or wide tile column that holds a column, before any clipping to the matrix. */
static inline struct range tile_around(const struct tiling *tiling, int64_t col)
{
    int64_t offset = col % tiling->tile;
    int64_t top = col - offset;
    if (is_wide(tiling, col))
        return range(top + tiling->host_width, top + tiling->tile);
    offset -= offset % tiling->narrow_width;
    return range(top + offset, top + min64(offset + tiling->narrow_width, tiling->host_width));
}

/* As top_tile, for a narrow or wide tile column. */
static inline struct range tile_column(const struct tiling *tiling, int64_t from, int64_t limit)
{
    return range(from, min64(tile_around(tiling, from).end, limit));
}

/* Loops with `r` over the top-level tiles, or the tile columns, that make up a range. */
#define FOR_TOP_TILES(r, tiling, whole)                                               \
    for (struct range r = top_tile(tiling, (whole).begin, (whole).end); !is_empty(r); \
         (r) = top_tile(tiling, (r).end, (whole).end))
#define FOR_TILE_COLUMNS(r, tiling, whole)                                               \
    for (struct range r = tile_column(tiling, (whole).begin, (whole).end); !is_empty(r); \
         (r) = tile_column(tiling, (r).end, (whole).end))

/* s, the number of tile columns in a top-level one, counting a wide one even if it is absent. */
static inline int64_t tiles_across(const struct tiling *tiling)
{
    return ceil_div(tiling->host_width, tiling->narrow_width) + 1;
}

/* 0 to s - 1 */
static inline int64_t tile_index(const struct tiling *tiling, int64_t col)
{
    return is_wide(tiling, col) ? tiles_across(tiling) - 1
                                : col % tiling->tile / tiling->narrow_width;
}

static inline int64_t widest_tile(const struct tiling *tiling, int64_t cols)
{
    return min64(cols, max64(min64(tiling->narrow_width, tiling->host_width),
                             tiling->tile - tiling->host_width));
}

#endif
