/* One call's task graph. An algorithm submits kernels on blocks, in program order. The graph
 * decides where each runs and how urgent it is, and adds the tasks that pack or copy its operands.
 */
#ifndef ASHLAR_RUNTIME_GRAPH_GRAPH_H
#define ASHLAR_RUNTIME_GRAPH_GRAPH_H

#include "runtime/device/fleet.h"
#include "runtime/graph/packs.h"
#include "runtime/graph/resources.h"
#include "runtime/matrix.h"
#include "runtime/schedule/engine.h"

enum { GRAPH_MATRICES = 6 };

struct request;

struct graph {
    /* If not NULL, takes every request. Such a graph is never started, and has only a plan. */
    void (*intercept)(struct graph *graph, const struct request *request);

    struct graph_plan plan;
    struct resources *resources;
    struct memory workspace;
    void *owned;         /* an allocation of its algorithm's, for the caller to free at its end */
    struct memory *lent; /* if not NULL, the caller's buffer, which is grown and used instead */
    struct engine engine;
    struct timeline timeline; /* set before the start, if the graph is timed */
    bool has_peers; /* other processes wait for its messages, so its loops never end early */
    int matrix_count;
    struct matrix matrices[GRAPH_MATRICES];
    unsigned workspace_matrices; /* a bit for each matrix that lives in the workspace */
    struct packs packs;
    struct fleet fleet;
};

/* ---- Setting up and ending ---- */

/* Starts an empty graph. The caller then fills in `plan`, and adds the matrices. */
void graph_init(struct graph *graph, struct resources *resources, const struct progress *progress);

struct matrix *graph_add_matrix(struct graph *graph, struct view home, struct tiling tiling,
                                enum matrix_use use);

/* A matrix of the graph's own, which has memory once the graph has started. */
struct matrix *graph_add_workspace(struct graph *graph, int64_t rows, int64_t cols,
                                   struct tiling tiling, enum matrix_use use);

/* One of those, by its number among them, from 0. */
static inline struct matrix *graph_workspace(struct graph *graph, int number)
{
    unsigned later = graph->workspace_matrices;
    for (; number > 0; number--)
        later &= later - 1;
    return &graph->matrices[__builtin_ctz(later)];
}

/* Reserves all the memory and threads that the tasks will need, so that none fails for want of
 * them. False if out of memory, or if not all the plan's GPUs can be had: see fleet_open. */
bool graph_start(struct graph *graph);

/* Waits until every task is done and its result is home; the GPUs keep their copies. True if a GPU
 * has failed, and the loop is to be run again: never, unless it is `replayable`. */
bool graph_must_rerun(struct graph *graph, bool replayable);

/* After that, whether all has gone well. */
static inline bool graph_succeeded(const struct graph *graph)
{
    return graph->engine.outcome.failure == FAILURE_NONE;
}

/* Between two loops: the matrix's home has been written by other means than their tasks. */
void graph_forget_copies(struct graph *graph, struct matrix *matrix);

/* Frees what graph_start took, once the tasks are done. `engine.outcome` stays readable. */
void graph_finish(struct graph *graph);

/* ---- For algorithms ---- */

struct request {
    const struct kernel *kernel;
    struct block operand[TASK_OPERANDS];
    double alpha;
    bool critical;     /* for a task on the critical path whose kernel and blocks do not show it */
    bool continues;    /* more rows of the request before, which a GPU would have taken with it */
    bool packs_output; /* the kernel also writes it, no adjoint, to any view in its last operand */
    int64_t pivot_shift; /* from the output's column numbers to those of a pivot */

    /* A bit for each operand whose columns, the same for all, may run over several top-level ones.
     * They go to one task where a GPU has them side by side. The output is planned on a GPU. */
    unsigned spanning;

    /* It is subtract_gram, with whole top-level columns of the matrix whose rows have the fleet's
     * scales. So it may be done in integers. */
    bool is_gram;
};

/* After a failure no task would run, so the loops may end. */
static inline bool graph_has_stopped(const struct graph *graph)
{
    return graph->engine.failure_seen && !graph->has_peers;
}

/* The task runs where its first operand lives. It is dropped if that is empty, or if the graph has
 * stopped. */
void graph_submit(struct graph *graph, const struct request *request);

bool request_is_critical(const struct request *request);

/* For a host task of the caller's own making: gives the block's view, declares the access, and
 * submits what must come first. Only the host's columns may be written. */
struct view graph_use_on_host(struct graph *graph, struct task *task, struct block b, bool writes);

#define FOR_BATCHES(r, graph, matrix)                                             \
    for (struct range r = fleet_next_batch(&(graph)->fleet, matrix, range(0, 0)); \
         !is_empty(r) && !graph_has_stopped(graph);                               \
         (r) = fleet_next_batch(&(graph)->fleet, matrix, r))

/* For a loop with another inside it: FOR_TOP_TILES and FOR_TILE_COLUMNS, until the graph stops. */
#define FOR_TOP_STEPS(r, graph, tiling, whole)                          \
    for (struct range r = top_tile(tiling, (whole).begin, (whole).end); \
         !is_empty(r) && !graph_has_stopped(graph); (r) = top_tile(tiling, (r).end, (whole).end))
#define FOR_TILE_STEPS(r, graph, tiling, whole)                            \
    for (struct range r = tile_column(tiling, (whole).begin, (whole).end); \
         !is_empty(r) && !graph_has_stopped(graph);                        \
         (r) = tile_column(tiling, (r).end, (whole).end))

static inline bool graph_on_host(const struct graph *graph, struct block output)
{
    return owner_of(&graph->fleet.owners, &output.matrix->tiling, output.cols.begin) == HOST;
}

/* The same, had no GPU failed. Only this may decide how many requests there are, but for those that
 * continue another. */
static inline bool graph_planned_on_host(const struct graph *graph, struct block output)
{
    return owner_of(&graph->fleet.planned, &output.matrix->tiling, output.cols.begin) == HOST;
}

/* The rows from `from` that one task takes, as for top_tile, when `rows` are to be covered. A GPU
 * takes them all. On the host the first tile may go alone, if the critical path runs through it. */
static inline struct range task_rows(const struct graph *graph, bool on_host, struct range rows,
                                     int64_t from)
{
    if (!on_host || graph->plan.window == 0)
        return range(from, rows.end);
    int64_t step = from == rows.begin && !graph->plan.even_rows ? graph->plan.tiling.tile
                                                                : graph->plan.task_rows;
    return range(from, min64(from - from % step + step, rows.end));
}

#define FOR_TASK_ROWS(r, graph, on_host, rows)                                         \
    for (struct range r = task_rows(graph, on_host, rows, (rows).begin); !is_empty(r); \
         (r) = task_rows(graph, on_host, rows, (r).end))

#endif
