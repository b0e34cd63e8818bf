/* The analytical model: where each operand goes, the block sizes, and the cap on helper threads. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_MODEL_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_MODEL_H

#include "scratchpad/products/chip.h"

/* Offsets in the scratchpad, and in staging memory too. */
struct layout {
    int64_t operands[2][SIDES], mirrors[2][SIDES], c[2]; /* by buffer */
    int64_t own, own_bytes;                              /* an area for each thread */
    int64_t strip; /* after that area, if threads work apart */
    int64_t bytes; /* if they do, each has all of the above in an equal share */
};

struct plan {
    enum route routes[SIDES], c_route;
    bool packs_a;       /* each computation task packs its rows, into its thread's area */
    bool apart;         /* each thread takes whole blocks, and makes their moves itself */
    int64_t strip_cols; /* it then packs B so many columns at a time, just before their use */
    int64_t rows, cols, depth; /* of a block and a step */
    int64_t blocks;
    int64_t down, across; /* computation tasks in a step, which share its tiles evenly */
    int threads, helpers, first_helpers;
    struct layout layout;
};

/* A triangle is kept whole. If even the smallest blocks exceed the capacity, the plan has those. */
void plan_product(const struct chip *chip, const struct product *p, struct plan *plan);

/* The order of the diagonal blocks to cut p's triangle into. */
int64_t plan_triangle(const struct chip *chip, const struct product *p);

#endif
