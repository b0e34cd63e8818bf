#include "plan/plan.h"

#include <math.h>

#include "algorithms/level3/kernels.h"
#include "algorithms/qr/chunk_kernels.h"
#include "algorithms/qr/householder.h"
#include "algorithms/qr/kernels.h"
#include "kernels_cpu/kernel_sets.h"

/* For work that one core does sooner, waking other threads costs more than they save. */
#define SMALL_SECONDS 133e-6

/* A smaller share for the host would not repay the round trips on the critical path. */
#define LEAST_HOST_SHARE 0.05

/* Every kernel set's sliver height divides this, in every precision. */
enum { TILE_UNIT = 48 };

enum { TALL_ROWS = 8192, CHUNK_BYTES = 1 << 20, ROW_RUN_BYTES = 1536 };

enum { MERGED_COLS = 32768, MOST_SUMS = 1 << 23 };

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return max64(least, min64(value, most));
}

static int64_t chosen(const struct options *options, ashlar_option option, int64_t automatic)
{
    return options->value[option] == ASHLAR_AUTO ? automatic : options->value[option];
}

bool is_small(const struct options *options, const struct problem *problem)
{
    return 2 * real_cost(problem) < SMALL_SECONDS * kernel_sets[options_kernels(options)].core_rate;
}

double rough_host_rate(const struct options *options, enum precision precision, int threads)
{
    return kernel_sets[options_kernels(options)].core_rate * threads *
           (is_single(precision) ? 2 : 1);
}

double rough_gpu_rate(int device, const struct problem *problem)
{
    const struct device_info *info = &plugin_get()->devices[device];
    return fmax(1, problem->integers                 ? info->integer_rate
                   : is_single(problem->a.precision) ? info->single_rate
                                                     : info->double_rate);
}

bool plan_is_tiny(const struct options *options, struct view a)
{
    int64_t packed = (a.rows + TILE_UNIT - 1) / TILE_UNIT * TILE_UNIT * a.cols;
    return packed > 0 && packed <= TINY_SCRATCH_BYTES / element_bytes(a.precision) &&
           options->value[ASHLAR_OPTION_TILE] == ASHLAR_AUTO &&
           options->value[ASHLAR_OPTION_GPUS] <= 0 &&
           options_kernels(options) != ASHLAR_KERNELS_BLAS;
}

/* A QR panel costs more for each flop than an update does, so it is narrower than Cholesky's. When
 * reflectors are only applied, a wide T costs more than it saves on few columns. An update is one
 * task for each tile column, so a factorization needs a few columns for each thread. */
static int64_t qr_panel_width(const struct problem *problem, int threads)
{
    int64_t cols = problem->a.cols;
    if (problem->steps & STEP_REBUILD)
        cols = max64(problem->steps & STEP_FORM_Q ? cols : 4 * problem->b.cols, 1);
    /* A chunked panel passes over its rows twice, which is most of the work on few columns. */
    if (problem->steps == STEP_QR && problem->tree == ASHLAR_TREE_COLUMN && cols <= 160 &&
        problem->a.rows >= TALL_ROWS && !problem->a.adjoint)
        return 32;
    int64_t width = cols < 1500 ? 48 : cols < 6000 ? 96 : cols < 12000 ? 144 : 192;
    if (problem->steps & STEP_QR)
        width = min64(width, TILE_UNIT * max64(1, cols / 3 / threads / TILE_UNIT));
    if (cols < 400 && problem->a.rows < TALL_ROWS)
        width = 24;
    if (cols >= 768 && problem->a.adjoint && problem->a.rows >= TALL_ROWS)
        width = max64(width, 96);
    return is_single(problem->a.precision) ? round_up(width, TILE_UNIT) : width;
}

static struct tiling host_tiling(const struct options *options, const struct problem *problem,
                                 const struct graph_plan *plan)
{
    int64_t n = problem->a.cols, narrow = INT64_MAX, tile;
    if (uses_qr(problem)) {
        /* With the tile set, the bits must not depend on the thread count. */
        narrow = qr_panel_width(
            problem, options->value[ASHLAR_OPTION_TILE] == ASHLAR_AUTO ? plan->threads : 1);
        tile = narrow * max64(1, 384 / narrow);
    } else if (plan->sequential) {
        tile = 8 * (int64_t)TILE_UNIT;
    } else {
        /* On many cores the critical path, which grows with the tile, sets the pace. */
        double columns = fmax(5.5 * sqrt(plan->threads), 1.6 * plan->threads);
        tile = TILE_UNIT * clamp(llround((double)n / TILE_UNIT / columns), 2, 8);
    }
    tile = chosen(options, ASHLAR_OPTION_TILE, tile);
    narrow = chosen(options, ASHLAR_OPTION_NARROW_WIDTH, min64(narrow, 384));
    return (struct tiling){tile, tile, min64(narrow, tile)};
}

double worthwhile_share(double share)
{
    return share < LEAST_HOST_SHARE ? 0 : share;
}

/* B_h = B host / (host + GPUs), by rough rates. */
static double rough_host_share(const struct options *options, const struct problem *problem,
                               const struct graph_plan *plan)
{
    double host = rough_host_rate(options, plan->precision, plan->threads), total = host;
    for (uint64_t left = plan->gpus; left; left &= left - 1)
        total += rough_gpu_rate(__builtin_ctzll(left), problem);
    return worthwhile_share(host / total);
}

int64_t host_width_for(double share, int64_t tile)
{
    return min64(llround(share * (double)tile / 8) * 8, tile - 1);
}

/* The widest tile that leaves each GPU enough columns. A panel's work grows with the tile, and
 * counts for most where its doubles are slow and the updates are not. */
int64_t hybrid_tile(const struct options *options, const struct problem *problem, uint64_t gpus)
{
    int64_t each = problem->a.cols / __builtin_popcountll(gpus);
    int64_t tile = uses_qr(problem) || each < 32768 ? 1024 : 2048, columns = 8, least = 32;
    if (problem->weak_doubles && (uses_qr(problem) || problem->integers)) {
        tile = 512;
        columns = problem->integers ? 64 : 16;
        least = clamp(each / 16, 32, 128);
    }
    if (is_tall_qr(problem))
        least = clamp(min64(2 * each - 1, problem->a.rows / 64), 32, 256);
    while (tile > least && tile * columns > each)
        tile /= 2;
    return chosen(options, ASHLAR_OPTION_TILE,
                  max64(tile, 2 * options->value[ASHLAR_OPTION_HOST_WIDTH]));
}

static struct tiling hybrid_tiling(const struct options *options, const struct problem *problem,
                                   const struct graph_plan *plan)
{
    int64_t tile = hybrid_tile(options, problem, plan->gpus);
    int64_t host_width = options->value[ASHLAR_OPTION_HOST_WIDTH];
    if (host_width == ASHLAR_AUTO)
        host_width = host_width_for(rough_host_share(options, problem, plan), tile);

    /* Equal tiles, and few: in QR each is a thin update on the GPUs. */
    int64_t count = max64(1, ceil_div(host_width, 192));
    int64_t narrow =
        chosen(options, ASHLAR_OPTION_NARROW_WIDTH, round_up(ceil_div(host_width, count), 24));
    return (struct tiling){tile, host_width, clamp(narrow, 1, max64(host_width, 1))};
}

void plan_tiles(const struct options *options, const struct problem *problem, uint64_t gpus,
                const struct machine_rates *modelled, struct graph_plan *plan)
{
    ashlar_kernels kernels = options_kernels(options);
    *plan = (struct graph_plan){
        .precision = problem->a.precision,
        .kernels = kernel_sets[kernels].primitives[problem->a.precision],
        .inner_block = chosen(options, ASHLAR_OPTION_INNER_BLOCK, 8),
        .sequential = !gpus && options->value[ASHLAR_OPTION_TILE] == ASHLAR_AUTO &&
                      is_small(options, problem),
        .modelled = modelled,
        .threads = 1,
        .gpus = gpus,
        .gpu_memory = chosen(options, ASHLAR_OPTION_GPU_MEMORY, INT64_MAX),
    };
    if (!plan->sequential)
        plan->threads = computing_threads(options_threads(options), gpus);
    plan->tiling = (gpus ? hybrid_tiling : host_tiling)(options, problem, plan);

    /* From the sizes alone: the bits must not depend on the thread count. */
    int64_t tile = plan->tiling.tile;
    plan->task_rows = tile * clamp(problem->a.rows / tile / 4, 1, max64(1, 1536 / tile));
}

bool plan_eliminations(const struct problem *problem, const struct graph_plan *plan,
                       struct elimination_list *list)
{
    int64_t rows = problem->a.rows, tile = plan->tiling.tile;
    ashlar_tree tree = problem->tree;
    if (tree == ASHLAR_TREE_AUTO)
        tree =
            !plan->gpus && rows >= 64 * problem->a.cols ? ASHLAR_TREE_BINARY : ASHLAR_TREE_COLUMN;
    /* At most 16 tiles high, and with at least 4 domains where the rows allow. */
    int64_t domain_rows = tile * clamp(rows / tile / 4, 1, 16);
    return elimination_list_make(list, tree, plan->tiling, domain_rows, rows, problem->reflectors);
}

/* A chunk fits in an L2 cache, unless that would make the stack of its triangles too tall. A matrix
 * that is stored by rows needs wide updates, to read memory in long runs. */
struct chunk_plan plan_chunks(const struct problem *problem, const struct elimination_list *list)
{
    int64_t width = host_panel_width(list), cols = max64(problem->a.cols, problem->b.cols);
    struct view updated =
        problem->steps & STEP_QR || view_is_empty(problem->b) ? problem->a : problem->b;
    struct chunk_plan plan = {
        .update_cols = updated.adjoint ? min64(updated.cols / 4,
                                               ROW_RUN_BYTES / element_bytes(updated.precision))
                                       : 0};
    if (width == 0 || list->rows < TALL_ROWS || list->tree == ASHLAR_TREE_FLAT)
        return plan;
    plan.narrow = list->rows >= 12 * cols;
    if (plan.narrow)
        plan.update_cols = cols;
    if (list->tree == ASHLAR_TREE_COLUMN) {
        int64_t rows = CHUNK_BYTES / element_bytes(problem->a.precision) / width;
        plan.rows = round_up(max64(min64(rows, TALL_ROWS / 2), 32 * width), TILE_UNIT);
        plan.least_rows = max64(TALL_ROWS - width, plan.rows);
    }
    return plan;
}

/* Packed panels take at most 8% of the matrix plus 32 MiB, or 25% with the GPUs' wider panels. With
 * fewer buffers, each step waits for the end of the one before. */
static void plan_packs(const struct problem *problem, int64_t depth, struct graph_plan *plan)
{
    bool both = problem->steps != STEP_CHOLESKY;
    struct view panel = view_of(plan->precision, NULL, problem->a.rows, depth, 0);
    double room = (plan->gpus ? 0.25 : 0.08) * bytes_of(problem->a) + (32 << 20);
    int count =
        (int)fmin(plan->sequential ? 1 : PACKS_PER_FORM, room / (bytes_of(panel) * (1 + both)));
    if (plan->kernels->sliver)
        plan->packs = (struct pack_plan){panel.rows, depth, {count, both ? count : 0}};
}

static int64_t qr_scratch(const struct problem *problem, const struct qr *qr,
                          const struct graph_plan *plan, bool on_host)
{
    const struct elimination_list *list = qr->list;
    int64_t width = widest_tile(&list->tiling, list->cols);
    int64_t cols = max64(widest_tile(&list->tiling, problem->a.cols),
                         widest_tile(&plan->tiling, problem->b.cols));
    int64_t gathered = on_host && problem->a.adjoint ? list->tallest_domain : 0;
    int64_t bytes = 0;
    if (on_host && qr->chunks.update_cols)
        cols = max64(cols, min64(plan->tiling.host_width, max64(problem->a.cols, problem->b.cols)));
    if (list->tallest_square)
        bytes = stacked_scratch_bytes(plan->precision, width, list->tallest_square);
    if (on_host && qr->chunks.rows) {
        bytes = tall_panel_scratch_bytes(plan->precision, width);
        if (!plan->gpus) /* whose panels, which are not cut, the host takes over if they fail */
            gathered = min64(gathered, 2 * qr->chunks.least_rows + width);
    }
    bytes += householder_scratch_bytes(plan->precision, width, cols, gathered, plan->inner_block);
    return problem->steps & STEP_FORM_Q ? max64(bytes, level3_scratch_bytes(plan->precision, width))
                                        : bytes;
}

/* Room for a whole QR panel, for the projections of all the columns that a panel meets, and for the
 * sums of an integer product that fills the card. */
static void plan_wishes(const struct problem *problem, int64_t width, struct graph_plan *plan)
{
    enum precision precision = plan->precision;
    int64_t *wishes = plan->gpu_wishes, cols = max64(problem->a.cols, problem->b.cols);
    if (plan->methods & FAST_PANELS)
        wishes[STREAM_SOLVER] = scratch_view_bytes(precision, plan->solver_rows, width) +
                                2 * scratch_view_bytes(PRECISION_D, width, 1);
    if (uses_qr(problem) && plan->tiling.host_width == 0 && __builtin_popcountll(plan->gpus) == 1)
        wishes[STREAM_UPDATE] = 2 * scratch_view_bytes(precision, width, min64(cols, MERGED_COLS));
    if (problem->integers) {
        int64_t sums = round_up(cols, RESIDUE_UNIT) * round_up(width, RESIDUE_UNIT);
        plan->gpu_scratch =
            max64(plan->gpu_scratch, least_gram_bytes(min64(plan->tiling.tile, cols)));
        wishes[STREAM_UPDATE] = wishes[STREAM_PANEL] =
            min64(sums, MOST_SUMS) * MODULI * (int64_t)sizeof(int32_t);
    }
}

void plan_buffers(const struct problem *problem, const struct qr *qr, struct graph_plan *plan)
{
    const struct elimination_list *list = qr->list;
    int64_t top = min64(plan->tiling.tile, problem->a.cols);
    int64_t width =
        list ? widest_tile(&list->tiling, list->cols) : widest_tile(&plan->tiling, problem->a.cols);
    if (list) {
        plan->host_scratch = qr_scratch(problem, qr, plan, true);
        plan->gpu_scratch = qr_scratch(problem, qr, plan, false);
    } else if (problem->steps & (STEP_INVERSE | STEP_RESIDUAL)) {
        plan->host_scratch = plan->gpu_scratch = level3_scratch_bytes(plan->precision, top);
    }
    int64_t square = list ? width : top;
    plan->gpu_scratch += scratch_view_bytes(plan->precision, square, square);
    plan->solver_cols = width;
    if (list && problem->steps & STEP_QR)
        plan->solver_rows = max64(list->tallest_domain, width + list->tallest_square);
    if (width < max64(problem->a.cols, problem->b.cols) && !qr->chunks.narrow)
        plan_packs(problem, square, plan);
    plan_wishes(problem, width, plan);
}
