/* [L 0; X^H M] is the factor of [L L^H, B; B^H, C], with X = L^-1 B and M M^H = C - X^H X. Both are
 * made in workspaces, which are copied home only if there was no breakdown. */
#include "algorithms/cholesky/changes.h"
#include "algorithms/cholesky/cholesky.h"
#include "algorithms/level3/rules.h"
#include "algorithms/level3/tasks.h"
#include "algorithms/level3/triangular.h"

static int64_t old_order(const struct problem *problem)
{
    return *(const int64_t *)problem->details;
}

/* The lower triangle of M -= X^H X, by blocks of X that lie in one top-level column. */
static void subtract_gram_matrix(struct graph *graph, struct matrix *x, struct matrix *m)
{
    struct range all = range(0, x->home.rows);
    FOR_TOP_STEPS (j, graph, &m->tiling, range(0, m->home.cols))
        FOR_TOP_TILES (i, &m->tiling, range(j.begin, m->home.rows))
            gsmm(graph, -1, adjoint(block(x, all, i)), block(x, all, j),
                 shaped(block(m, i, j), i.begin == j.begin ? SHAPE_LOWER : SHAPE_FULL));
}

enum { SOLUTION, CORNER }; /* the workspaces, for X and M */

static void append(struct graph *graph, const struct problem *problem)
{
    struct matrix *a = problem->in_graph.a, *x = graph_workspace(graph, SOLUTION),
                  *m = graph_workspace(graph, CORNER);
    const struct executor *host = &graph->engine.host;
    int64_t n = x->home.rows, k = x->home.cols;
    struct view b = view_adjoint(view_block(a->home, n, 0, k, n));
    struct view c = view_diagonal_block(a->home, n, k);
    op_copy(host, b, x->home);
    op_copy(host, c, m->home);
    triangular_update(graph, lower(block(a, range(0, n), range(0, n))), x, range(0, k));
    subtract_gram_matrix(graph, x, m);
    cholesky.loop(graph, &(struct problem){.in_graph.a = m});
    engine_wait(&graph->engine);
    if (!graph_succeeded(graph))
        return;
    op_copy(host, x->home, b);
    op_copy(host, view_shaped(m->home, SHAPE_LOWER), c);
}

static double cost(const struct problem *problem)
{
    double n = (double)old_order(problem), k = (double)problem->a.rows - n;
    return k * (n * (n + k) / 2 + k * k / 6);
}

static bool reserve(struct graph *graph, const struct problem *problem)
{
    int64_t n = old_order(problem), k = problem->a.rows - n;
    graph_add_workspace(graph, n, k, graph->plan.tiling, MATRIX_UPDATED);
    graph_add_workspace(graph, k, k, graph->plan.tiling, MATRIX_FACTORED);
    return k <= graph->plan.tiling.narrow_width || reserve_for_solves(graph, problem);
}

const struct algorithm cholesky_append = {
    .name = "poappend",
    .cost = cost,
    .loop = append,
    .effect = FACTORS_A,
    .tiles = &triangle_tiles,
    .reserve = reserve,
};
