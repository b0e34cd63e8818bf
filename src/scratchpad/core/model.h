/* The analytical model: where each operand goes, the block sizes, and the cap on helper threads. */
#ifndef ASHLAR_SCRATCHPAD_CORE_MODEL_H
#define ASHLAR_SCRATCHPAD_CORE_MODEL_H

#include "scratchpad/core/platform.h"

/* The chip, with the scratchpad's options in force. Bandwidths are in bytes for each cycle. */
struct chip {
    const ashlar_scratchpad *pad;
    const struct algebra *algebra;
    int64_t capacity, threads, helpers, cache_bytes[3];
    bool threads_are_fixed; /* they are used however small the product is */
    double fma_latency, fma_units, thread_bandwidth, total_bandwidth;
};

struct chip chip_of(const struct session *session, const struct algebra *algebra);

enum route {
    UNUSED,
    IN_PLACE, /* kernels use it where it lies */
    PACKED,   /* B, likewise, but its move is to be packed into a buffer, by columns */
    LANDED,   /* it is copied as it lies, and completed in the scratchpad */
    STAGED    /* it is completed in staging memory, and copied from there */
};

/* Offsets in the scratchpad, and in staging memory too. */
struct layout {
    int64_t operands[2][SIDES], mirrors[2][SIDES], c[2]; /* by buffer */
    int64_t own, own_bytes;                              /* an area for each thread */
    int64_t bytes;
};

struct plan {
    enum route routes[SIDES], c_route;
    bool packs_a;              /* each computation task packs its rows, into its thread's area */
    int64_t rows, cols, depth; /* of a block and a step */
    int64_t down, across;      /* computation tasks in a step, which share its tiles evenly */
    int threads, helpers, first_helpers;
    struct layout layout;
};

/* A triangle is kept whole. If even the smallest blocks exceed the capacity, the plan has those. */
void plan_product(const struct chip *chip, const struct product *p, struct plan *plan);

/* The order of the diagonal blocks to cut p's triangle into. */
int64_t plan_triangle(const struct chip *chip, const struct product *p);

#endif
