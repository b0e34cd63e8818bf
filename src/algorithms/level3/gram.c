#include "algorithms/level3/gram.h"

#include "algorithms/level3/kernels.h"
#include "algorithms/level3/rules.h"
#include "algorithms/level3/tasks.h"

/* Columns j of one part's square, from the diagonal down. Its rows need not start at a tile's edge,
 * where gsmm would cut them. */
static struct block sum_part(struct graph *graph, const struct problem *problem, int64_t part,
                             struct range j)
{
    struct matrix *a = problem->in_graph.a, *x = problem->in_graph.x, *g = problem->in_graph.b;
    int64_t m = a->home.rows, n = a->home.cols, parts = gram_parts(a->home), top = part * n;
    struct range rows = range(m * part / parts, m * (part + 1) / parts);
    if (problem->upper && parts == 1)
        rows.end = min64(m, j.end);
    FOR_TOP_TILES (i, &a->tiling, range(j.begin, n)) {
        struct block c = block(g, range(top + i.begin, top + i.end), j);
        submit(graph, &clear_kernel, c);
        graph_submit(graph, &(struct request){&gsmm_kernel,
                                              {i.begin == j.begin ? lower(c) : c,
                                               adjoint(block(a, rows, i)), block(x, rows, j)},
                                              .alpha = 1});
    }
    return block(g, range(top + j.begin, top + n), j);
}

static void multiply(struct graph *graph, const struct problem *problem)
{
    struct matrix *g = problem->in_graph.b;
    FOR_BATCHES (batch, graph, g) {
        FOR_TILE_STEPS (j, graph, &g->tiling, batch) {
            struct block total = sum_part(graph, problem, 0, j);
            for (int64_t part = 1; part < gram_parts(problem->a); part++)
                submit(graph, &add_kernel, total, sum_part(graph, problem, part, j));
        }
    }
}

static double cost(const struct problem *problem)
{
    return (double)problem->a.rows * (double)problem->a.cols * (double)problem->a.cols /
           (problem->upper ? 6 : 2);
}

/* With parts for the threads, the widest tiles read A the fewest times. */
static struct tiling host_alone(const struct problem *problem, const struct graph_plan *plan)
{
    struct tiling tiling = triangle_tiles.host_alone(problem, plan);
    if (gram_parts(problem->a) >= 2 * (int64_t)plan->threads_to_fill)
        tiling.tile = tiling.host_width = tiling.narrow_width;
    return tiling;
}

static int64_t with_gpus(const struct problem *problem, struct hardware hardware)
{
    return triangle_tiles.with_gpus(problem, hardware);
}

static bool reserve(struct graph *graph, const struct problem *problem)
{
    int64_t top = min64(graph->plan.tiling.tile, problem->a.cols);
    graph->plan.gpu_scratch = scratch_view_bytes(graph->plan.precision, top, top);
    return true;
}

static const struct tile_rules gram_tiles = {FACTOR_CHOLESKY, host_alone, with_gpus};

const struct algorithm gram_product = {
    .name = "herk",
    .cost = cost,
    .loop = multiply,
    .effect = READS_A,
    .tiles = &gram_tiles,
    .reserve = reserve,
};
