#include "algorithms/level3/triangular.h"

#include "algorithms/level3/kernels.h"
#include "algorithms/level3/rules.h"
#include "algorithms/level3/tasks.h"

/* Packing pays once a panel meets several tile columns. */
static struct block panel_for(struct matrix *a, struct range rows, struct range k,
                              const struct matrix *b)
{
    struct block panel = block(a, rows, k);
    panel.shared = tile_column(&b->tiling, 0, b->home.cols).end < b->home.cols;
    return panel;
}

/* C[k] -= P^H X[rows of P]. On the host the sum is cut up, and starts far from k, where X is known
 * first. The sums for several k then run side by side. */
static void subtract_sum(struct graph *graph, struct block panel, struct matrix *x, struct block c)
{
    bool on_host = graph_planned_on_host(graph, c), from_end = panel.rows.begin >= c.rows.end;
    struct range rows = panel.rows;
    struct range order = from_end ? range(0, length(rows)) : rows;
    FOR_TASK_ROWS (r, graph, on_host, order) {
        panel.rows = r;
        if (from_end)
            panel.rows = range(rows.end - r.end, rows.end - r.begin);
        gsmm(graph, -1, adjoint(panel), block(x, panel.rows, c.cols), c);
    }
}

static void solve_step(struct graph *graph, struct block t, struct range k, struct matrix *b,
                       struct range cols)
{
    struct range rest = t.shape == SHAPE_LOWER ? range(k.end, t.rows.end) : range(0, k.begin);
    struct block panel = panel_for(t.matrix, rest, k, b);
    t.rows = t.cols = k;
    FOR_TILE_COLUMNS (j, &b->tiling, cols) {
        if (t.adjoint)
            subtract_sum(graph, panel, b, block(b, k, j));
        trsm(graph, LEFT, t, block(b, k, j));
        if (!t.adjoint)
            gsmm(graph, -1, panel, block(b, k, j), block(b, rest, j));
    }
}

void triangular_update(struct graph *graph, struct block t, struct matrix *b, struct range cols)
{
    const struct tiling *tiling = &t.matrix->tiling;
    int64_t steps = ceil_div(t.cols.end, tiling->tile);
    bool forward = (t.shape == SHAPE_LOWER) != t.adjoint;
    for (int64_t step = 0; step < steps && !graph_has_stopped(graph); step++) {
        int64_t first = (forward ? step : steps - 1 - step) * tiling->tile;
        solve_step(graph, t, top_tile(tiling, first, t.cols.end), b, cols);
    }
}

static void solve(struct graph *graph, const struct problem *problem)
{
    struct block t = triangle(problem->in_graph.a, problem->upper ? SHAPE_UPPER : SHAPE_LOWER);
    t.unit = problem->unit;
    t.adjoint = problem->adjoint;
    FOR_BATCHES (batch, graph, problem->in_graph.b)
        triangular_update(graph, t, problem->in_graph.b, batch);
}

static void solve_twice(struct graph *graph, const struct problem *problem)
{
    struct matrix *a = problem->in_graph.a, *b = problem->in_graph.b;
    struct block l = problem->upper ? adjoint(triangle(a, SHAPE_UPPER)) : triangle(a, SHAPE_LOWER);
    FOR_BATCHES (batch, graph, b) {
        triangular_update(graph, l, b, batch);
        triangular_update(graph, adjoint(l), b, batch);
    }
}

static void subtract_product(struct graph *graph, const struct problem *problem)
{
    struct matrix *a = problem->in_graph.a, *x = problem->in_graph.x, *r = problem->in_graph.b;
    int64_t n = a->home.cols;
    FOR_BATCHES (batch, graph, r) {
        FOR_TOP_STEPS (k, graph, &a->tiling, range(0, n)) {
            struct range below = range(k.end, n);
            struct block panel = panel_for(a, below, k, r);
            FOR_TILE_COLUMNS (j, &r->tiling, batch) {
                gsmm(graph, -1, panel, block(x, k, j), block(r, below, j));
                hemm(graph, -1, block(a, k, k), block(x, k, j), block(r, k, j));
                subtract_sum(graph, panel, x, block(r, k, j));
            }
        }
    }
}

static void copy(struct graph *graph, const struct problem *problem)
{
    struct matrix *from = problem->in_graph.a, *to = problem->in_graph.b;
    FOR_TOP_TILES (j, &from->tiling, range(0, from->home.cols)) {
        struct range down = range(j.begin, from->home.rows);
        submit(graph, &assign_kernel, block(to, down, j), block(from, down, j));
    }
}

static double cost_of_square(const struct problem *problem)
{
    return order_squared(problem) * (double)problem->b.cols;
}

static double cost_of_triangle(const struct problem *problem)
{
    return cost_of_square(problem) / 2;
}

const struct algorithm triangular_solve = {
    .name = "trtrs",
    .cost = cost_of_triangle,
    .loop = solve,
    .effect = READS_A,
    .tiles = &triangle_tiles,
    .reserve = reserve_for_solves,
};

const struct algorithm cholesky_solve = {
    .name = "potrs",
    .cost = cost_of_square,
    .loop = solve_twice,
    .effect = READS_A,
    .tiles = &triangle_tiles,
    .reserve = reserve_for_solves,
};

const struct algorithm hermitian_residual = {
    .name = "hemm",
    .cost = cost_of_square,
    .loop = subtract_product,
    .effect = READS_A,
    .tiles = &triangle_tiles,
    .reserve = reserve_for_level3,
};

const struct algorithm triangle_copy = {
    .name = "lacpy",
    .cost = order_squared,
    .loop = copy,
    .effect = READS_A,
    .tiles = &triangle_tiles,
    .reserve = reserve_for_solves,
};
