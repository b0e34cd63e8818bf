/* One collective call: the checks and the graphs of every process, and their agreement on how each
 * step has ended. A process takes every step even after it has failed, so that none is left
 * waiting.
 *
 *     grid_begin; grid_check_*; grid_agree_on; [if (grid_start) grid_run]...;
 *     return grid_end */
#ifndef ASHLAR_DISTRIBUTED_GRID_GRID_CALL_H
#define ASHLAR_DISTRIBUTED_GRID_GRID_CALL_H

#include "algorithms/qr/qr.h"
#include "api/arguments.h"
#include "distributed/grid/routines.h"
#include "distributed/grid/spread.h"

/* A matrix that has been checked. */
struct cyclic {
    int64_t rows, cols;
    struct axis axes[2];
    struct view local;
    bool transposed; /* its rows are dealt over the grid's columns */
};

static inline struct cyclic cyclic_top(const struct cyclic *a, int64_t rows)
{
    struct cyclic top = *a;
    top.rows = rows;
    top.local.rows = axis_count(&a->axes[ROWS], rows, a->axes[ROWS].me);
    return top;
}

struct ashlar_mpi_qr {
    ashlar_qr factors; /* with the whole matrix's sizes, and this process's records */
    struct cyclic a;
};

/* What one graph works on. */
struct grid_problem {
    const struct algorithm *algorithm;
    bool adjoint, upper;
    struct cyclic a, b;                  /* B has no columns if A is the output */
    struct ashlar_mpi_qr *keep;          /* a QR to fill */
    const struct ashlar_mpi_qr *factors; /* or one to use */
};

struct grid_call {
    struct call call; /* first, so that its address is this one's */
    struct network *network;

    /* Between grid_start and grid_finish. */
    struct grid_problem problem;
    struct spread spread;
    struct spread_matrix a, b, records;
    struct qr qr; /* on the whole matrices */

    struct memory workspace, wire; /* they only grow, until grid_end */
};

/* False if there is no network to agree over. */
bool grid_begin(struct grid_call *g, struct network *network, enum precision precision,
                const char *routine);

/* The m x n matrix A, whose blocks are square. */
struct cyclic grid_check_a(struct grid_call *g, struct cyclic_array array, int64_t m, int64_t n);

/* A matrix whose rows are dealt as A's are. */
struct cyclic grid_check_b(struct grid_call *g, const char *name, struct cyclic_array array,
                           const struct cyclic *a, int64_t cols);

/* Gives every process the same status and pivot. True if that is success. */
bool grid_agree(struct grid_call *g);

/* The same, and the call fails unless all have passed the same letter, sizes and layouts. */
bool grid_agree_on(struct grid_call *g, char letter, const struct cyclic *a,
                   const struct cyclic *b);

/* False on every process if any cannot start. */
bool grid_start(struct grid_call *g, const struct grid_problem *problem);

/* Both end the graph, the first once it has run the algorithm. */
void grid_run(struct grid_call *g);
void grid_finish(struct grid_call *g);

ashlar_status grid_end(struct grid_call *g, int64_t *pivot);

#endif
