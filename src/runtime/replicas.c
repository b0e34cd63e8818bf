#include "runtime/replicas.h"

enum { GUEST_STRIPS = 3 };

static int64_t strip_cols(const struct matrix *matrix)
{
    return min64(matrix->tiling.tile, matrix->home.cols);
}

static void lay_out_replica(const struct matrix *matrix, int place, int gpus, struct carver *host)
{
    int64_t columns = ceil_div(matrix->home.cols, matrix->tiling.tile);
    int64_t owned = matrix->written ? ceil_div(columns - place, gpus) : 0;
    int64_t count = min64(columns, owned + GUEST_STRIPS);
    int64_t across = tiles_across(&matrix->tiling);
    struct strip *strips = carve(host, count * (int64_t)sizeof *strips);
    struct range *valid = carve(host, count * across * (int64_t)sizeof *valid);
    if (!host->base)
        return;
    matrix->replicas[place] = (struct replica){.owned = owned, .count = count, .strips = strips};
    for (int64_t i = 0; i < count; i++)
        strips[i] = (struct strip){.column = -1, .valid = valid + i * across};
}

void replicas_lay_out_host(struct graph *graph, struct carver *host)
{
    int gpus = graph->engine.gpu_count;
    graph->staging = carve(host, gpus * (int64_t)sizeof(struct staging));
    for (int i = 0; i < graph->matrix_count; i++) {
        graph->matrices[i].replicas = carve(host, gpus * (int64_t)sizeof(struct replica));
        for (int place = 0; place < gpus; place++)
            lay_out_replica(&graph->matrices[i], place, gpus, host);
    }
}

void replicas_lay_out_gpu(struct graph *graph, int place, struct carver *arena,
                          struct carver *pinned)
{
    staging_lay_out(graph, &graph->staging[place], pinned);
    for (int i = 0; i < graph->matrix_count; i++) {
        const struct matrix *matrix = &graph->matrices[i];
        struct replica *replica = &matrix->replicas[place];
        int64_t bytes =
            scratch_view_bytes(matrix->home.precision, matrix->home.rows, strip_cols(matrix));
        for (int64_t s = 0; s < replica->count; s++)
            replica->strips[s].data = carve(arena, bytes);
        landing_lay_out(&replica->landing, replica->owned ? bytes : 0, pinned);
    }
}

/* The strip that holds the top-level column around `col`, or else the one that is to. */
static struct strip *strip_for(const struct graph *graph, const struct matrix *matrix, int place,
                               int64_t col)
{
    const struct replica *replica = &matrix->replicas[place];
    int64_t column = col / matrix->tiling.tile;
    int gpus = graph->engine.gpu_count;
    if (matrix->written && column % gpus == place)
        return &replica->strips[column / gpus];
    struct strip *oldest = &replica->strips[replica->owned];
    for (struct strip *guest = oldest; guest < replica->strips + replica->count; guest++) {
        if (guest->column == column)
            return guest;
        if (guest->last_use < oldest->last_use)
            oldest = guest;
    }
    return oldest;
}

static struct device_block in_strip(const struct strip *strip, int place, struct block b)
{
    const struct matrix *matrix = b.matrix;
    enum precision precision = matrix->home.precision;
    struct view whole = view_of(precision, strip->data, matrix->home.rows, strip_cols(matrix),
                                padded_ld(precision, matrix->home.rows));
    return (struct device_block){b, place, whole, strip->column * matrix->tiling.tile};
}

/* All that is stored of the tile column around `col`. */
static struct block whole_tile_column(struct matrix *matrix, int64_t col)
{
    struct range cols = tile_around(&matrix->tiling, col);
    cols.end = min64(cols.end, matrix->home.cols);
    return block(
        matrix, range(matrix->home.shape == SHAPE_LOWER ? cols.begin : 0, matrix->home.rows), cols);
}

void graph_publish(struct graph *graph, struct matrix *matrix, struct range cols)
{
    if (graph->engine.gpu_count == 0 || !matrix->written)
        return;
    FOR_TOP_TILES (t, &matrix->tiling, cols) {
        int place = owner_of(&matrix->tiling, t.end - 1, graph->engine.gpu_count);
        struct strip *strip = place == HOST ? NULL : strip_for(graph, matrix, place, t.begin);
        if (strip && strip->dirty) {
            strip->dirty = false;
            submit_download(graph, &matrix->replicas[place].landing,
                            in_strip(strip, place, whole_tile_column(matrix, t.end - 1)));
        }
    }
}

/* The rows of a tile column to bring up for a read of `rows`. In a triangle, the diagonal block
 * comes whole or not at all. */
static struct range rows_to_read(struct block column, struct range rows)
{
    if (column.matrix->home.shape == SHAPE_LOWER && rows.begin < column.cols.end)
        return range(column.cols.begin, max64(rows.end, column.cols.end));
    return rows;
}

static void bring_up(struct graph *graph, struct strip *strip, int place, struct block column,
                     struct range rows)
{
    struct range missing[2];
    range_extend(&strip->valid[tile_index(&column.matrix->tiling, column.cols.begin)], rows,
                 missing);
    for (int i = 0; i < 2; i++) {
        if (is_empty(missing[i]))
            continue;
        graph_publish(graph, column.matrix, column.cols);
        submit_upload(graph, in_strip(strip, place, block(column.matrix, missing[i], column.cols)));
    }
}

struct view replicas_fetch(struct graph *graph, struct task *task, struct block b, bool writes)
{
    const struct tiling *tiling = &b.matrix->tiling;
    struct strip *strip = strip_for(graph, b.matrix, task->place, b.cols.begin);
    if (strip->column != b.cols.begin / tiling->tile) {
        strip->column = b.cols.begin / tiling->tile;
        for (int64_t i = 0; i < tiles_across(tiling); i++)
            strip->valid[i] = range(0, 0);
    }
    strip->last_use = ++b.matrix->replicas[task->place].uses;
    FOR_TILE_COLUMNS (j, tiling, b.cols) {
        struct block column = whole_tile_column(b.matrix, j.begin);
        bring_up(graph, strip, task->place, column,
                 writes ? column.rows : rows_to_read(column, b.rows));
    }
    strip->dirty |= writes;
    return use_device_block(task, in_strip(strip, task->place, b), writes);
}

void replicas_invalidate(struct graph *graph, int place, struct block b)
{
    const struct tiling *tiling = &b.matrix->tiling;
    for (int other = 0; other < graph->engine.gpu_count; other++) {
        struct strip *strip = strip_for(graph, b.matrix, other, b.cols.begin);
        if (other == place || strip->column != b.cols.begin / tiling->tile)
            continue;
        FOR_TILE_COLUMNS (j, tiling, b.cols)
            strip->valid[tile_index(tiling, j.begin)] = range(0, 0);
    }
}
