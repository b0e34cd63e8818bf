/* One product under way: where its blocks are, and its tasks. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_JOB_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_JOB_H

#include "scratchpad/products/model.h"
#include "scratchpad/products/percolation.h"

/* The most tasks that move one block, and the most regions that one task's kernels touch. */
enum { MOST_CHUNKS = 16, MOST_REGIONS = 6 };

struct product_job {
    struct session *session;
    const struct algebra *algebra;
    const struct product *product;
    const struct plan *plan;
    char *local, *staging;

    /* The rest is set by job_run. */
    int64_t steps; /* of each block */
    int chunks;
    bool barriers;
    struct transfers fetches[2][SIDES * MOST_CHUNKS], blocks[2][MOST_CHUNKS]; /* by buffer */
};

/* No transfer is left in flight, whatever fails. */
void job_run(struct product_job *job);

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

/* A task of any stage but COMPUTE, and one of that. The caller ends the accesses. */
void task_move(struct product_job *job, enum stage stage, int64_t set, int task,
               struct accesses *held);
void task_compute(const struct product_job *job, int64_t step, int task, int thread,
                  struct accesses *held);

static inline struct view plain_view(enum precision precision, char *memory, int64_t rows,
                                     int64_t cols)
{
    return view_of(precision, memory, rows, cols, padded_ld(precision, rows));
}

static inline ashlar_region region_of(struct view v)
{
    int64_t element = element_bytes(v.precision);
    v = view_stored(v);
    if (v.sliver)
        return (ashlar_region){v.data, v.sliver * v.cols * element, ceil_div(v.rows, v.sliver),
                               v.ld * element};
    return (ashlar_region){v.data, v.rows * element, v.cols, v.ld * element};
}

/* A read of global memory is a move's, and no kernel's. */
static inline bool may_touch(struct accesses *held, ashlar_access access, struct view v)
{
    return !held->session->pad->dma.watch ||
           (access == ASHLAR_ACCESS_READ && moves_by_packing(held->session, v.data)) ||
           access_begin(held, access, region_of(v));
}

static inline bool may_read(struct accesses *held, const struct operand *o)
{
    return may_touch(held, ASHLAR_ACCESS_READ, o->view) &&
           (!operand_is_mirrored(o) || may_touch(held, ASHLAR_ACCESS_READ, o->mirror));
}

#endif
