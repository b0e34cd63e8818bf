#include "scratchpad/nests/model/ranking.h"

#include <stdlib.h>

#include "base/errors.h"
#include "scratchpad/nests/model/survey.h"

/* Arrays after the first VARIED that have a choice follow the last of those. */
enum { HOMES = 7, VARIED = 5 };

/* Tile sizes are powers of two. Enough tiles keep the cores busy and a sample small. */
enum { SIZES_TRIED = 3, ENOUGH_TILES = 64, SMALL_TILE = 8 };

static int homes_allowed(const struct search *s, int64_t a, struct home homes[static HOMES])
{
    struct home given = s->given.homes[a];
    int count = 0;
    for (int level = s->room.local || given.level ? LEVEL_LOCAL : LEVEL_SHARED;
         level < LEVEL_CACHED; level++)
        for (int b = BUFFER_SINGLE; b < BUFFERINGS; b++)
            if ((!given.level || given.level == level) &&
                (!given.buffering || given.buffering == b))
                homes[count++] = (struct home){level, b};
    if (given.level == LEVEL_CACHED || (!given.level && s->may_cache))
        homes[count++] = (struct home){LEVEL_CACHED, BUFFER_OPEN};
    return count;
}

/* Reads `number` as one digit for each array that has a choice. False once it is too large. */
static bool completion(const struct search *s, int64_t number, struct mapping *mapping)
{
    int64_t digit = 0, varied = 0;
    for (int64_t a = 0; a < s->nest->array_count; a++) {
        struct home homes[HOMES];
        int64_t count = homes_allowed(s, a, homes), namesake = array_namesake(s->nest, a);
        if (namesake == a && count > 1 && varied++ < VARIED) {
            digit = number % count;
            number /= count;
        }
        mapping->homes[a] =
            namesake == a && count > 0 ? homes[digit % count] : mapping->homes[namesake];
    }
    return number == 0;
}

static ashlar_status append(struct ranking *ranking, const struct mapping *mapping, double cycles)
{
    if (ranking->count == ranking->capacity) {
        int64_t capacity = max64(2 * ranking->capacity, 64);
        struct ranked *items = realloc(ranking->items, capacity * sizeof *items);
        if (!items)
            return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "stream: out of memory for a ranking");
        ranking->items = items;
        ranking->capacity = capacity;
    }
    ranking->items[ranking->count] = (struct ranked){*mapping, cycles, ranking->count};
    ranking->count++;
    return ASHLAR_SUCCESS;
}

static ashlar_status rank_at(const struct search *s, int64_t tile, struct ranking *ranking)
{
    struct survey survey = {.chip = s->chip, .tiling = tiling_of(s->nest, tile, s->threads)};
    struct mapping mapping = {.tile = tile};
    ashlar_status status = survey_start(&survey);
    for (int64_t number = 0; !status && completion(s, number, &mapping); number++) {
        struct buffer_layout layout;
        const struct estimate *sample;
        if (buffers_lay_out(&survey.tiling, &mapping, s->room, &layout) &&
            !(status = survey_sample(&survey, &mapping, &sample)))
            status = append(ranking, &mapping, predict_cycles(&survey, sample, &mapping));
    }
    return status;
}

/* The largest size that gives enough tiles, or else a small one. */
static int64_t first_tile(const struct search *s)
{
    int64_t tile = SMALL_TILE;
    for (;;) {
        int64_t tiles = tiling_of(s->nest, 2 * tile, 1).tiles;
        if (tiles < ENOUGH_TILES || tiles == tiling_of(s->nest, tile, 1).tiles)
            return tile;
        tile *= 2;
    }
}

ashlar_status largest_tile(const struct search *s, int64_t *tile)
{
    for (*tile = first_tile(s); *tile; *tile /= 2) {
        struct tiling tiling = tiling_of(s->nest, *tile, s->threads);
        struct nest_tile typical;
        tiling_typical(&tiling, &typical);
        ashlar_status status = slots_fit_tile(&tiling, &typical);
        int64_t bytes = 0;
        for (int64_t a = 0; a < s->nest->array_count; a++)
            bytes += s->given.homes[a].level == LEVEL_CACHED ? 0 : tiling.slot_bytes[a];
        if (status || bytes <= max64(s->room.local, s->room.shared / tiling.workers))
            return status;
    }
    *tile = s->may_cache ? first_tile(s) : 0;
    return ASHLAR_SUCCESS;
}

static ashlar_status rank_sizes(const struct search *s, struct ranking *ranking)
{
    int64_t tile;
    ashlar_status status = largest_tile(s, &tile);
    for (int sizes = 0; !status && tile && sizes < SIZES_TRIED; tile /= 2) {
        if (sizes && tile < SMALL_TILE)
            break;
        status = rank_at(s, tile, ranking);
        sizes += ranking->count > 0;
    }
    return status;
}

static int by_cycles(const void *a, const void *b)
{
    const struct ranked *x = a, *y = b;
    if (x->cycles != y->cycles)
        return x->cycles < y->cycles ? -1 : 1;
    return (x->number > y->number) - (x->number < y->number);
}

ashlar_status rank_mappings(const struct search *s, struct ranking *ranking)
{
    *ranking = (struct ranking){0};
    ashlar_status status =
        s->given.tile ? rank_at(s, s->given.tile, ranking) : rank_sizes(s, ranking);
    if (status)
        return status;
    if (!ranking->count)
        return fail(ASHLAR_ERROR_SCRATCHPAD,
                    "stream: no mapping fits %lld local and %lld shared bytes with %lld threads",
                    (long long)s->room.local, (long long)s->room.shared, (long long)s->threads);
    qsort(ranking->items, ranking->count, sizeof *ranking->items, by_cycles);
    return ASHLAR_SUCCESS;
}
