/* An algorithm's record, which is all that the planner and the entry points know of it. */
#ifndef ASHLAR_ALGORITHMS_ALGORITHM_H
#define ASHLAR_ALGORITHMS_ALGORITHM_H

#include <math.h>

#include "algorithms/factorizations.h"
#include "runtime/graph/graph.h"

struct problem {
    const struct algorithm *algorithm;
    struct view a;             /* the matrix to factor, or its factors */
    struct view b, x;          /* if not empty, one more matrix to write and one to read */
    bool adjoint, upper, unit; /* how A's factor is to be taken, where the record says so */
    void *details;             /* the record's header names their type, if it has any */
    double cost; /* if not 0, in place of the record's: for a part of a larger problem */

    struct {
        struct matrix *a, *b, *x;
    } in_graph;
};

/* What a tile's width on GPUs depends on, besides the problem. */
struct hardware {
    int gpus;
    bool weak_doubles; /* it is in doubles, which these GPUs multiply far faster as integers */
    bool integers;     /* and whether its updates will be so */
    bool resident;     /* the arrays are on the GPU, so no copy waits for a narrow tile */
};

/* The widths for an untuned machine. The algorithms on one kind of factor share them. */
struct tile_rules {
    enum factorization_kind tuned_as;

    /* The plan has its window and its threads. */
    struct tiling (*host_alone)(const struct problem *problem, const struct graph_plan *plan);
    int64_t (*with_gpus)(const struct problem *problem, struct hardware hardware);
};

enum effect {
    READS_A,
    FACTORS_A, /* the tuner times these; a B is to be solved for afterwards, on the same graph */

    /* It overwrites blocks that its earlier tasks have read. So the work that a failed GPU has lost
     * cannot be replayed, and the loop must start again from a copy of A. */
    REPLACES_A,
};

struct algorithm {
    const char *name;
    double (*cost)(const struct problem *problem); /* in multiply-adds */

    /* Only submits tasks, and the same ones each time. */
    void (*loop)(struct graph *graph, const struct problem *problem);
    enum effect effect;
    const struct tile_rules *tiles;

    /* For a graph that has its tiles and the problem's matrices: adds the workspace, and fills in
     * the plan's buffers. False if out of memory. */
    bool (*reserve)(struct graph *graph, const struct problem *problem);

    unsigned methods; /* the GPUs' fast ones that it can use */
    unsigned needs;   /* those of them without which it runs on the host */
};

static inline double problem_cost(const struct problem *problem)
{
    return problem->cost > 0 ? problem->cost : problem->algorithm->cost(problem);
}

/* It has work enough in one panel. */
static inline bool is_tall(const struct problem *problem)
{
    return problem->a.rows >= 8 * problem->a.cols;
}

/* ---- For the records ---- */

/* Every kernel set's sliver height divides this, in every precision. */
enum { TILE_UNIT = 48 };

/* Halves a tile until a GPU's share of the matrix has this many columns of tiles. */
static inline int64_t tile_for_columns(int64_t tile, int64_t least, int64_t share, int64_t columns)
{
    while (tile > least && tile * columns > share)
        tile /= 2;
    return tile;
}

/* Cholesky or LU of such a matrix is mostly a chain of pivots, which cuSOLVER follows fastest in
 * one call. */
enum { SOLVER_TILE = 4096 };

static inline bool suits_solver_tiles(const struct problem *problem, struct hardware hardware)
{
    return hardware.resident && !hardware.weak_doubles && !hardware.integers &&
           max64(problem->a.rows, problem->a.cols) <= 2 * (int64_t)SOLVER_TILE;
}

/* In bytes: 8% of the matrix plus 32 MiB, or 25% with the GPUs' wider panels. */
static inline double room_for_packs(const struct graph_plan *plan, struct view a)
{
    return (plan->gpus ? 0.25 : 0.08) * view_bytes(a) + (32 << 20);
}

/* Buffers for A's panels, packed. With fewer buffers, each step waits for the end of the one
 * before. */
static inline void reserve_packs(struct graph_plan *plan, struct view a, int64_t width,
                                 bool adjoint_too)
{
    struct view panel = view_of(plan->precision, NULL, a.rows, width, 0);
    int count = (int)fmin(plan->window ? PACKS_PER_FORM : 1,
                          room_for_packs(plan, a) / (view_bytes(panel) * (1 + adjoint_too)));
    if (plan->kernels->sliver)
        plan->packs = (struct pack_plan){a.rows, width, {count, adjoint_too ? count : 0}};
}

#endif
