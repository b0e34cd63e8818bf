/* A chip as its file describes it, in bytes and cycles. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_DESCRIPTION_H
#define ASHLAR_SCRATCHPAD_NESTS_DESCRIPTION_H

#include "scratchpad/nests/buffers.h"

enum { MOST_CHIP_CORES = 256, MOST_PREFETCH_STREAMS = 64 };

struct description {
    int64_t cores;
    int64_t cache_bytes, ways, line_bytes, prefetch_streams;
    int64_t setup_cycles, burst_bytes; /* of a transfer */
    struct room room;

    /* By level. A scratchpad's rate is that of one core's DMA, and main memory's is the total. */
    double bytes_per_cycle[LEVELS];
    double stall[LEVELS], prefetched_stall[LEVELS]; /* for a line that the cache lacks */
};

/* A NULL path means keystone2.json, which is built in. */
ashlar_status description_read(const char *path, struct description *description);

#endif
