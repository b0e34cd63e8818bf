#include "distributed/grid/spread.h"

#include "algorithms/level3/kernels.h"
#include "algorithms/level3/tasks.h"

static const struct axis *axes_of(struct block b)
{
    return spread_of(b)->axes;
}

static bool owns_columns(struct block b)
{
    return axis_owner(&axes_of(b)[COLS], b.cols.begin) == axes_of(b)[COLS].me;
}

/* The process in another row of this process's column. */
static int in_my_column(const struct spread *spread, struct block b, int row)
{
    return process_at(spread, row, axes_of(b)[COLS].me);
}

static struct route column_route(const struct spread *spread, struct block b, struct group group)
{
    return group_route(group, axes_of(b)[ROWS].me, in_my_column(spread, b, 0),
                       spread->strides[ROWS]);
}

/* The box for a local block of the output. */
static struct block box_for(const struct spread *spread, struct block b)
{
    return block(spread->box, range(0, length(b.rows)), b.cols);
}

static struct block plain(struct block b)
{
    return block(b.matrix, b.rows, b.cols);
}

/* A tile of an unfinished column, to be sent. On a GPU it goes through the box, or its whole column
 * would come down with it. */
static struct block sendable(struct spread *spread, struct block b)
{
    if (graph_on_host(spread->graph, b))
        return b;
    submit(spread->graph, &assign_kernel, box_for(spread, b), plain(b));
    return box_for(spread, b);
}

/* `kernel` assigns or adds. */
static void receive_into(struct spread *spread, const struct kernel *kernel, struct block b,
                         int from)
{
    struct block slot = next_ring_slot(spread, plain(b));
    messages_receive(&spread->messages, slot, from);
    submit(spread->graph, kernel, plain(b), slot);
}

/* An input within one block of rows, for every owner of the output. */
static struct block fetch_tile(struct spread *spread, struct block input, struct block output)
{
    const struct axis *rows = &axes_of(output)[ROWS];
    struct group group = group_of(rows, axis_owner(rows, input.rows.begin), output.rows);
    bool is_root = rows->me == group.root;
    struct block tile = is_root ? fetch_along_row(spread, input, output) : input;
    if (!owns_columns(output) || !group_has(group, rows->me))
        return tile;
    struct route route = column_route(spread, output, group);
    bool unfinished = input.matrix == output.matrix && overlaps(input.cols, output.cols);
    if (!is_root) {
        tile = next_ring_slot(spread, input);
        tile.shared = false;
    }
    if (!is_root || route.child_count > 0)
        messages_pass(&spread->messages, is_root && unfinished ? sendable(spread, tile) : tile,
                      &route);
    return tile;
}

/* Each process row takes its rows of the output, and of the inputs that have the same rows. */
static void share_rows(struct spread *spread, const struct request *request, struct request local)
{
    struct block output = request->operand[0];
    const struct axis *rows = &axes_of(output)[ROWS];
    local.operand[0] = local_part(output);
    local.pivot_shift = output.cols.begin - local.operand[0].cols.begin;
    if (axis_owner(rows, output.rows.begin) != rows->me)
        local.operand[0].shape = SHAPE_FULL;
    for (int i = 1; i < TASK_OPERANDS && request->operand[i].matrix; i++) {
        struct block input = request->operand[i];
        bool aligned = input.rows.begin == output.rows.begin && input.rows.end == output.rows.end;
        local.operand[i] = (aligned ? fetch_along_row : fetch_tile)(spread, input, output);
    }
    if (owns_columns(output))
        submit_by_rows(spread->graph, local);
}

/* C += alpha A^H B for one tile C: each process row sums over its rows, and a tree adds the sums.
 */
static void share_sum(struct spread *spread, const struct request *request, struct request local)
{
    struct block output = request->operand[0];
    const struct axis *rows = &axes_of(output)[ROWS];
    struct group group =
        group_of(rows, axis_owner(rows, output.rows.begin), request->operand[1].rows);
    struct block a = fetch_along_row(spread, request->operand[1], output);
    if (!owns_columns(output) || !group_has(group, rows->me))
        return;
    struct route route = column_route(spread, output, group);
    struct block sum = local_part(output);
    if (route.parent != NOBODY) {
        sum = box_for(spread, block(NULL, output.rows, sum.cols));
        set_zero(spread->graph, sum);
    }
    gsmm(spread->graph, local.alpha, a, local_part(request->operand[2]), sum);
    for (int i = route.child_count - 1; i >= 0; i--)
        receive_into(spread, &add_kernel, sum, route.children[i]);
    if (route.parent != NOBODY)
        messages_send(&spread->messages, sum, route.parent);
}

/* A QR kernel runs in the process row of its second operand. If it joins two domains, the first
 * operand is another's tile, which is lent for the task. */
static void share_domain(struct spread *spread, const struct request *request, struct request local)
{
    struct block output = request->operand[0], top = local_part(output);
    int me = axes_of(output)[ROWS].me, lender = process_of_rows(output.rows);
    int runner = process_of_rows(request->operand[1].rows);
    for (int i = 0; me == runner && i < TASK_OPERANDS; i++)
        if (request->operand[i].matrix)
            local.operand[i] = fetch_along_row(spread, request->operand[i], output);
    if (!owns_columns(output))
        return;
    if (me == runner && me == lender) {
        graph_submit(spread->graph, &local);
    } else if (me == runner) {
        local.operand[0] = box_for(spread, top);
        receive_into(spread, &assign_kernel, local.operand[0],
                     in_my_column(spread, output, lender));
        graph_submit(spread->graph, &local);
        messages_send(&spread->messages, local.operand[0], in_my_column(spread, output, lender));
    } else if (me == lender) {
        messages_send(&spread->messages, sendable(spread, top),
                      in_my_column(spread, output, runner));
        receive_into(spread, &assign_kernel, top, in_my_column(spread, output, runner));
    }
}

static void intercept(struct graph *front, const struct request *request)
{
    struct spread *spread = (struct spread *)front;
    struct request local = *request;
    local.critical = request_is_critical(request);
    if (process_of_rows(request->operand[0].rows) != NOBODY)
        share_domain(spread, request, local);
    else if (request->kernel == &gsmm_kernel && request->operand[1].adjoint)
        share_sum(spread, request, local);
    else
        share_rows(spread, request, local);
}

static struct matrix *add_slots(struct graph *graph, int64_t rows, int64_t count,
                                struct tiling tiling, enum matrix_use use)
{
    return graph_add_workspace(graph, rows, count * tiling.tile, tiling, use);
}

/* The ring holds the tiles of two steps, so that the next panel's need not wait for the last ones.
 */
void spread_begin(struct spread *spread, const struct spread_matrix *a,
                  const struct spread_matrix *output, bool qr)
{
    struct graph *graph = spread->graph;
    const struct matrix *local = output->local;
    bool along_rows = a->axes[COLS].processes > 1, along_cols = a->axes[ROWS].processes > 1;
    int64_t block = a->axes[ROWS].block, rows = min64(block, a->whole.home.rows);
    int64_t width = max64(min64(block, a->whole.home.cols),
                          widest_tile(&output->whole.tiling, output->whole.home.cols));
    int64_t narrow = qr && a->whole.tiling.host_width ? a->whole.tiling.narrow_width : width;
    struct tiling slots = {width, width, narrow};

    spread->front = (struct graph){.intercept = intercept};
    spread->kept_tiles = !along_rows ? 0 : qr ? TILE_SLOTS : 2 * PANEL_SLOTS;
    int64_t ring = along_cols ? 2 * top_columns(local) + 4 : 0;
    spread->panels =
        add_slots(graph, a->local->home.rows, along_rows ? PANEL_SLOTS : 0, slots, MATRIX_READ);
    spread->tiles = add_slots(graph, rows, spread->kept_tiles + ring, slots, MATRIX_SMALL);
    spread->box = graph_add_workspace(graph, rows, along_cols ? local->home.cols : 0, local->tiling,
                                      MATRIX_RECORDS);
    spread->box->blank_from = 0;
    graph->has_peers = true;
    graph->engine.outcome.irreversible = true; /* the others' panels are not kept */
}
