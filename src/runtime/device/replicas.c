#include "runtime/device/replicas.h"

#include "runtime/device/direct_copies.h"
#include "runtime/device/site.h"
#include "runtime/device/transfers.h"

/* All that is stored of the tile column around `col`. */
static struct block whole_tile_column(struct matrix *matrix, int64_t col)
{
    struct range cols = tile_around(&matrix->tiling, col);
    cols.end = min64(cols.end, matrix->home.cols);
    return block(matrix, range(column_top(matrix, cols.begin).row, matrix->home.rows), cols);
}

/* Adds the wide tile column of a top-level one to those that go home, if it is dirty. */
static void take_if_dirty(struct matrix *matrix, int place, int64_t col, struct shipment *shipment)
{
    struct strip *strip = matrix && col < matrix->home.cols ? strip_of(matrix, place, col) : NULL;
    if (!strip || !strip->dirty)
        return;
    struct block column = whole_tile_column(matrix, col);
    shipment->parts[shipment->count++] = (struct device_block){column, place, strip};
    strip->dirty = false;
    matrix->blank_from = max64(matrix->blank_from, column.cols.end);
}

void fleet_publish(struct fleet *fleet, struct matrix *matrix, struct range cols)
{
    if (fleet->count == 0 || !is_written(matrix))
        return;
    FOR_TOP_TILES (t, &matrix->tiling, cols) {
        int place = owner_of(&fleet->owners, &matrix->tiling, t.end - 1);
        if (place == HOST)
            continue;
        int64_t col = tile_around(&matrix->tiling, t.end - 1).begin;
        struct shipment shipment = {0};
        take_if_dirty(matrix, place, col, &shipment);
        if (shipment.count > 0 || is_in_place(matrix))
            take_if_dirty(matrix->companion, place, col, &shipment);
        if (shipment.count > 0)
            submit_download(fleet, &shipment);
    }
}

/* The rows of a tile column to bring up for a read of `rows`. In a triangle, the diagonal block
 * comes whole or not at all. */
static struct range rows_to_read(struct block column, struct range rows)
{
    int64_t diagonal_end = column.rows.begin + length(column.cols);
    if (column_top(column.matrix, column.cols.begin).on_diagonal && rows.begin < diagonal_end)
        return range(column.rows.begin, max64(rows.end, diagonal_end));
    return rows;
}

static struct range *valid_rows(const struct strip *strip, struct block b)
{
    return &strip->valid[tile_index(&b.matrix->tiling, b.cols.begin)];
}

static void bring_up(struct fleet *fleet, struct device_block to)
{
    struct block b = to.block;
    struct device_block from = {b, owner_of(&fleet->owners, &b.matrix->tiling, b.cols.begin), NULL};
    if (is_written(b.matrix) && from.place != HOST &&
        fleet->sites[to.place].peers >> from.place & 1)
        from.strip = strip_of(b.matrix, from.place, b.cols.begin);
    if (from.strip && contains(*valid_rows(from.strip, b), b.rows)) {
        submit_peer_copy(fleet, from, to);
        return;
    }
    fleet_publish(fleet, b.matrix, b.cols);
    submit_upload(fleet, to);
}

struct view replicas_fetch(struct fleet *fleet, struct task *task, struct block b, bool writes)
{
    if (is_in_place(b.matrix)) {
        add_home_access(task, b, writes);
        return home_view(b);
    }
    struct strip *strip = NULL;
    FOR_TILE_COLUMNS (j, &b.matrix->tiling, b.cols) {
        strip = strip_claim(fleet, b.matrix, task->place, j.begin);
        struct block column = whole_tile_column(b.matrix, j.begin);
        struct range missing[2];
        range_extend(valid_rows(strip, column), writes ? column.rows : rows_to_read(column, b.rows),
                     missing);
        bool blank = writes && column.cols.begin >= b.matrix->blank_from;
        for (int i = 0; i < 2 && !blank; i++)
            if (!is_empty(missing[i]))
                bring_up(fleet, (struct device_block){block(b.matrix, missing[i], column.cols),
                                                      task->place, strip});
    }
    return use_device_block(task, (struct device_block){b, task->place, strip}, writes);
}

void replicas_written(struct fleet *fleet, int place, struct block b)
{
    for (int other = 0; other < fleet->count; other++) {
        FOR_TILE_COLUMNS (j, &b.matrix->tiling, b.cols) {
            struct strip *strip = strip_of(b.matrix, other, j.begin);
            if (strip && other == place)
                strip->dirty = true;
            else if (strip)
                *valid_rows(strip, block(b.matrix, b.rows, j)) = range(0, 0);
        }
    }
}
