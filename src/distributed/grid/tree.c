#include "distributed/grid/tree.h"

#include <stdlib.h>

#include "distributed/grid/spread.h"

struct panel {
    struct elimination_list *list;
    const struct axis *axis;
    struct range cols;
};

/* The rows from the diagonal down that the d-th process row from the diagonal's has. */
static struct range domain(const struct panel *panel, int64_t d)
{
    const struct axis *axis = panel->axis;
    int process = (int)((axis_owner(axis, panel->cols.begin) + d) % axis->processes);
    return rows_of_process(process, axis_count(axis, panel->cols.begin, process),
                           axis_count(axis, panel->list->rows, process));
}

static struct range triangle_rows(const struct panel *panel, int64_t d)
{
    return range(domain(panel, d).begin, domain(panel, d).begin + length(panel->cols));
}

/* A process row records its domain, and below that the one join in which it is the lower part. */
static void append(const struct panel *panel, enum elimination_kind kind, int64_t upper,
                   struct range rows)
{
    int64_t record = kind == ELIMINATE_TRIANGLE ? 2 * length(panel->cols) : 0;
    panel->list->items[panel->list->count++] =
        (struct elimination){kind, panel->cols, triangle_rows(panel, upper), rows,
                             rows_of_process(process_of_rows(rows), record, record).begin};
}

/* Only the last block of rows can be too short for a triangle, and its owner comes last. */
static void append_panel(const struct panel *panel)
{
    int64_t width = length(panel->cols), domains = 0;
    for (; domains < panel->axis->processes && length(domain(panel, domains)) >= width; domains++)
        append(panel, ELIMINATE_DOMAIN, domains,
               range(triangle_rows(panel, domains).end, domain(panel, domains).end));
    if (domains < panel->axis->processes && !is_empty(domain(panel, domains)))
        append(panel, ELIMINATE_SQUARE, 0, domain(panel, domains));
    for (int64_t gap = 1; gap < domains; gap *= 2)
        for (int64_t d = 0; d + gap < domains; d += 2 * gap)
            append(panel, ELIMINATE_TRIANGLE, d, triangle_rows(panel, d + gap));
}

bool grid_tree_make(struct elimination_list *list, struct tiling tiling, const struct axis *axis,
                    int64_t rows, int64_t cols)
{
    int64_t width = widest_tile(&tiling, cols), joins = axis->processes > 1;
    int64_t most = ceil_div(cols, tiling.tile) * tiles_across(&tiling) * 2 * axis->processes;
    *list = (struct elimination_list){.tree = ASHLAR_TREE_BINARY,
                                      .tiling = tiling,
                                      .rows = rows,
                                      .cols = cols,
                                      .record_rows = (2 + 2 * joins) * width,
                                      .tallest_domain = axis_count(axis, rows, axis->me),
                                      .tallest_square = joins * width,
                                      .items = malloc(max64(most, 1) * sizeof *list->items)};
    if (!list->items)
        return false;
    FOR_TILE_COLUMNS (k, &tiling, range(0, cols))
        append_panel(&(struct panel){list, axis, k});
    return true;
}
