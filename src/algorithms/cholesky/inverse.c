/* A^-1 = M^H M, with M = -L^-1. Both passes apply one tile column to those before it. */
#include "algorithms/cholesky/cholesky.h"
#include "algorithms/level3/rules.h"
#include "algorithms/level3/tasks.h"

/* With the sign, M[k.., j] needs no other scaling than the solves by L[k, k]. */
static void negated_inverse(struct graph *graph, struct matrix *a)
{
    int64_t n = a->home.cols;
    FOR_TILE_STEPS (k, graph, &a->tiling, range(0, n)) {
        struct range below = range(k.end, n);
        struct block diagonal = lower(block(a, k, k));
        trsm(graph, RIGHT, diagonal, block(a, below, k));
        FOR_TILE_COLUMNS (j, &a->tiling, range(0, k.begin)) {
            gsmm(graph, -1, shared(block(a, below, k)), block(a, k, j), block(a, below, j));
            trsm(graph, LEFT, diagonal, block(a, k, j));
        }
        trtri(graph, -1, diagonal);
    }
}

/* X[i, j] = M[i, i]^H M[i, j] + M[i+1.., i]^H M[i+1.., j] */
static void gram_matrix(struct graph *graph, struct matrix *a)
{
    int64_t n = a->home.cols;
    FOR_TILE_STEPS (i, graph, &a->tiling, range(0, n)) {
        struct range below = range(i.end, n);
        struct block diagonal = lower(block(a, i, i));
        struct block panel = adjoint(shared(block(a, below, i)));
        FOR_TILE_COLUMNS (j, &a->tiling, range(0, i.begin)) {
            trmm(graph, LEFT, 1, adjoint(diagonal), block(a, i, j));
            gsmm(graph, 1, panel, block(a, below, j), block(a, i, j));
        }
        lauum(graph, diagonal);
        gsmm(graph, 1, panel, block(a, below, i), diagonal);
    }
}

static void invert(struct graph *graph, const struct problem *problem)
{
    negated_inverse(graph, problem->in_graph.a);
    gram_matrix(graph, problem->in_graph.a);
}

static double cost(const struct problem *problem)
{
    return order_squared(problem) * (double)problem->a.rows / 3;
}

const struct algorithm cholesky_inverse = {
    .name = "potri",
    .cost = cost,
    .loop = invert,
    .effect = REPLACES_A,
    .tiles = &triangle_tiles,
    .reserve = reserve_for_level3,
};
