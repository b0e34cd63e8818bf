/* All that is decided about a graph before it starts. */
#ifndef ASHLAR_RUNTIME_GRAPH_PLAN_H
#define ASHLAR_RUNTIME_GRAPH_PLAN_H

#include "runtime/tiling.h"

/* The window of a graph with GPUs or messages, and the most that any has. */
enum { FULL_WINDOW = 2048 };

/* Fewer than this are kept busy by look-ahead alone, and no work is cut finer for them. */
enum { MANY_THREADS = 4 };

enum { PACKS_PER_FORM = 3 };

/* A product's left factor is packed in slivers of its rows. So a panel P has two forms: one for
 * P X, and one for P^H X. */
enum pack_form { PACK_PLAIN, PACK_ADJOINT, PACK_FORMS };

struct pack_plan {
    int64_t rows, cols;    /* the largest panel */
    int count[PACK_FORMS]; /* with none, each product packs for itself */
};

struct graph_plan {
    enum precision precision;
    struct tiling tiling;
    int64_t task_rows; /* a host task takes at most this many rows: a multiple of the tile */
    bool even_rows;    /* hurrying a column's first tile would gain nothing */
    const struct primitives *kernels;
    int64_t inner_block;
    int threads;
    int threads_to_fill; /* how many the work may be cut for; 1, if the bits must not vary */
    int kernel_set;      /* an ashlar_kernels */
    int window;          /* of tasks; with 0, each runs as it is submitted */
    const struct machine_rates *modelled; /* if not NULL, run on a virtual clock */

    uint64_t gpus;              /* bit g selects device g */
    double gpu_rates[MAX_GPUS]; /* by place, in any unit */
    int64_t gpu_memory;         /* the cap on each */
    int64_t worthwhile_strips;  /* a GPU that cannot hold this many columns is too small */
    bool direct_download;       /* into a pinned home, which forfeits recovery */
    int64_t solver_rows, solver_cols;
    bool solver_pivots;
    unsigned methods; /* every GPU must have them */

    /* With FAST_INTEGERS: a GPU without room for the residues of this many columns updates in
     * doubles. It may be 0. */
    int64_t integer_depth;

    int64_t host_scratch, gpu_scratch; /* bytes for one tile kernel, less the primitives' own */
    int64_t gpu_wishes[STREAM_ROLES];  /* more, which a stream's kernels would gain from */
    struct pack_plan packs;
};

#endif
