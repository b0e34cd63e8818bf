#include "algorithms/qr/chunks.h"

#include "algorithms/level3/kernels.h"
#include "algorithms/level3/tasks.h"
#include "algorithms/qr/chunk_kernels.h"

/* A workspace is a few slots, each a top-level column in which part i has the i-th square of rows.
 * Updates take their slots in turn, so that one's projections overlap another's products. */
enum { SLOT_STACK, SLOT_T, PANEL_SLOTS, UPDATE_SLOTS = 2 };

/* The parts of updates take at most this much memory. */
enum { PART_SPACE_BYTES = 24 << 20 };

/* A part is at least this many times as high as it is wide, so that adding up the parts' sums costs
 * little, and is whole cache lines of doubles. */
enum { LEAST_PART_ASPECT = 8, LINE_ROWS = 8 };

static struct matrix *add_slots(struct graph *graph, int64_t rows, int64_t slot, int64_t cols)
{
    return graph_add_workspace(graph, rows, round_up(cols, slot), (struct tiling){slot, slot, slot},
                               MATRIX_ON_HOST);
}

void chunks_add_space(struct graph *graph, struct chunks *chunks, int64_t rows, int64_t cols)
{
    const struct tiling *tiling = &graph->plan.tiling;
    int64_t width = chunks->width;
    int64_t slot = clamp(chunks->update_cols ? tiling->host_width : tiling->narrow_width, 1, cols);
    if (chunks->rows) {
        int64_t height = (rows / chunks->rows + 2) * width;
        chunks->panel_space = add_slots(graph, height, width, PANEL_SLOTS * width);
        chunks->update_space = add_slots(graph, height, slot, min64(cols, UPDATE_SLOTS * slot));
    }
    int64_t square_bytes = max64(width * slot, 1) * element_bytes(graph->plan.precision);
    chunks->threads = (int)min64(chunks->threads, PART_SPACE_BYTES / 2 / square_bytes);
    if (chunks->threads >= MANY_THREADS && rows > 2 * width * LEAST_PART_ASPECT)
        chunks->part_space = add_slots(graph, 2 * width * chunks->threads, slot, slot);
}

bool is_chunked(const struct chunks *chunks, struct block tail)
{
    return chunks->rows && length(tail.rows) >= chunks->least_rows &&
           !is_wide(&tail.matrix->tiling, tail.cols.begin);
}

/* Squares of a slot, each `width` high, for a block with this many columns. */
static struct block squares(struct matrix *space, int64_t slot, struct range which, int64_t width,
                            int64_t cols)
{
    int64_t col = slot * space->tiling.tile;
    return block(space, range(which.begin * width, which.end * width), range(col, col + cols));
}

/* The last chunk is from half to one and a half times the others. */
static struct parts chunks_of(const struct chunks *chunks, struct block b, struct matrix *space,
                              int64_t slot, int64_t cols)
{
    int64_t count = (length(b.rows) + chunks->rows / 2) / chunks->rows;
    return (struct parts){count, chunks->rows,
                          .sums = squares(space, slot, range(0, count), length(b.cols), cols)};
}

static struct block part(struct parts parts, struct block b, int64_t i)
{
    int64_t begin = b.rows.begin + i * parts.rows;
    b.rows = range(begin, i + 1 < parts.count ? begin + parts.rows : b.rows.end);
    return b;
}

static struct block square(struct parts parts, int64_t i)
{
    int64_t width = length(parts.sums.rows) / parts.count;
    parts.sums.rows.begin += i * width;
    parts.sums.rows.end = parts.sums.rows.begin + width;
    return parts.sums;
}

void chunked_factor(struct graph *graph, const struct chunks *chunks, struct block a,
                    struct block t, struct block head)
{
    int64_t width = length(a.cols), middle = a.rows.begin + width;
    struct parts stack = chunks_of(chunks, a, chunks->panel_space, SLOT_STACK, width);
    struct parts ts = chunks_of(chunks, a, chunks->panel_space, SLOT_T, width);
    struct block top = block(a.matrix, range(a.rows.begin, middle), a.cols), none = {0};
    struct block r = square(ts, ts.count);
    for (int64_t i = 0; i < ts.count; i++)
        submit(graph, &chunk_qr_kernel, part(ts, a, i), square(ts, i), square(stack, i));
    submit(graph, &chunk_join_kernel, stack.sums, t, head, r, top, square(ts, 0));
    /* Backwards, since the last chunks are still in cache. */
    for (int64_t i = ts.count - 1; i >= 0; i--)
        submit(graph, &chunk_expand_kernel, part(ts, a, i), square(ts, i), square(stack, i),
               i == 0 ? head : none, i == 0 ? r : none);
    submit(graph, &chunk_tidy_kernel, top, t, block(a.matrix, range(middle, a.rows.end), a.cols));
}

/* With fewer groups of columns than threads, and ceil(threads / groups) parts in each, there are
 * under 2 threads squares. Groups are numbered from the right, so that each keeps its squares from
 * step to step. */
static struct parts parts_for_threads(const struct chunks *chunks, struct block tail,
                                      struct block top, int64_t first)
{
    const struct tiling *tiling = &top.matrix->tiling;
    int64_t cols = top.matrix->home.cols, rows = length(tail.rows);
    int64_t group_cols = clamp(chunks->update_cols, tiling->narrow_width, tiling->tile);
    int64_t count = min64(ceil_div(chunks->threads, ceil_div(cols - first, group_cols)),
                          rows / (LEAST_PART_ASPECT * chunks->width));
    if (count < 2)
        return (struct parts){0};
    int64_t group = (cols - 1 - top.cols.begin) / group_cols;
    return (struct parts){count, rows / count / LINE_ROWS * LINE_ROWS,
                          .sums = squares(chunks->part_space, 0,
                                          range(group * count, (group + 1) * count),
                                          length(tail.cols), length(top.cols))};
}

struct parts parts_of_update(const struct chunks *chunks, struct block tail, struct block top,
                             int64_t first, bool is_next_panel)
{
    const struct tiling *tiling = &top.matrix->tiling;
    struct parts parts = {0};
    if (is_chunked(chunks, tail) && !is_wide(tiling, top.cols.begin) &&
        (chunks->narrow || is_next_panel)) {
        struct matrix *space = chunks->update_space;
        parts = chunks_of(chunks, tail, space, top.cols.begin / tiling->tile % top_columns(space),
                          length(top.cols));
    } else if (chunks->part_space && !is_wide(&tail.matrix->tiling, tail.cols.begin)) {
        parts = parts_for_threads(chunks, tail, top, first);
    }
    parts.critical = is_next_panel;
    return parts;
}

void chunked_update(struct graph *graph, struct parts parts, struct block t, struct block head,
                    struct block tail, struct block top, struct block bottom)
{
    for (int64_t i = 0; i < parts.count; i++)
        graph_submit(graph, &(struct request){&chunk_project_kernel,
                                              {square(parts, i), adjoint(part(parts, tail, i)),
                                               part(parts, bottom, i)},
                                              .critical = parts.critical});
    submit(graph, &chunk_reduce_kernel, parts.sums, top, t, head);
    for (int64_t i = parts.count - 1; i >= 0; i--)
        graph_submit(graph, &(struct request){
                                &gsmm_kernel,
                                {part(parts, bottom, i), part(parts, tail, i), square(parts, 0)},
                                .alpha = -1});
}
