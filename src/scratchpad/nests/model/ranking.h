/* The completions of a mapping that fit, in the model's order. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_MODEL_RANKING_H
#define ASHLAR_SCRATCHPAD_NESTS_MODEL_RANKING_H

#include "scratchpad/nests/model/contention.h"

struct search {
    const ashlar_chip *chip;
    const ashlar_nest *nest;
    struct mapping given;
    struct room room;
    int64_t threads;
    bool may_cache; /* an array whose level is open */
};

struct ranked {
    struct mapping mapping;
    double cycles;
    int64_t number; /* in the order of enumeration, which settles ties */
};

struct ranking {
    struct ranked *items;
    int64_t count, capacity;
};

/* On success there is at least one. The caller frees `items` in any case. */
ashlar_status rank_mappings(const struct search *search, struct ranking *ranking);

/* The largest tile size worth trying at which a single buffer for every array not cached would fit,
 * going by one typical tile. If there is none: the largest worth trying if arrays may be cached,
 * and otherwise 0. It needs no chip. */
ashlar_status largest_tile(const struct search *search, int64_t *tile);

#endif
