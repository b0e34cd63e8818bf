/* Where each array of a nest is kept, and the text that says so. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_MAPPING_H
#define ASHLAR_SCRATCHPAD_NESTS_MAPPING_H

#include "scratchpad/nests/tiling.h"

/* In a mapping that is not complete, the _OPEN values and a tile of 0 are the model's to choose. */
enum level { LEVEL_OPEN, LEVEL_LOCAL, LEVEL_SHARED, LEVEL_CACHED, LEVELS };
enum buffering { BUFFER_OPEN, BUFFER_SINGLE, BUFFER_DOUBLE, BUFFER_CIRCULAR, BUFFERINGS };

enum {
    LONGEST_ARRAY_NAME = 63,
    MAPPING_TEXT_BYTES = ASHLAR_NEST_ARRAYS * (LONGEST_ARRAY_NAME + sizeof "=shared:circular,") + 32
};

struct home {
    unsigned char level, buffering;
};

struct mapping {
    struct home homes[ASHLAR_NEST_ARRAYS];
    int64_t tile;
};

/* If every loop has its own tile, the mapping's is 1. */
ashlar_status mapping_parse(const ashlar_nest *nest, const char *text, struct mapping *mapping);

void mapping_format(const ashlar_nest *nest, const struct mapping *mapping,
                    char text[static MAPPING_TEXT_BYTES]);

static inline bool home_is_open(struct home home)
{
    return home.level != LEVEL_CACHED && home.buffering == BUFFER_OPEN;
}

/* The first array with this one's name. Arrays of one name have one home. */
int64_t array_namesake(const ashlar_nest *nest, int64_t array);

#endif
