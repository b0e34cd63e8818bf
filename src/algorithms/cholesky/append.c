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

/* From A's new rows to X and M, or back. */
static void move_new_rows(const struct executor *host, struct view a, struct view x, struct view m,
                          bool back)
{
    struct view b = view_adjoint(view_block(a, x.rows, 0, x.cols, x.rows));
    struct view c = view_diagonal_block(a, x.rows, x.cols);
    op_copy(host, back ? x : b, back ? b : x);
    op_copy(host, back ? view_shaped(m, SHAPE_LOWER) : c, back ? c : m);
}

enum { SOLUTION, CORNER }; /* the workspaces, for X and M */

static void append(struct graph *graph, const struct problem *problem)
{
    struct matrix *a = problem->in_graph.a, *x = graph_workspace(graph, SOLUTION),
                  *m = graph_workspace(graph, CORNER);
    int64_t n = x->home.rows, k = x->home.cols;
    move_new_rows(&graph->engine.host, a->home, x->home, m->home, false);
    triangular_update(graph, lower(block(a, range(0, n), range(0, n))), x, range(0, k));
    subtract_gram_matrix(graph, x, m);
    cholesky.loop(graph, &(struct problem){.in_graph.a = m});
    engine_wait(&graph->engine);
    if (graph_succeeded(graph))
        move_new_rows(&graph->engine.host, a->home, x->home, m->home, true);
}

int64_t cholesky_append_here(struct executor host, struct view a, int64_t n)
{
    int64_t k = a.rows - n;
    struct view x = scratch_view(&host, a.precision, n, k);
    struct view m = view_shaped(scratch_view(&host, a.precision, k, k), SHAPE_LOWER);
    move_new_rows(&host, a, x, m, false);
    if (n > 0)
        host.ops->trsm(&host, view_adjoint(view_diagonal_block(a, 0, n)), view_adjoint(x));
    op_herk(&host, -1, view_adjoint(x), 1, m);
    int64_t pivot = host.ops->potrf(&host, m);
    if (!pivot)
        move_new_rows(&host, a, x, m, true);
    return pivot;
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
