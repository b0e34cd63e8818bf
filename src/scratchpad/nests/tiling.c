#include "scratchpad/nests/tiling.h"

struct tiling tiling_of(const ashlar_nest *nest, int64_t edge, int64_t threads)
{
    struct tiling t = {.nest = nest, .phases = 1, .pieces = 1, .piece_tiles = 1};
    int64_t *part = &t.phases;
    for (int64_t l = 0; l < nest->loop_count; l++) {
        const ashlar_loop *loop = &nest->loops[l];
        int64_t length = max64(loop->end - loop->begin, 0);
        t.steps[l] = min64(loop->tile == ASHLAR_AUTO ? edge : loop->tile, max64(length, 1));
        t.counts[l] = ceil_div(length, t.steps[l]);
        if (part == &t.phases && loop->independent)
            part = &t.pieces;
        else if (part == &t.pieces && !loop->independent)
            part = &t.piece_tiles;
        *part *= t.counts[l];
    }
    t.tiles = t.phases * t.pieces * t.piece_tiles;
    t.workers = max64(min64(threads, t.pieces), 1);
    /* A lone worker need not drain its buffers between phases. */
    if (t.workers == 1 || t.tiles == 0) {
        t.phases = t.pieces = t.workers = 1;
        t.piece_tiles = t.tiles;
    }
    return t;
}

static int64_t share_start(const struct tiling *t, int64_t phase, int64_t worker)
{
    int64_t piece = t->pieces / t->workers * worker + min64(worker, t->pieces % t->workers);
    return (phase * t->pieces + piece) * t->piece_tiles;
}

struct tile_range tiling_share(const struct tiling *tiling, int64_t phase, int64_t worker)
{
    return (struct tile_range){share_start(tiling, phase, worker),
                               share_start(tiling, phase, worker + 1)};
}

static void find_iterations(const struct tiling *t, int64_t number, struct nest_tile *tile)
{
    tile->number = number;
    tile->iterations = 1;
    for (int64_t l = t->nest->loop_count - 1; l >= 0; l--) {
        const ashlar_loop *loop = &t->nest->loops[l];
        tile->begin[l] = loop->begin + number % t->counts[l] * t->steps[l];
        tile->end[l] = min64(tile->begin[l] + t->steps[l], loop->end);
        tile->iterations *= tile->end[l] - tile->begin[l];
        number /= t->counts[l];
    }
}

bool tiling_next(const struct tiling *tiling, struct tile_range *range, struct nest_tile *tile)
{
    const ashlar_nest *nest = tiling->nest;
    for (;;) {
        __builtin_memset(tile->rectangles, 0, nest->array_count * sizeof *tile->rectangles);
        if (range->first >= range->end)
            return false;
        find_iterations(tiling, range->first++, tile);
        nest->footprint(nest->user, tile->begin, tile->end, tile->rectangles);
        for (int64_t a = 0; a < nest->array_count; a++)
            if (!rectangle_is_empty(tile->rectangles[a]))
                return true;
    }
}

bool tiling_typical(const struct tiling *tiling, struct nest_tile *tile)
{
    return tiling_next(tiling, &(struct tile_range){tiling->tiles / 2, tiling->tiles}, tile) ||
           tiling_next(tiling, &(struct tile_range){0, tiling->tiles / 2}, tile);
}

ashlar_region rectangle_region(const ashlar_array *array, ashlar_rectangle r)
{
    int64_t element = array->element_bytes;
    return (ashlar_region){(char *)array->data + (r.row * array->ld + r.col) * element,
                           r.cols * element, r.rows, (r.rows > 1 ? array->ld : r.cols) * element};
}

/* Offsets count from the start of a. Each line of b, from the first that reaches a, is held against
 * the line of a that it starts in and the next. */
bool regions_meet(const ashlar_region *a, const ashlar_region *b)
{
    int64_t shift = (int64_t)((uintptr_t)b->data - (uintptr_t)a->data);
    int64_t span = (a->lines - 1) * a->pitch + a->width;
    for (int64_t line = max64((-shift - b->width) / b->pitch, 0); line < b->lines; line++) {
        int64_t start = shift + line * b->pitch, from = max64(start, 0), to = start + b->width;
        if (from >= span)
            return false;
        if (from < to && (from % a->pitch < a->width || round_up(from, a->pitch) < to))
            return true;
    }
    return false;
}

int64_t tile_writer_of(const ashlar_nest *nest, const struct nest_tile *tile,
                       const ashlar_region *region, int64_t except)
{
    for (int64_t a = 0; a < nest->array_count; a++) {
        if (a == except || nest->arrays[a].use == ASHLAR_USE_READ ||
            rectangle_is_empty(tile->rectangles[a]))
            continue;
        ashlar_region written = rectangle_region(&nest->arrays[a], tile->rectangles[a]);
        if (regions_meet(&written, region))
            return a;
    }
    return -1;
}
