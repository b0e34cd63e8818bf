/* Dynamic percolation (Garcia, Khan, Livingston, Venetis and Gao): the order in which threads take
 * the tasks of a blocked product. It knows nothing of matrices.
 *
 * Each block of C is the sum of some steps. A step's operands are in buffer X or Y by the parity of
 * its number, and so is a block. Each stage of a step or a block is a set of tasks. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_PERCOLATION_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_PERCOLATION_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A stage in the past tense waits for the transfers that the same task of the stage before began.
 * The first three are of steps, numbered through all the blocks, and the rest are of blocks. */
enum stage { FETCH, FETCHED, COMPUTE, LOAD, LOADED, STORE, STORED, STAGES };

enum { MOST_PARTS = 256 };

/* Tasks are numbered through all of a stage's sets. */
struct queue {
    _Alignas(64) _Atomic int64_t issued;
    _Atomic int64_t finished[2]; /* by buffer */
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps the counters' lines apart
struct pipeline {
    int64_t blocks, steps; /* the steps of each block */
    int tasks[STAGES];     /* in each set; it may be 0, and COMPUTE has 1 to MOST_PARTS */
    int threads;
    int helpers, first_helpers; /* the most at once; and until there is something to compute */

    /* False stops the pipeline. COMPUTE tasks with one number run in the order of their steps. */
    bool (*run)(void *work, enum stage stage, int64_t set, int task, int thread);
    void *work;

    /* The rest starts as zeros. */
    struct queue queues[STAGES];
    _Alignas(64) atomic_int helping;
    atomic_bool stopped;
    _Alignas(64) _Atomic int64_t steps_done[MOST_PARTS];
};

/* Each is called with the pipeline for 0 <= thread < threads, at once or in any order. When all
 * have returned, every task has run. The second is the paper's static schedule, for comparison. */
void percolate(void *pipeline, int64_t thread);
void run_with_barriers(void *pipeline, int64_t thread);

#endif
