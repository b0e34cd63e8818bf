/* One call's task graph. An algorithm submits kernels on blocks, in program order. The graph
 * decides where each runs and how urgent it is, and adds the tasks that pack or copy its operands.
 */
#ifndef ASHLAR_RUNTIME_GRAPH_GRAPH_H
#define ASHLAR_RUNTIME_GRAPH_GRAPH_H

#include "runtime/device/distribution.h"
#include "runtime/graph/packs.h"
#include "runtime/graph/resources.h"
#include "runtime/matrix.h"
#include "runtime/schedule/engine.h"

enum { GRAPH_MATRICES = 6 };

struct graph_plan {
    enum precision precision;
    struct tiling tiling;
    int64_t task_rows; /* a host task takes at most this many rows: a multiple of the tile */
    const struct primitives *kernels;
    int64_t inner_block;
    int threads;
    bool sequential;                      /* run each task as it is submitted */
    const struct machine_rates *modelled; /* if not NULL, run on a virtual clock */

    uint64_t gpus;              /* bit g selects device g */
    double gpu_rates[MAX_GPUS]; /* by place, in any unit */
    int64_t gpu_memory;         /* the cap on each */
    int64_t worthwhile_strips;  /* a GPU that cannot hold this many columns is too small */
    bool direct_download;       /* into a pinned home, which forfeits recovery */
    int64_t solver_rows, solver_cols;
    unsigned methods; /* every GPU must have them */

    /* With FAST_INTEGERS: a GPU without room for the residues of this many columns updates in
     * doubles. It may be 0. */
    int64_t integer_depth;

    int64_t host_scratch, gpu_scratch; /* bytes for one tile kernel, less the primitives' own */
    int64_t gpu_wishes[STREAM_ROLES];  /* more, which a stream's kernels would gain from */
    struct pack_plan packs;
};

struct request;

struct graph {
    /* If not NULL, takes every request. Such a graph is never started, and has only a plan. */
    void (*intercept)(struct graph *graph, const struct request *request);

    struct graph_plan plan;
    struct resources *resources;
    struct memory workspace;
    struct memory *lent; /* if not NULL, the caller's buffer, which is grown and used instead */
    struct engine engine;
    int matrix_count;
    struct matrix matrices[GRAPH_MATRICES];
    unsigned workspace_matrices; /* a bit for each matrix that lives in the workspace */
    struct packs packs;

    /* With GPUs. */
    struct site *sites;                  /* one for each */
    uint64_t too_small;                  /* devices that graph_start could not use */
    unsigned lacking;                    /* or the plan's methods that one does not have */
    uint64_t sound;                      /* places that have not failed */
    struct distribution planned, owners; /* they differ after a failure */
    struct matrix *scales;               /* of a factor's rows, while updates are in integers */
    int64_t piece_elements;              /* the most that one staging task copies */
    uint64_t strip_uses, task_began;     /* the clock of the strips' last uses */
    int64_t submitted, settled;          /* requests: so far, and before this algorithm's */
    bool rerun;                          /* the algorithm is being run again */
};

#define FOR_MATRICES(m, graph)                                                                     \
    for (struct matrix * (m) = (graph)->matrices; (m) < (graph)->matrices + (graph)->matrix_count; \
         (m)++)

/* ---- Setting up and ending ---- */

/* Starts an empty graph. The caller then fills in `plan`, and adds the matrices. */
void graph_init(struct graph *graph, struct resources *resources, const struct progress *progress);

struct matrix *graph_add_matrix(struct graph *graph, struct view home, struct tiling tiling,
                                enum matrix_use use);

/* A matrix of the graph's own, which has memory once the graph has started. */
struct matrix *graph_add_workspace(struct graph *graph, int64_t rows, int64_t cols,
                                   struct tiling tiling, enum matrix_use use);

/* Reserves all the memory and threads that the tasks will need, so that none fails for want of
 * them. ASHLAR_ERROR_DEVICE means that not all the plan's GPUs can be had: see `too_small`,
 * `lacking` and the outcome's faults. */
ashlar_status graph_start(struct graph *graph);

/* What becomes of a block after a task in another column has read it. */
enum inputs { INPUTS_STAY, INPUTS_OVERWRITTEN };

/* Waits until every task is done and its result is home; the GPUs keep their copies. True if a GPU
 * has failed, and the algorithm is to be run again. */
bool graph_must_rerun(struct graph *graph, enum inputs inputs);

/* Runs an algorithm to its end. It only submits tasks, and the same ones each time. */
#define RUN(graph, inputs, algorithm) \
    do {                              \
        algorithm;                    \
    } while (graph_must_rerun(graph, inputs))

/* After that, whether all has gone well. */
static inline bool graph_succeeded(const struct graph *graph)
{
    return graph->engine.outcome.status == ASHLAR_SUCCESS;
}

/* Frees what graph_start took, once the tasks are done. `engine.outcome` stays readable. */
void graph_finish(struct graph *graph);

/* ---- For algorithms ---- */

struct request {
    const struct kernel *kernel;
    struct block operand[TASK_OPERANDS];
    double alpha;
    bool critical;  /* for a task on the critical path whose kernel and blocks do not show it */
    bool continues; /* more rows of the request before, which a GPU would have taken with it */
    int64_t pivot_shift; /* from the output's column numbers to those of a pivot */

    /* A bit for each operand whose columns, the same for all, may run over several top-level ones.
     * They go to one task where a GPU has them side by side. The output is planned on a GPU. */
    unsigned spanning;

    /* It is C -= L L1^H for whole top-level columns of a Cholesky factor, which may be in integers.
     */
    bool of_factor;
};

/* After a failure no task would run, so the loops may end. On a grid they may not, since the other
 * processes wait for this one's messages. */
static inline bool graph_has_stopped(const struct graph *graph)
{
    return graph->engine.failure_seen && !graph->engine.on_grid;
}

/* The task runs where its first operand lives. It is dropped if that is empty, or if the graph has
 * stopped. */
void graph_submit(struct graph *graph, const struct request *request);

bool request_is_critical(const struct request *request);

/* For a host task of the caller's own making: gives the block's view, declares the access, and
 * submits what must come first. Only the host's columns may be written. */
struct view graph_use_on_host(struct graph *graph, struct task *task, struct block b, bool writes);

/* The block's tile column will not change again, so it may go home at once. */
void graph_publish(struct graph *graph, struct matrix *matrix, struct range cols);

/* The next columns of a written matrix for the GPUs to hold together. Those
 * of the previous batch go home. Of a lower triangle, only the rows from the batch's first column
 * down may be used until the next call. */
struct range graph_next_batch(struct graph *graph, struct matrix *matrix, struct range previous);

#define FOR_BATCHES(r, graph, matrix)                                   \
    for (struct range r = graph_next_batch(graph, matrix, range(0, 0)); \
         !is_empty(r) && !graph_has_stopped(graph); (r) = graph_next_batch(graph, matrix, r))

/* For a loop with another inside it: FOR_TOP_TILES and FOR_TILE_COLUMNS, until the graph stops. */
#define FOR_TOP_STEPS(r, graph, tiling, whole)                          \
    for (struct range r = top_tile(tiling, (whole).begin, (whole).end); \
         !is_empty(r) && !graph_has_stopped(graph); (r) = top_tile(tiling, (r).end, (whole).end))
#define FOR_TILE_STEPS(r, graph, tiling, whole)                            \
    for (struct range r = tile_column(tiling, (whole).begin, (whole).end); \
         !is_empty(r) && !graph_has_stopped(graph);                        \
         (r) = tile_column(tiling, (r).end, (whole).end))

/* Whether one GPU has all the matrix side by side, and does all the work on it. */
bool graph_has_side_by_side(const struct graph *graph, const struct matrix *matrix);

/* How many of a factor's columns the GPUs would best apply at once: a multiple of the tile. */
int64_t graph_update_depth(const struct graph *graph, const struct matrix *factor);

static inline bool graph_on_host(const struct graph *graph, struct block output)
{
    return owner_of(&graph->owners, &output.matrix->tiling, output.cols.begin) == HOST;
}

/* The same, had no GPU failed. Only this may decide how many requests there are, but for those that
 * continue another. */
static inline bool graph_planned_on_host(const struct graph *graph, struct block output)
{
    return owner_of(&graph->planned, &output.matrix->tiling, output.cols.begin) == HOST;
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
