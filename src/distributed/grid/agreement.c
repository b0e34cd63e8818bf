/* The checks of a collective call, and the processes' agreement on its status. */
#include <inttypes.h>

#include "base/errors.h"
#include "distributed/grid/grid_call.h"

ashlar_status ashlar_private_grid_fail(ashlar_status status, const char *message)
{
    return fail(status, "%s", message);
}

bool grid_begin(struct grid_call *g, struct network *network, enum precision precision,
                const char *routine)
{
    g->network = network;
    g->workspace = g->wire = (struct memory){0};
    call_begin(&g->call, network ? network->context : NULL, precision, routine, ASHLAR_COL_MAJOR);
    check_pointer(&g->call, "grid", network, true);
    return network != NULL;
}

/* A block that holds all the indices is as good as any larger one. */
static struct axis check_axis(struct call *call, const char *name, const char *kind, int64_t block,
                              int64_t first, int64_t indices, int processes, int me)
{
    if (block < 1)
        call_fail(call, ASHLAR_ERROR_ARGUMENT, "%s's %s_block is %" PRId64 ", but must be positive",
                  name, kind, block);
    if (first < 0 || first >= processes)
        call_fail(call, ASHLAR_ERROR_ARGUMENT,
                  "%s's first_%s is %" PRId64 ", but must be from 0 to %d", name, kind, first,
                  processes - 1);
    if (call->status)
        return (struct axis){1, processes, 0, me};
    return (struct axis){min64(block, max64(indices, 1)), processes, (int)first, me};
}

/* `longest` bounds the blocks along each axis. */
static struct cyclic check_cyclic(struct grid_call *g, const char *name, struct cyclic_array array,
                                  int64_t rows, int64_t cols, const int64_t longest[2])
{
    struct call *call = &g->call;
    struct network *network = g->network;
    if (!array.described)
        call_fail(call, ASHLAR_ERROR_ARGUMENT, "the layout of %s is NULL", name);
    struct cyclic m = {.rows = call->status ? 0 : rows, .cols = call->status ? 0 : cols};
    m.axes[ROWS] = check_axis(call, name, "row", array.row_block, array.first_row, longest[ROWS],
                              network->rows, network->row);
    m.axes[COLS] = check_axis(call, name, "col", array.col_block, array.first_col, longest[COLS],
                              network->cols, network->col);
    m.local = check_matrix(call, name, (struct array){array.data, array.ld, true},
                           axis_count(&m.axes[ROWS], m.rows, network->row),
                           axis_count(&m.axes[COLS], m.cols, network->col));
    if (is_on_device(call, m.local))
        call_fail(call, ASHLAR_ERROR_ARGUMENT, "%s is in device memory, but must be the host's",
                  name);
    return m;
}

struct cyclic grid_check_a(struct grid_call *g, struct cyclic_array array, int64_t m, int64_t n)
{
    struct cyclic a = check_cyclic(g, "a", array, m, n, (int64_t[]){max64(m, n), max64(m, n)});
    if (a.axes[ROWS].block != a.axes[COLS].block)
        call_fail(&g->call, ASHLAR_ERROR_ARGUMENT,
                  "a's blocks are %" PRId64 " x %" PRId64 ", but must be square", array.row_block,
                  array.col_block);
    g->call.rows = a.rows;
    g->call.cols = a.cols;
    return a;
}

struct cyclic grid_check_b(struct grid_call *g, const char *name, struct cyclic_array array,
                           const struct cyclic *a, int64_t cols)
{
    struct cyclic b =
        check_cyclic(g, name, array, a->rows, cols, (int64_t[]){max64(a->rows, a->cols), cols});
    if (b.axes[ROWS].block != a->axes[ROWS].block || b.axes[ROWS].first != a->axes[ROWS].first)
        call_fail(&g->call, ASHLAR_ERROR_ARGUMENT, "%s's row_block and first_row must be a's",
                  name);
    return b;
}

/* An error outranks a pivot. The first process's wins, and the lowest pivot. */
bool grid_agree(struct grid_call *g)
{
    enum { ERROR, PIVOT, STATUS_BITS = 8 };
    struct network *network = g->network;
    struct call *call = &g->call;
    int64_t worst[2] = {0}, me = (int64_t)network->row * network->cols + network->col;
    bool is_numerical = call->status == ASHLAR_ERROR_NOT_POSITIVE_DEFINITE;
    if (is_numerical && call->pivot)
        worst[PIVOT] = INT64_MAX - (call->pivot << STATUS_BITS | call->status);
    else if (call->status && !is_numerical)
        worst[ERROR] = INT64_MAX - (me << STATUS_BITS | call->status);
    network->largest(network, worst, 2);

    int64_t key = INT64_MAX - (worst[ERROR] ? worst[ERROR] : worst[PIVOT]);
    int64_t where = key >> STATUS_BITS;
    ashlar_status status = worst[ERROR] || worst[PIVOT] ? key % (1 << STATUS_BITS) : ASHLAR_SUCCESS;
    if (worst[ERROR] && status == call->status)
        return false;
    call->status = ASHLAR_SUCCESS;
    call->pivot = 0;
    if (worst[ERROR])
        call_fail(call, status, "on process (%d, %d): %s", (int)(where / network->cols),
                  (int)(where % network->cols), ashlar_status_message(status));
    else if (status)
        call_fail_at_pivot(call, where);
    return !status;
}

bool grid_agree_on(struct grid_call *g, char letter, const struct cyclic *a, const struct cyclic *b)
{
    static const char *const names[] = {
        "the precision",   "uplo or trans",  "the number of rows", "the number of columns",
        "a's block",       "a's first_row",  "a's first_col",      "the number of right-hand sides",
        "their col_block", "their first_col"};
    enum { COUNT = sizeof names / sizeof *names };
    if (!grid_agree(g))
        return false;
    int64_t values[2 * COUNT] = {g->call.precision,
                                 letter,
                                 a->rows,
                                 a->cols,
                                 a->axes[ROWS].block,
                                 a->axes[ROWS].first,
                                 a->axes[COLS].first,
                                 b->cols,
                                 b->axes[COLS].block,
                                 b->axes[COLS].first};
    for (int i = 0; i < COUNT; i++)
        values[COUNT + i] = -values[i];
    g->network->largest(g->network, values, 2 * COUNT);
    for (int i = 0; i < COUNT; i++)
        if (values[i] != -values[COUNT + i])
            call_fail(&g->call, ASHLAR_ERROR_ARGUMENT, "the processes disagree about %s", names[i]);
    return !g->call.status;
}
