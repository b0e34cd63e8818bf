/* From a problem's sizes and the options to tiles, threads, devices and buffers. */
#ifndef ASHLAR_PLAN_PLAN_H
#define ASHLAR_PLAN_PLAN_H

#include "algorithms/qr/qr.h"
#include "api/context.h"
#include "runtime/graph/graph.h"

/* The algorithms that a graph will run. */
enum step {
    STEP_CHOLESKY = 1,
    STEP_SOLVE = 2,
    STEP_INVERSE = 4,
    STEP_RESIDUAL = 8,
    STEP_QR = 16,
    STEP_APPLY_Q = 32,
    STEP_FORM_Q = 64, /* in place */
    STEP_REBUILD = 128,
    STEP_UPLOAD = 256, /* from A to B, which is on a GPU */
};

struct ashlar_qr {
    enum precision precision;
    int layout;
    int64_t rows, cols;
    struct elimination_list list;
    struct memory records;
};

struct view records_of(const ashlar_qr *qr);

struct call;

/* What a part of a larger problem is given, in place of choosing. */
struct given_plan {
    struct tiling tiling;
    uint64_t gpus;
    void (*add_matrices)(struct call *call, const struct given_plan *given);
};

struct problem {
    unsigned steps;
    double cost;        /* multiply-adds */
    struct view a;      /* the matrix to factor, or its factors */
    struct view b, x;   /* if not empty, one more matrix to write and one to read */
    int64_t reflectors; /* with QR */
    ashlar_tree tree;
    const ashlar_qr *factors;       /* a tile QR to use */
    ashlar_qr *keep;                /* or one to fill */
    const struct given_plan *given; /* if not NULL, the views have only sizes to plan by */

    /* If not NULL, GPUs get a host's A only once it has been copied here. */
    struct memory *backup;

    /* Set by choose_products. */
    bool weak_doubles; /* it is in doubles, which these GPUs multiply far faster as integers */
    bool integers;     /* and whether its updates will be so */
};

static inline bool uses_qr(const struct problem *problem)
{
    return problem->steps & (STEP_QR | STEP_APPLY_Q | STEP_FORM_Q);
}

/* It has work enough in one panel. */
static inline bool is_tall_qr(const struct problem *problem)
{
    return uses_qr(problem) && problem->a.rows >= 8 * problem->a.cols;
}

static inline double real_cost(const struct problem *problem)
{
    return problem->cost * (is_complex(problem->a.precision) ? 4 : 1);
}

static inline double bytes_of(struct view v)
{
    return (double)v.rows * (double)v.cols * (double)element_bytes(v.precision);
}

/* Each GPU takes a thread. */
static inline int computing_threads(int threads, uint64_t gpus)
{
    return (int)max64(1, threads - __builtin_popcountll(gpus));
}

/* Whether one thread does it sooner than several. */
bool is_small(const struct options *options, const struct problem *problem);

/* In flop/s, from the kernel set alone. */
double rough_host_rate(const struct options *options, enum precision precision, int threads);

/* In flop/s, from the card's attributes. */
double rough_gpu_rate(int device, const struct problem *problem);

/* B with GPUs; the host's share of the total rate, or 0 if that is too little; and B_h for it. */
int64_t hybrid_tile(const struct options *options, const struct problem *problem, uint64_t gpus);
double worthwhile_share(double share);
int64_t host_width_for(double share, int64_t tile);

/* A tiny matrix, packed, fits in this much. */
enum { TINY_SCRATCH_BYTES = 20 << 10 };

/* Whether A is tiny, and the options leave it to the native kernels. */
bool plan_is_tiny(const struct options *options, struct view a);

/* All but the buffers. */
void plan_tiles(const struct options *options, const struct problem *problem, uint64_t gpus,
                const struct machine_rates *modelled, struct graph_plan *plan);

/* False if out of memory. */
bool plan_eliminations(const struct problem *problem, const struct graph_plan *plan,
                       struct elimination_list *list);

/* `rows` is 0 if no domain is to be cut into chunks. */
struct chunk_plan plan_chunks(const struct problem *problem, const struct elimination_list *list);

/* qr->list is NULL without QR. */
void plan_buffers(const struct problem *problem, const struct qr *qr, struct graph_plan *plan);

#endif
