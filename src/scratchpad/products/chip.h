/* What a call has to work with: the back end, its options, and the session's threads and caches. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_CHIP_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_CHIP_H

#include "scratchpad/products/platform.h"

/* Bandwidths are in bytes for each cycle. */
struct chip {
    const struct session *session;
    const ashlar_scratchpad *pad;
    const struct algebra *algebra;
    int64_t capacity, threads, helpers, cache_bytes[3];
    bool threads_are_fixed; /* they are used however small the product is */
    double fma_latency, fma_units, thread_bandwidth, total_bandwidth;
};

/* The least scratchpad that leaves a thread of its own good blocks. */
enum { LEAST_SHARE = 256 << 10 };

/* It also settles the session's `cores_read_global`. */
struct chip chip_of(struct session *session, const struct algebra *algebra);

/* Fewer than the chip's, if the product is too small to be worth them. */
int64_t threads_for(const struct chip *chip, const struct product *p);

enum route {
    UNUSED,
    IN_PLACE, /* kernels use it where it lies */
    PACKED,   /* B, likewise, but its move is to be packed into a buffer, by columns */
    LANDED,   /* it is copied as it lies, and completed in the scratchpad */
    STAGED    /* it is completed in staging memory, and copied from there */
};

/* Of an array, before packing is thought of. */
enum route route_of(const struct chip *chip, const void *address);

#endif
