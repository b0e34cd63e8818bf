#include "algorithms/qr/rules.h"

#include <stdlib.h>

#include "algorithms/level3/kernels.h"
#include "algorithms/level3/rules.h"
#include "algorithms/qr/chunk_kernels.h"
#include "algorithms/qr/householder.h"
#include "algorithms/qr/kernels.h"

enum { TALL_ROWS = 8192, CHUNK_BYTES = 1 << 20, ROW_RUN_BYTES = 1536, MERGED_COLS = 32768 };

double qr_apply_cost(const struct problem *problem)
{
    return reflecting_cost(problem->a.rows, qr_reflectors(problem), problem->b.cols);
}

static bool factors(const struct problem *problem)
{
    return problem->algorithm->effect == FACTORS_A;
}

static int64_t most_cols(const struct problem *problem)
{
    return max64(problem->a.cols, problem->b.cols);
}

/* ---- Tiles ---- */

/* A QR panel costs more for each flop than an update does, so it is narrower than Cholesky's. When
 * reflectors are only applied, a wide T costs more than it saves on few columns. An update is one
 * task for each tile column, so a factorization needs a few columns for each thread. */
static int64_t panel_width(const struct problem *problem, int threads)
{
    const struct qr *qr = problem->details;
    struct view a = problem->a;
    int64_t cols = problem->algorithm == &qr_apply_reflectors ? 4 * problem->b.cols : a.cols;
    /* A chunked panel passes over its rows twice, which is most of the work on few columns. */
    if (factors(problem) && view_is_empty(problem->b) && qr->tree == ASHLAR_TREE_COLUMN &&
        cols <= 160 && a.rows >= TALL_ROWS && !a.adjoint)
        return 32;
    int64_t width = cols < 1500 ? 48 : cols < 6000 ? 96 : cols < 12000 ? 144 : 192;
    if (factors(problem))
        width = min64(width, TILE_UNIT * max64(1, cols / 3 / threads / TILE_UNIT));
    /* The chain of panels sets the pace where the threads lack columns. Beyond 16 the tasks would
     * be too many. */
    if (cols < max64(400, factors(problem) ? 144 * min64(threads, 16) : 0) && a.rows < TALL_ROWS)
        width = 24;
    if (cols >= 768 && a.adjoint && a.rows >= TALL_ROWS)
        width = max64(width, 96);
    return is_single(a.precision) ? round_up(width, TILE_UNIT) : width;
}

static struct tiling host_alone(const struct problem *problem, const struct graph_plan *plan)
{
    int64_t width = panel_width(problem, plan->threads_to_fill);
    int64_t tile = width * max64(1, 384 / width);
    return (struct tiling){tile, tile, width};
}

/* A panel's work grows with the tile, and counts for most where doubles are slow. */
static int64_t with_gpus(const struct problem *problem, struct hardware hardware)
{
    int64_t share = problem->a.cols / hardware.gpus;
    int64_t least = is_tall(problem) ? clamp(min64(2 * share - 1, problem->a.rows / 64), 32, 256)
                    : hardware.weak_doubles ? clamp(share / 16, 32, 128)
                                            : 32;
    return hardware.weak_doubles ? tile_for_columns(512, least, share, 16)
                                 : tile_for_columns(share < 32768 ? 512 : 1024, least, share, 8);
}

const struct tile_rules qr_tiles = {FACTOR_QR, host_alone, with_gpus};

/* ---- The tree and its records ---- */

static bool make_list(const struct problem *problem, const struct graph_plan *plan,
                      struct elimination_list *list)
{
    int64_t rows = problem->a.rows, tile = plan->tiling.tile;
    ashlar_tree tree = ((const struct qr *)problem->details)->tree;
    if (tree == ASHLAR_TREE_AUTO)
        tree =
            !plan->gpus && rows >= 64 * problem->a.cols ? ASHLAR_TREE_BINARY : ASHLAR_TREE_COLUMN;
    /* At most 16 tiles high, and with at least 4 domains where the rows allow. */
    int64_t height = tile * clamp(rows / tile / 4, 1, 16);
    return elimination_list_make(list, tree, plan->tiling, height, rows, qr_reflectors(problem));
}

static bool add_records(struct graph *graph, const struct problem *problem, struct qr *qr)
{
    qr->a = problem->in_graph.a;
    if (qr->factors) {
        qr->list = &qr->factors->list;
        qr->a->tiling = qr->list->tiling;
        qr->records = graph_add_matrix(graph, records_of(qr->factors), qr->a->tiling, MATRIX_READ);
        return true;
    }
    struct elimination_list *list = qr->keep ? &qr->keep->list : &qr->own_list;
    qr->list = list;
    if (qr->keep)
        free(list->items); /* from a plan that could not start */
    if (!make_list(problem, &graph->plan, list))
        return false;
    if (!qr->keep)
        graph->owned = list->items;
    else if (!memory_reserve(&qr->keep->records, scratch_view_bytes(qr->keep->precision,
                                                                    list->record_rows, list->cols)))
        return false;
    qr->records = qr->keep
                      ? graph_add_matrix(graph, records_of(qr->keep), list->tiling, MATRIX_RECORDS)
                      : graph_add_workspace(graph, list->record_rows, list->cols, list->tiling,
                                            MATRIX_RECORDS);
    if (factors(problem)) {
        qr->a->companion = qr->records;
        qr->records->companion = qr->a;
        qr->records->blank_from = 0;
    }
    return true;
}

/* A chunk fits in an L2 cache, unless that would make the stack of its triangles too tall. A matrix
 * that is stored by rows needs wide updates, to read memory in long runs, and lower chunks, to be
 * turned into columns whole. */
static struct chunks plan_chunks(const struct problem *problem, const struct graph_plan *plan,
                                 const struct elimination_list *list)
{
    int64_t width = min64(list->cols, min64(list->tiling.narrow_width, list->tiling.host_width));
    int64_t bytes = element_bytes(problem->a.precision);
    struct view updated = factors(problem) || view_is_empty(problem->b) ? problem->a : problem->b;
    struct chunks chunks = {
        .width = width,
        .update_cols = updated.adjoint ? min64(updated.cols / 4, ROW_RUN_BYTES / bytes) : 0};
    if (list->tree == ASHLAR_TREE_COLUMN)
        chunks.threads = plan->threads_to_fill;
    if (width == 0 || list->rows < TALL_ROWS || list->tree == ASHLAR_TREE_FLAT)
        return chunks;
    chunks.narrow = list->rows >= 12 * most_cols(problem);
    if (chunks.narrow)
        chunks.update_cols = most_cols(problem);
    if (list->tree == ASHLAR_TREE_COLUMN) {
        int64_t rows = min64(CHUNK_BYTES / bytes / width, TALL_ROWS / 2);
        chunks.rows = round_up(max64(rows, (problem->a.adjoint ? 16 : 32) * width), TILE_UNIT);
        chunks.least_rows = max64(TALL_ROWS - width, chunks.rows);
    }
    return chunks;
}

/* ---- Buffers ---- */

static int64_t scratch_bytes(const struct problem *problem, const struct graph_plan *plan,
                             bool on_host)
{
    const struct qr *qr = problem->details;
    const struct elimination_list *list = qr->list;
    int64_t width = widest_tile(&list->tiling, list->cols);
    int64_t cols = max64(widest_tile(&list->tiling, problem->a.cols),
                         widest_tile(&plan->tiling, problem->b.cols));
    int64_t gathered = on_host && problem->a.adjoint ? list->tallest_domain : 0;
    int64_t bytes = 0;
    if (on_host && qr->chunks.update_cols)
        cols = max64(cols, min64(plan->tiling.host_width, most_cols(problem)));
    if (list->tallest_square)
        bytes = stacked_scratch_bytes(plan->precision, width, list->tallest_square);
    if (on_host && qr->chunks.rows)
        bytes = chunk_scratch_bytes(plan->precision, width);
    if (on_host && qr->chunks.rows && !plan->gpus) /* whose uncut panels the host may take over */
        gathered = min64(gathered, 2 * qr->chunks.least_rows + width);
    bytes += householder_scratch_bytes(plan->precision, width, cols, gathered, plan->inner_block);
    return problem->algorithm == &qr_form_in_place
               ? max64(bytes, level3_scratch_bytes(plan->precision, width))
               : bytes;
}

/* A GPU wishes for room for a whole panel, and for the projections of all the columns that a panel
 * meets. */
static void plan_buffers(const struct problem *problem, struct graph_plan *plan)
{
    const struct qr *qr = problem->details;
    const struct elimination_list *list = qr->list;
    enum precision precision = plan->precision;
    int64_t width = widest_tile(&list->tiling, list->cols), cols = most_cols(problem);
    plan->host_scratch = scratch_bytes(problem, plan, true);
    plan->gpu_scratch =
        scratch_bytes(problem, plan, false) + scratch_view_bytes(precision, width, width);
    plan->solver_cols = width;
    if (factors(problem))
        plan->solver_rows = max64(list->tallest_domain, width + list->tallest_square);
    if (width < cols && !qr->chunks.narrow)
        reserve_packs(plan, problem->a, width, true);
    if (plan->methods & FAST_PANELS)
        plan->gpu_wishes[STREAM_SOLVER] = scratch_view_bytes(precision, plan->solver_rows, width) +
                                          2 * scratch_view_bytes(PRECISION_D, width, 1);
    if (plan->tiling.host_width == 0 && count_gpus(plan->gpus) == 1)
        plan->gpu_wishes[STREAM_UPDATE] =
            2 * scratch_view_bytes(precision, width, min64(cols, MERGED_COLS));
}

bool qr_reserve(struct graph *graph, const struct problem *problem)
{
    struct qr *qr = problem->details;
    if (qr_reflectors(problem) == 0)
        return reserve_for_solves(graph, problem);
    if (!qr->is_spread) {
        if (!add_records(graph, problem, qr))
            return false;
        qr->chunks = plan_chunks(problem, &graph->plan, qr->list);
        chunks_add_space(graph, &qr->chunks, qr->list->rows, most_cols(problem));
    }
    plan_buffers(problem, &graph->plan);
    return true;
}
