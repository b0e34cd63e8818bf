/* A graph's share of one GPU: how its arena and its pinned memory are divided. */
#ifndef ASHLAR_RUNTIME_SITE_H
#define ASHLAR_RUNTIME_SITE_H

#include "runtime/graph.h"

enum { STAGING_BUFFERS = 16, LANDING_BUFFERS = 2 };

struct site {
    uint64_t peers; /* bit p is set if it can copy from place p */

    char *strip_base;
    int64_t strip_bytes;
    bool in_core;
    const struct matrix *favoured; /* out of core, the one that has most of the strips */

    /* Rings of pinned buffers: for pieces on their way up, and columns on their way down. */
    char *staging[STAGING_BUFFERS], *landing[LANDING_BUFFERS];
    unsigned staged, landed;
};

void sites_lay_out_host(struct graph *graph, struct carver *host);

/* Takes all the plan's GPUs, or none. Those that would not serve are in `too_small`, and in the
 * outcome's faults. */
bool sites_open(struct graph *graph);
void sites_close(struct graph *graph);

#endif
