/* The tasks that move a block between the host array and a GPU, through pinned memory. Pinning the
 * caller's array would take longer than factoring it, so host cores copy through small buffers, and
 * transpose or clip to a triangle on the way. */
#ifndef ASHLAR_RUNTIME_TRANSFERS_H
#define ASHLAR_RUNTIME_TRANSFERS_H

#include "runtime/graph.h"

enum { STAGING_BUFFERS = 16, LANDING_BUFFERS = 2 };

/* One GPU's ring of upload buffers. */
struct staging {
    char *buffers[STAGING_BUFFERS];
    unsigned next;
};

/* Where one matrix's tile columns arrive from one GPU. */
struct landing {
    char *buffers[LANDING_BUFFERS];
    bool arrived[LANDING_BUFFERS];
    unsigned next;
};

/* A block, and the strip of device memory that holds it from column `first_col` on. */
struct device_block {
    struct block block;
    int place;
    struct view strip;
    int64_t first_col;
};

void staging_lay_out(const struct graph *graph, struct staging *staging, struct carver *pinned);
void landing_lay_out(struct landing *landing, int64_t bytes, struct carver *pinned);

/* Declares the task's access, and gives the view. */
struct view use_device_block(struct task *task, struct device_block d, bool writes);

/* In a triangular matrix, the block starts on the diagonal or lies wholly below it. */
void submit_upload(struct graph *graph, struct device_block d);
void submit_download(struct graph *graph, struct landing *landing, struct device_block d);

#endif
