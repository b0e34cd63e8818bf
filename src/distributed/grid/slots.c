/* Where blocks from other processes are kept. All the processes of a row see the same uses, so each
 * knows which blocks the others still hold. */
#include "distributed/grid/spread.h"

struct block local_part(struct block b)
{
    const struct axis *rows = &spread_of(b)->axes[ROWS], *cols = &spread_of(b)->axes[COLS];
    if (process_of_rows(b.rows) == NOBODY)
        b.rows =
            range(axis_count(rows, b.rows.begin, rows->me), axis_count(rows, b.rows.end, rows->me));
    else
        b.rows = range(b.rows.begin & UINT32_MAX, b.rows.end & UINT32_MAX);
    int64_t first = axis_count(cols, b.cols.begin, axis_owner(cols, b.cols.begin));
    b.cols = range(first, first + length(b.cols));
    b.matrix = spread_of(b)->local;
    return b;
}

static struct block in_slot(struct matrix *slots, int64_t slot, int64_t first_row,
                            struct block model)
{
    model.matrix = slots;
    model.rows = range(first_row, first_row + length(model.rows));
    model.cols = range(slot * slots->tiling.tile, slot * slots->tiling.tile + length(model.cols));
    return model;
}

struct block next_ring_slot(struct spread *spread, struct block model)
{
    int64_t ring = top_columns(spread->tiles) - spread->kept_tiles;
    return in_slot(spread->tiles, spread->kept_tiles + spread->ring_uses++ % ring, 0, model);
}

/* The copy that serves the process, or NULL. */
static struct copy *find_copy(struct copy *copies, int count, struct block wanted, int process)
{
    for (struct copy *copy = copies; copy < copies + count; copy++)
        if (copy->block.matrix == wanted.matrix && copy->block.cols.begin == wanted.cols.begin &&
            copy->block.cols.end == wanted.cols.end && contains(copy->block.rows, wanted.rows) &&
            group_has(copy->receivers, process))
            return copy;
    return NULL;
}

static struct copy *oldest_copy(struct copy *copies, int count)
{
    struct copy *oldest = copies;
    for (struct copy *copy = copies; copy < copies + count; copy++)
        if (copy->last_use < oldest->last_use)
            oldest = copy;
    return oldest;
}

/* A panel keeps its local row numbers, and a short block starts in row 0. */
static struct block in_copy(struct spread *spread, const struct copy *copy, struct block part)
{
    if (length(copy->block.rows) > spread->tiles->home.rows)
        return in_slot(spread->panels, copy - spread->panel_copies, part.rows.begin, part);
    return in_slot(spread->tiles, copy - spread->tile_copies,
                   part.rows.begin - copy->block.rows.begin, part);
}

static struct copy *broadcast(struct spread *spread, struct block wanted, struct block part,
                              struct group receivers)
{
    const struct axis *axes = spread_of(wanted)->axes;
    struct copy *copy = length(part.rows) > spread->tiles->home.rows
                            ? oldest_copy(spread->panel_copies, PANEL_SLOTS)
                            : oldest_copy(spread->tile_copies, spread->kept_tiles);
    *copy = (struct copy){wanted, receivers, 0};
    if (group_has(receivers, axes[COLS].me)) {
        struct route route = group_route(
            receivers, axes[COLS].me, process_at(spread, axes[ROWS].me, 0), spread->strides[COLS]);
        messages_pass(&spread->messages,
                      route.parent == NOBODY ? part : in_copy(spread, copy, part), &route);
    }
    return copy;
}

struct block fetch_along_row(struct spread *spread, struct block input, struct block output)
{
    const struct axis *cols = &spread_of(output)->axes[COLS];
    int source = axis_owner(&spread_of(input)->axes[COLS], input.cols.begin);
    int user = axis_owner(cols, output.cols.begin);
    struct block part = local_part(input), wanted = block(input.matrix, part.rows, input.cols);
    if (source == user || is_empty(part.rows))
        return part;
    struct copy *copy = find_copy(spread->panel_copies, PANEL_SLOTS, wanted, user);
    if (!copy)
        copy = find_copy(spread->tile_copies, spread->kept_tiles, wanted, user);
    if (!copy)
        copy =
            broadcast(spread, wanted, part,
                      group_of(cols, source, range(output.cols.begin, output.matrix->home.cols)));
    copy->last_use = ++spread->uses;
    return in_copy(spread, copy, part);
}
