#include "algorithms/lu/lu.h"

#include "algorithms/level3/kernels.h"
#include "algorithms/level3/rules.h"
#include "algorithms/level3/tasks.h"
#include "algorithms/lu/kernels.h"

/* The host gives one task a panel of up to this size, or of GETF2_COLS columns. */
enum { PANEL_BYTES = 1 << 19 };

/* ---- One typed call for each task. The panel is given by its columns, k. ---- */

static struct block pivots_of(const struct lu *lu, struct range k)
{
    return block(lu->records, range(0, 1), k);
}

static struct range from_row(const struct lu *lu, int64_t row)
{
    return range(row, lu->a->home.rows);
}

static void getrf(struct graph *graph, const struct lu *lu, struct range k)
{
    struct block room = {0};
    if (lu->room && !is_wide(&lu->a->tiling, k.begin))
        room = block(lu->room, range(0, lu->room->home.rows), range(0, 1));
    submit(graph, &getrf_kernel, block(lu->a, from_row(lu, k.begin), k), pivots_of(lu, k), room);
}

static void laswp(struct graph *graph, const struct lu *lu, struct range k, struct range j)
{
    submit(graph, &laswp_kernel, block(lu->a, from_row(lu, k.begin), j), pivots_of(lu, k));
}

/* U[k, j] = L[k, k]^-1 (P_k^T A[k.., j])[k] */
static void gessm(struct graph *graph, const struct lu *lu, struct range k, struct range j)
{
    struct block top = block(lu->a, k, j), rest = block(lu->a, from_row(lu, k.end), j);
    graph_submit(graph,
                 &(struct request){&gessm_kernel,
                                   {adjoint(top), rest, block(lu->a, k, k), pivots_of(lu, k)},
                                   .spanning = spans_columns(top) ? 1 << 0 | 1 << 1 : 0});
}

/* A[k+1.., j] -= L[k+1.., k] U[k, j]. Packing pays once a panel meets several tile columns. */
static void schur(struct graph *graph, const struct lu *lu, struct range k, struct range j)
{
    struct matrix *a = lu->a;
    struct block l = block(a, from_row(lu, k.end), k);
    l.shared = tile_around(&a->tiling, k.end).end < a->home.cols && length(k) == a->tiling.tile;
    gsmm(graph, -1, l, block(a, k, j), block(a, l.rows, j));
}

/* ---- The loop ---- */

/* Applies panel k to these columns. The host alone makes each GESSM a step early, while the column
 * is still in cache. A GPU would wait there for the `next` panel, with its other updates behind. */
static void update(struct graph *graph, const struct lu *lu, struct range k, struct range cols,
                   struct range next)
{
    bool early = graph->fleet.count == 0, merged = fleet_has_side_by_side(&graph->fleet, lu->a);
    for (struct range j = cols; j.begin < cols.end; j.begin = j.end) {
        j = merged ? cols : tile_column(&lu->a->tiling, j.begin, cols.end);
        if (!early)
            gessm(graph, lu, k, j);
        schur(graph, lu, k, j);
        if (early)
            gessm(graph, lu, next, j);
    }
}

/* The host's columns come apart from a GPU's, and are halved until they fit in a core's cache, so
 * that threads share the products. */
static int64_t end_of_first_part(const struct lu *lu, struct range k)
{
    const struct tiling *tiling = &lu->a->tiling;
    if (is_wide(tiling, k.end - 1))
        return is_wide(tiling, k.begin) ? k.end : tile_around(tiling, k.end - 1).begin;
    struct view panel = home_view(block(lu->a, from_row(lu, k.begin), k));
    bool fits = length(k) <= GETF2_COLS || view_bytes(panel) <= PANEL_BYTES;
    return fits ? k.end : k.begin + first_half_of_panel(length(k));
}

static void factor_panel(struct graph *graph, const struct lu *lu, struct range k)
{
    struct range left = range(k.begin, end_of_first_part(lu, k)), right = range(left.end, k.end);
    if (is_empty(right)) {
        getrf(graph, lu, k);
        return;
    }
    factor_panel(graph, lu, left);
    gessm(graph, lu, left, right);
    schur(graph, lu, left, right);
    factor_panel(graph, lu, right);
    laswp(graph, lu, right, left);
}

/* Left-looking from batch to batch, and right-looking within one. Look-ahead: the next column is
 * updated and factored before the rest are updated. A wide matrix's last panel may end within a
 * top-level column, which it then finishes. */
static void factor(struct graph *graph, const struct problem *problem)
{
    const struct lu *lu = problem->details;
    struct matrix *a = lu->a;
    int64_t steps = lu->pivots.cols;
    struct range none = range(0, 0), previous = none;
    FOR_BATCHES (batch, graph, a) {
        FOR_TOP_STEPS (k, graph, &a->tiling, range(0, previous.begin))
            update(graph, lu, k, batch, none);
        FOR_TOP_STEPS (k, graph, &a->tiling, range(batch.begin, min64(batch.end, steps))) {
            struct range t = top_tile(&a->tiling, k.begin, batch.end);
            update(graph, lu, previous, t, none);
            factor_panel(graph, lu, k);
            FOR_TILE_COLUMNS (j, &a->tiling, range(k.end, t.end))
                gessm(graph, lu, k, j);
            fleet_publish(&graph->fleet, a, t);
            update(graph, lu, previous, range(t.end, batch.end), k);
            previous = k;
        }
        int64_t beyond = round_up(steps, a->tiling.tile);
        update(graph, lu, previous, range(max64(batch.begin, beyond), batch.end), none);
    }
}

/* ---- The record ---- */

/* Where the threads are known to be few, a column that stays on one core gains more than sharing it
 * would. */
enum { LEAST_TASK_ROWS = 4096 };

static double cost(const struct problem *problem)
{
    double k = (double)min64(problem->a.rows, problem->a.cols);
    double longer = (double)max64(problem->a.rows, problem->a.cols);
    return k * k * (longer / 2 - k / 6 + (double)problem->b.cols);
}

/* An L that is stored by rows is the right factor of the stored product, and is read faster as it
 * lies than packed. So the packs give way to room for a panel, if they would have had enough. */
static struct matrix *add_room(struct graph *graph, struct view a)
{
    struct graph_plan *plan = &graph->plan;
    int64_t bytes = element_bytes(a.precision), height = padded_ld(a.precision, a.rows);
    int64_t width = min64(min64(a.rows, a.cols), plan->tiling.host_width);
    int64_t size = min64(height * width, max64(height * GETF2_COLS, PANEL_BYTES / bytes * 2));
    plan->packs = (struct pack_plan){0};
    if (size == 0 || (double)(size * bytes) > room_for_packs(plan, a))
        return NULL;
    return graph_add_workspace(graph, size, 1, (struct tiling){1, 1, 1}, MATRIX_ON_HOST);
}

/* A GPU wishes for room to keep a panel while cuSOLVER tries it. */
static bool reserve(struct graph *graph, const struct problem *problem)
{
    struct lu *lu = problem->details;
    struct graph_plan *plan = &graph->plan;
    lu->a = problem->in_graph.a;
    lu->records = graph_add_matrix(graph, lu->pivots, plan->tiling, MATRIX_RECORDS);
    lu->a->companion = lu->records;
    lu->records->companion = lu->a;
    lu->records->blank_from = 0;
    reserve_for_solves(graph, problem);
    if (plan->packs.count[PACK_ADJOINT]) /* which only a transposed solve would read */
        reserve_packs(plan, problem->a, plan->packs.cols, false);
    plan->even_rows = true; /* since a panel needs them all */
    if (plan->threads_to_fill > 1 && plan->threads_to_fill < MANY_THREADS)
        plan->task_rows = max64(plan->task_rows, round_up(LEAST_TASK_ROWS, plan->tiling.tile));
    lu->room = problem->a.adjoint ? add_room(graph, problem->a) : NULL;
    plan->solver_cols = min64(plan->solver_cols, lu->pivots.cols);
    if (plan->methods & FAST_PANELS) {
        plan->solver_rows = problem->a.rows;
        plan->solver_pivots = true;
        plan->gpu_wishes[STREAM_SOLVER] =
            scratch_view_bytes(plan->precision, plan->solver_rows, plan->solver_cols);
    }
    return true;
}

/* A panel and its solve take a share of the work that grows with the tile, at about half the
 * updates' rate. On many cores the panels are the critical path, but a large matrix in the
 * narrowest tiles has more tasks than the master can submit. */
static struct tiling host_alone(const struct problem *problem, const struct graph_plan *plan)
{
    double n = (double)min64(problem->a.rows, problem->a.cols);
    double width = fmin(3 * sqrt(n), fmax(n / (2 * plan->threads_to_fill), n < 2000 ? 0 : 96));
    int64_t tile = TILE_UNIT * (plan->window ? clamp(llround(width / TILE_UNIT), 1, 8) : 8);
    return (struct tiling){tile, tile, tile};
}

static int64_t with_gpus(const struct problem *problem, struct hardware hardware)
{
    if (suits_solver_tiles(problem, hardware))
        return SOLVER_TILE;
    return tile_for_columns(hardware.weak_doubles ? 512 : 1024, 32, problem->a.cols / hardware.gpus,
                            8);
}

const struct algorithm lu_factor = {
    .name = "getrf",
    .cost = cost,
    .loop = factor,
    .effect = FACTORS_A,
    .tiles = &(const struct tile_rules){FACTOR_LU, host_alone, with_gpus},
    .reserve = reserve,
    .methods = FAST_PASSES | FAST_PANELS,
    .needs = FAST_PASSES,
};
