/* One call's task graph. An algorithm submits kernels on blocks, in program order. The graph
 * decides where each runs and how urgent it is, and adds the tasks that pack or copy its operands.
 */
#ifndef ASHLAR_RUNTIME_GRAPH_H
#define ASHLAR_RUNTIME_GRAPH_H

#include "runtime/engine.h"
#include "runtime/matrix.h"
#include "runtime/packs.h"
#include "runtime/resources.h"

enum { GRAPH_MATRICES = 5 };

struct graph_plan {
    enum precision precision;
    struct tiling tiling;
    int64_t task_rows; /* a host task takes at most this many rows: a multiple of the tile */
    const struct primitives *kernels;
    int64_t inner_block;
    int threads;
    bool sequential;                      /* run each task as it is submitted */
    const struct machine_rates *modelled; /* if not NULL, run on a virtual clock */

    uint64_t gpus;      /* bit g selects device g */
    int64_t gpu_memory; /* the cap on each */
    int64_t solver_rows, solver_cols;

    int64_t host_scratch, gpu_scratch; /* bytes for one tile kernel, less the primitives' own */
    struct pack_plan packs;
};

struct graph {
    struct graph_plan plan;
    struct resources *resources;
    struct memory workspace;
    struct engine engine;
    int matrix_count;
    struct matrix matrices[GRAPH_MATRICES];
    unsigned workspace_matrices; /* a bit for each matrix that lives in the workspace */
    struct packs packs;
    struct staging *staging; /* one for each GPU */
};

/* ---- Setting up and ending ---- */

/* Starts an empty graph. The caller then fills in `plan`, and adds the matrices. */
void graph_init(struct graph *graph, struct resources *resources, const struct progress *progress);

struct matrix *graph_add_matrix(struct graph *graph, struct view home, struct tiling tiling,
                                bool written);

/* A matrix of the graph's own, which has memory once the graph has started. */
struct matrix *graph_add_workspace(struct graph *graph, int64_t rows, int64_t cols,
                                   struct tiling tiling);

/* Reserves all the memory and threads that the tasks will need, so that none fails for want of
 * them. ASHLAR_ERROR_DEVICE means that the plan's GPUs cannot hold the matrices, or cannot be had.
 */
ashlar_status graph_start(struct graph *graph);

/* Brings every result home and frees what graph_start took. `engine.outcome` stays readable. */
void graph_finish(struct graph *graph);

/* ---- For algorithms ---- */

struct request {
    const struct kernel *kernel;
    struct block operand[TASK_OPERANDS];
    double alpha;
    bool critical; /* for a task on the critical path whose kernel and blocks do not show it */
};

/* The task runs where its first operand lives. It is dropped if that is empty. */
void graph_submit(struct graph *graph, const struct request *request);

/* The block's tile column will not change again, so it may go home at once. */
void graph_publish(struct graph *graph, struct matrix *matrix, struct range cols);

/* Waits until every task so far is done and its result is in host memory. The GPUs keep their
 * copies. True if nothing has failed. */
bool graph_wait(struct graph *graph);

static inline bool graph_on_host(const struct graph *graph, struct block output)
{
    return owner_of(&output.matrix->tiling, output.cols.begin, graph->engine.gpu_count) == HOST;
}

/* The rows from `from` that one task takes, as for top_tile, when `rows` are to be covered. A GPU
 * takes them all. On the host the first tile goes alone, since the critical path runs through it.
 */
static inline struct range task_rows(const struct graph *graph, bool on_host, struct range rows,
                                     int64_t from)
{
    if (!on_host || graph->plan.sequential)
        return range(from, rows.end);
    int64_t step = from == rows.begin ? graph->plan.tiling.tile : graph->plan.task_rows;
    return range(from, min64(from - from % step + step, rows.end));
}

#define FOR_TASK_ROWS(r, graph, on_host, rows)                                         \
    for (struct range r = task_rows(graph, on_host, rows, (rows).begin); !is_empty(r); \
         (r) = task_rows(graph, on_host, rows, (r).end))

#endif
