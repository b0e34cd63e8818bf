/* Solves with the factors of LU, and their inverse. */
#include "algorithms/level3/kernels.h"
#include "algorithms/level3/rules.h"
#include "algorithms/level3/tasks.h"
#include "algorithms/level3/triangular.h"
#include "algorithms/lu/lu.h"

static struct block unit_lower(struct block b)
{
    b.unit = true;
    return lower(b);
}

static void solve(struct graph *graph, const struct problem *problem)
{
    struct matrix *a = problem->in_graph.a, *b = problem->in_graph.b;
    struct block u = triangle(a, SHAPE_UPPER), l = unit_lower(u);
    FOR_BATCHES (batch, graph, b) {
        triangular_update(graph, problem->adjoint ? adjoint(u) : l, b, batch);
        triangular_update(graph, problem->adjoint ? adjoint(l) : u, b, batch);
    }
}

static double cost_of_solve(const struct problem *problem)
{
    return order_squared(problem) * (double)problem->b.cols;
}

const struct algorithm lu_solve = {
    .name = "getrs",
    .cost = cost_of_solve,
    .loop = solve,
    .effect = READS_A,
    .tiles = &triangle_tiles,
    .reserve = reserve_for_solves,
};

/* V U = I, and then X L = V. Each row of X comes by substitution, so X A - I is small. */

static void invert_upper(struct graph *graph, struct matrix *a)
{
    int64_t n = a->home.cols;
    FOR_TILE_STEPS (k, graph, &a->tiling, range(0, n)) {
        struct range above = range(0, k.begin);
        struct block diagonal = upper(block(a, k, k));
        trsm(graph, RIGHT, diagonal, block(a, above, k));
        trtri(graph, 1, diagonal);
        FOR_TILE_COLUMNS (j, &a->tiling, range(k.end, n)) {
            gsmm(graph, -1, shared(block(a, above, k)), block(a, k, j), block(a, above, j));
            trmm(graph, LEFT, -1, diagonal, block(a, k, j));
        }
    }
}

/* X[:, j] = (V[:, j] - X[:, j+1..] L[j+1.., j]) L[j, j]^-1, with L's column set aside. */
static void solve_for_column(struct graph *graph, struct matrix *a, struct matrix *aside,
                             struct range j)
{
    int64_t n = a->home.cols, offset = j.begin % a->tiling.tile;
    struct range all = range(0, n), down = range(j.begin, n);
    struct range kept = range(offset, offset + length(j));
    submit(graph, &assign_kernel, block(aside, down, kept), block(a, down, j));
    set_zero(graph, block(a, down, j));
    submit(graph, &assign_kernel, block(a, j, j), upper(block(aside, j, kept)));
    FOR_TOP_TILES (k, &a->tiling, range(j.end, n))
        gsmm(graph, -1, block(a, all, k), block(aside, k, kept), block(a, all, j));
    trsm(graph, RIGHT, unit_lower(block(aside, j, kept)), block(a, all, j));
}

static void invert(struct graph *graph, const struct problem *problem)
{
    struct matrix *a = problem->in_graph.a, *aside = graph_workspace(graph, 0);
    invert_upper(graph, a);
    for (int64_t end = a->home.cols; end > 0 && !graph_has_stopped(graph);) {
        struct range j = range(tile_around(&a->tiling, end - 1).begin, end);
        solve_for_column(graph, a, aside, j);
        end = j.begin;
    }
}

static double cost_of_inverse(const struct problem *problem)
{
    return order_squared(problem) * (double)problem->a.rows * 2 / 3;
}

/* The column that is set aside takes the room of one pack. */
static bool reserve_for_inverse(struct graph *graph, const struct problem *problem)
{
    struct graph_plan *plan = &graph->plan;
    int64_t n = problem->a.cols, top = min64(plan->tiling.tile, n);
    graph_add_workspace(graph, n, top, plan->tiling, MATRIX_RECORDS)->blank_from = 0;
    reserve_for_level3(graph, problem);
    if (plan->solver_cols < n)
        reserve_packs(plan, problem->a, top, false);
    plan->packs.count[PACK_PLAIN] -= plan->packs.count[PACK_PLAIN] > 0;
    return true;
}

const struct algorithm lu_inverse = {
    .name = "getri",
    .cost = cost_of_inverse,
    .loop = invert,
    .effect = REPLACES_A,
    .tiles = &triangle_tiles,
    .reserve = reserve_for_inverse,
};
