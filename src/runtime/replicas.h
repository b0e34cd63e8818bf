/* Copies of top-level columns on the GPUs, and the tasks that move them.
 *
 * A GPU stores a top-level column as one contiguous strip, by columns, so that a column's updates
 * merge into one tall call. It keeps the strips whose wide tiles it owns, and a few guest strips
 * for the panels of others. What each holds is tracked at submission, by the master alone.
 *
 *     up:    host array -> STAGE -> pinned ring -> UPLOAD -> strip
 *     down:  strip -> DOWNLOAD -> pinned landing buffer -> COMMIT -> host array
 *
 * A tile column is committed only after it has arrived whole, and other places read it from the
 * host array. So that array never holds half of a failed download. */
#ifndef ASHLAR_RUNTIME_REPLICAS_H
#define ASHLAR_RUNTIME_REPLICAS_H

#include "runtime/graph.h"
#include "runtime/transfers.h"

struct strip {
    char *data;
    int64_t column; /* the top-level column that it holds, or -1 */
    bool dirty;     /* its wide tile column is newer than the host's */
    uint64_t last_use;
    struct range *valid; /* for each tile column, the rows that are up to date */
};

/* One matrix on one GPU. */
struct replica {
    int64_t owned, count; /* the first `owned` strips are the GPU's own */
    struct strip *strips;
    uint64_t uses;
    struct landing landing;
};

void replicas_lay_out_host(struct graph *graph, struct carver *host);
void replicas_lay_out_gpu(struct graph *graph, int place, struct carver *arena,
                          struct carver *pinned);

/* The block on the task's GPU, with the task's access to it declared. Submits the copies that bring
 * it up to date. */
struct view replicas_fetch(struct graph *graph, struct task *task, struct block b, bool writes);

/* The block is about to be written at `place`. */
void replicas_invalidate(struct graph *graph, int place, struct block b);

#endif
