/* One product under way: where its blocks are, and its tasks. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_JOB_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_JOB_H

#include "scratchpad/products/model.h"
#include "scratchpad/products/percolation.h"
#include "scratchpad/products/transfers.h"

/* The most tasks that move one block. */
enum { MOST_CHUNKS = 16 };

struct product_job {
    const ashlar_scratchpad *pad;
    const struct algebra *algebra;
    const struct product *product;
    const struct plan *plan;
    char *local, *staging;

    /* The rest is set by job_run. */
    int64_t steps; /* of each block */
    int chunks;
    struct transfers fetches[2][SIDES * MOST_CHUNKS], blocks[2][MOST_CHUNKS]; /* by buffer */
    _Atomic(const char *) failure;
};

/* NULL, or the cause of failure. Either way no transfer is left in flight. */
const char *job_run(struct product_job *job, struct session *session);

/* Where a block is in C. */
struct rectangle job_block(const struct product_job *job, int64_t block);

/* That block in a buffer of `memory`, which is the job's `local` or `staging`. */
struct view job_buffered_c(const struct product_job *job, int64_t block, char *memory);

/* The plan's route, unless this step's term is the one that is in the scratchpad already. */
enum route job_route(const struct product_job *job, int64_t step, enum side side);

/* One side's block for a step: where the caller has it, and as its move leaves it in `memory`. */
struct operand job_source(const struct product_job *job, int64_t step, enum side side);
struct operand job_buffered(const struct product_job *job, int64_t step, enum side side,
                            char *memory);

/* The tasks of each stage. Each gives NULL, or the cause of failure. */
const char *task_fetch(struct product_job *job, int64_t step, int task);
const char *task_fetched(struct product_job *job, int64_t step, int task);
const char *task_load(struct product_job *job, int64_t block, int task);
const char *task_loaded(struct product_job *job, int64_t block, int task);
const char *task_store(struct product_job *job, int64_t block, int task);
const char *task_stored(struct product_job *job, int64_t block, int task);
const char *task_compute(const struct product_job *job, int64_t step, int task, int thread);

#endif
