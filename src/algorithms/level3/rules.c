#include "algorithms/level3/rules.h"

#include "algorithms/level3/kernels.h"

enum { WIDEST_HOST_TILE = 8 * TILE_UNIT };

/* On many cores the critical path, which grows with the tile, sets the pace. */
static struct tiling host_alone(const struct problem *problem, const struct graph_plan *plan)
{
    int64_t tile = WIDEST_HOST_TILE;
    if (plan->window) {
        double columns = fmax(5.5 * sqrt(plan->threads_to_fill), 1.6 * plan->threads_to_fill);
        tile = TILE_UNIT * clamp(llround((double)problem->a.cols / TILE_UNIT / columns), 2, 8);
    }
    return (struct tiling){tile, tile, WIDEST_HOST_TILE};
}

/* A panel's work grows with the tile, and counts for most where its doubles are slow and the
 * updates are not. */
static int64_t with_gpus(const struct problem *problem, struct hardware hardware)
{
    int64_t share = problem->a.cols / hardware.gpus;
    if (hardware.weak_doubles && hardware.integers)
        return tile_for_columns(512, clamp(share / 16, 32, 128), share, 64);
    return tile_for_columns(share < 32768 ? 1024 : 2048, 32, share, 8);
}

const struct tile_rules triangle_tiles = {FACTOR_CHOLESKY, host_alone, with_gpus};

bool reserve_for_solves(struct graph *graph, const struct problem *problem)
{
    struct graph_plan *plan = &graph->plan;
    int64_t top = min64(plan->tiling.tile, problem->a.cols);
    bool only_factors = problem->algorithm->effect == FACTORS_A && view_is_empty(problem->b);
    plan->gpu_scratch += scratch_view_bytes(plan->precision, top, top);
    plan->solver_cols = widest_tile(&plan->tiling, problem->a.cols);
    if (plan->solver_cols < max64(problem->a.cols, problem->b.cols))
        reserve_packs(plan, problem->a, top, !only_factors);
    return true;
}

bool reserve_for_level3(struct graph *graph, const struct problem *problem)
{
    struct graph_plan *plan = &graph->plan;
    plan->host_scratch = plan->gpu_scratch =
        level3_scratch_bytes(plan->precision, min64(plan->tiling.tile, problem->a.cols));
    return reserve_for_solves(graph, problem);
}
