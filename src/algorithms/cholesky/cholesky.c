#include "algorithms/cholesky/cholesky.h"

#include "algorithms/level3/rules.h"
#include "algorithms/level3/tasks.h"
#include "base/element.h"
#include "kernels_cpu/kernel_sets.h"

enum owner { HOSTS = 1, GPUS = 2, ALL = HOSTS | GPUS };

/* A[j.., j] -= L[j.., k] L[j, k]^H, for those tile columns j that these owners have. */
static void update(struct graph *graph, struct matrix *a, struct range k, struct range cols,
                   enum owner owners)
{
    FOR_TILE_COLUMNS (j, &a->tiling, cols) {
        struct range down = range(j.begin, a->home.rows);
        struct block c = block(a, down, j);
        if (!is_empty(k) && owners & (graph_planned_on_host(graph, c) ? HOSTS : GPUS))
            syrk(graph, block(a, down, k), c);
    }
}

/* The host takes one top-level column at a time, and the GPUs as many as they can. */
static void update_batch(struct graph *graph, struct matrix *a, struct range panels,
                         struct range cols)
{
    struct tiling runs = {.tile = fleet_update_depth(&graph->fleet, a)};
    FOR_TOP_STEPS (run, graph, &runs, panels) {
        update(graph, a, run, cols, GPUS);
        FOR_TOP_STEPS (k, graph, &a->tiling, run)
            update(graph, a, k, cols, HOSTS);
    }
}

static void factor_top_column(struct graph *graph, struct matrix *a, struct range t)
{
    FOR_TILE_STEPS (k, graph, &a->tiling, t) {
        potf2(graph, block(a, k, k));
        trsm_panel(graph, block(a, k, k), block(a, range(k.end, a->home.rows), k));
        fleet_publish(&graph->fleet, a, k);
        update(graph, a, k, range(k.end, t.end), ALL);
    }
}

/* The panels that the other GPUs are still making go singly, so that the deep update of the older
 * ones need not wait for them. */
static void catch_up(struct graph *graph, struct matrix *a, struct range owed, struct range t)
{
    int64_t recent = max64(owed.begin, owed.end - (graph->fleet.count - 1) * a->tiling.tile);
    update(graph, a, range(owed.begin, min64(recent, owed.end)), t, GPUS);
    FOR_TOP_TILES (k, &a->tiling, range(recent, owed.end))
        update(graph, a, k, t, GPUS);
}

/* Left-looking from batch to batch, and right-looking within one. There the GPUs' later columns are
 * owed their updates until those are deep. Look-ahead: the newest panel is applied apart, and the
 * next column is factored before the rest are updated. */
static void factor(struct graph *graph, const struct problem *problem)
{
    struct matrix *a = problem->in_graph.a;
    int64_t depth = fleet_update_depth(&graph->fleet, a);
    struct range previous = range(0, 0);
    FOR_BATCHES (batch, graph, a) {
        update_batch(graph, a, range(0, previous.begin), batch);
        struct range owed = range(previous.begin, previous.begin);
        FOR_TOP_STEPS (t, graph, &a->tiling, batch) {
            struct range rest = range(t.end, batch.end);
            catch_up(graph, a, owed, t);
            update(graph, a, previous, t, ALL);
            factor_top_column(graph, a, t);
            owed.end = previous.end;
            if (owed.end % depth == 0) {
                update(graph, a, owed, rest, GPUS);
                owed.begin = owed.end;
            }
            update(graph, a, previous, rest, HOSTS);
            previous = t;
        }
    }
}

static double cost(const struct problem *problem)
{
    return order_squared(problem) * ((double)problem->a.rows / 6 + (double)problem->b.cols);
}

/* A few threads find work enough in whole columns, so their tasks are tall, and the first tile is
 * not hurried. */
static void cut_rows(struct graph_plan *plan, int64_t n)
{
    int64_t tile = plan->tiling.tile, tiles = ceil_div(n, tile) / plan->threads_to_fill;
    if (plan->threads_to_fill == 1 || plan->threads_to_fill >= MANY_THREADS || tiles < 3)
        return;
    plan->even_rows = true;
    plan->task_rows = tiles * tile;
}

/* Updates in integers need the rows' scales, and wish for the sums of a product that fills the
 * card. */
static bool reserve(struct graph *graph, const struct problem *problem)
{
    enum { MOST_SUMS = 1 << 25 };
    struct graph_plan *plan = &graph->plan;
    int64_t n = problem->a.cols, cols = max64(n, problem->b.cols), tile = plan->tiling.tile;
    reserve_for_solves(graph, problem);
    cut_rows(plan, n);
    if (!(plan->methods & FAST_INTEGERS))
        return true;
    if (n > tile)
        graph->fleet.scales = graph_add_workspace(graph, n, 1, plan->tiling, MATRIX_READ);
    int64_t sums = round_up(cols, RESIDUE_UNIT) * round_up(plan->solver_cols, RESIDUE_UNIT);
    plan->gpu_scratch = max64(plan->gpu_scratch, least_gram_bytes(min64(tile, cols)));
    plan->gpu_wishes[STREAM_UPDATE] = plan->gpu_wishes[STREAM_PANEL] =
        min64(sums, MOST_SUMS) * MODULI * (int64_t)sizeof(int32_t);
    return true;
}

/* The triangles' rule, but as measured on two AVX2 cores. There, three tiles leave a core idle for
 * longer than four do, and wide ones give the slower solves too large a share. */
static struct tiling host_alone(const struct problem *problem, const struct graph_plan *plan)
{
    struct tiling tiling = triangle_tiles.host_alone(problem, plan);
    if (plan->kernel_set != KERNEL_SET_AVX2 || plan->precision != PRECISION_D ||
        plan->threads_to_fill != 2 || !view_is_empty(problem->b))
        return tiling;
    int64_t n = problem->a.cols,
            most = TILE_UNIT * max64(2, llround(4.4 * sqrt((double)n) / TILE_UNIT));
    tiling.tile = tiling.host_width =
        n <= 3 * tiling.tile ? 3 * TILE_UNIT / 2 : min64(tiling.tile, most);
    return tiling;
}

static int64_t with_gpus(const struct problem *problem, struct hardware hardware)
{
    return suits_solver_tiles(problem, hardware) ? SOLVER_TILE
                                                 : triangle_tiles.with_gpus(problem, hardware);
}

const struct algorithm cholesky = {
    .name = "potrf",
    .cost = cost,
    .loop = factor,
    .effect = FACTORS_A,
    .tiles = &(const struct tile_rules){FACTOR_CHOLESKY, host_alone, with_gpus},
    .reserve = reserve,
    .methods = FAST_INTEGERS,
};

void cholesky_set_scales(struct graph *graph, struct view diagonal)
{
    for (int64_t i = 0; graph->fleet.scales && i < diagonal.cols; i++) {
        double element = creal(element_get(diagonal, 0, i));
        if (element > 0 && isfinite(element))
            element_set(graph->fleet.scales->home, i, 0,
                        ldexp(1, ilogb(SCALED_ROW / sqrt(element))));
        else
            graph->fleet.scales = NULL;
    }
}
