#include "runtime/transfers.h"

/* A piece has at least PIECE_COLS columns where it can, so that a transposing copy moves whole
 * cache lines. */
enum { PIECE_COLS = 16, LARGEST_PIECE_BYTES = 4 << 20 };

static int64_t run_stage(const struct executor *x, const struct task *task)
{
    x->ops->copy(x, task->operand[1], task->operand[0]);
    return 0;
}

static int64_t run_commit(const struct executor *x, const struct task *task)
{
    return *task->arrived ? run_stage(x, task) : 0;
}

static int64_t run_upload(const struct executor *x, const struct task *task)
{
    plugin_get()->driver->upload(x->stream, task->operand[1], task->operand[0]);
    return 0;
}

static int64_t run_download(const struct executor *x, const struct task *task)
{
    plugin_get()->driver->download(x->stream, task->operand[1], task->operand[0]);
    return 0;
}

/* After a fault or a cancellation no download starts, since its column may lack some updates. One
 * that has arrived is committed whole. */
enum { TRANSFER = KERNEL_COPY | KERNEL_TRANSFER };
static const struct kernel stage = {"STAGE", WORK_COPY, TRANSFER, .outputs = 1, .run = run_stage};
static const struct kernel upload = {"UPLOAD", WORK_UPLOAD, TRANSFER, .outputs = 1,
                                     .run = run_upload};
static const struct kernel download = {"DOWNLOAD", WORK_DOWNLOAD, TRANSFER, .outputs = 1,
                                       .run = run_download};
static const struct kernel commit = {"COMMIT", WORK_COPY, KERNEL_COPY | KERNEL_COMMUNICATES,
                                     .outputs = 1, .run = run_commit};

static int64_t piece_elements(const struct graph *graph)
{
    int64_t side = max64(graph->plan.tiling.tile, PIECE_COLS);
    return min64(side * side, LARGEST_PIECE_BYTES / element_bytes(graph->plan.precision));
}

void staging_lay_out(const struct graph *graph, struct staging *staging, struct carver *pinned)
{
    staging->next = 0;
    for (int i = 0; i < STAGING_BUFFERS; i++)
        staging->buffers[i] =
            carve(pinned, piece_elements(graph) * element_bytes(graph->plan.precision));
}

void landing_lay_out(struct landing *landing, int64_t bytes, struct carver *pinned)
{
    landing->next = 0;
    for (int i = 0; i < LANDING_BUFFERS; i++)
        landing->buffers[i] = carve(pinned, bytes);
}

struct view use_device_block(struct task *task, struct device_block d, bool writes)
{
    struct block b = d.block;
    struct range cols = range(b.cols.begin - d.first_col, b.cols.end - d.first_col);
    task_add_access(task, d.strip.data, b.rows, cols, writes);
    return view_block(d.strip, b.rows.begin, cols.begin, length(b.rows), length(cols));
}

static struct view use_buffer(struct task *task, char *buffer, struct block b, bool writes)
{
    task_add_access(task, buffer, range(0, 1), range(0, 1), writes);
    return view_of(b.matrix->home.precision, buffer, length(b.rows), length(b.cols),
                   length(b.rows));
}

/* Moves `piece` on to the next part of `whole` that one host task copies: down, then across. It
 * starts empty, at the corner of `whole`. A piece that starts on a triangle's diagonal is lower. */
static bool next_piece(const struct graph *graph, struct block whole, struct block *piece)
{
    int64_t elements = piece_elements(graph);
    int64_t height = min64(length(whole.rows), elements / min64(length(whole.cols), PIECE_COLS));
    int64_t row = piece->rows.end;
    piece->shape = SHAPE_FULL;
    if (is_empty(piece->cols) || row == whole.rows.end) {
        piece->cols =
            range(piece->cols.end, min64(piece->cols.end + elements / height, whole.cols.end));
        row = whole.rows.begin;
        if (whole.matrix->home.shape == SHAPE_LOWER && row <= piece->cols.begin) {
            row = piece->cols.begin;
            piece->shape = SHAPE_LOWER;
        }
    }
    piece->rows = range(row, min64(row + height, whole.rows.end));
    return !is_empty(piece->cols);
}

static struct block before_first_piece(struct block whole)
{
    return block(whole.matrix, whole.rows, range(whole.cols.begin, whole.cols.begin));
}

static struct task transfer(const struct kernel *kernel, int place, enum stream_role role)
{
    return (struct task){
        .kernel = kernel, .place = place, .role = role, .priority = PRIORITY_STAGING};
}

void submit_upload(struct graph *graph, struct device_block d)
{
    struct staging *staging = &graph->staging[d.place];
    struct block whole = d.block;
    for (d.block = before_first_piece(whole); next_piece(graph, whole, &d.block);) {
        char *buffer = staging->buffers[staging->next++ % STAGING_BUFFERS];

        struct task task = transfer(&stage, HOST, STREAM_UPLOAD);
        task.operand[0] = use_buffer(&task, buffer, d.block, true);
        task.operand[1] = view_shaped(home_view(d.block), d.block.shape);
        add_home_access(&task, d.block, false);
        engine_submit(&graph->engine, &task);

        task = transfer(&upload, d.place, STREAM_UPLOAD);
        task.operand[0] = use_device_block(&task, d, true);
        task.operand[1] = use_buffer(&task, buffer, d.block, false);
        engine_submit(&graph->engine, &task);
    }
}

void submit_download(struct graph *graph, struct landing *landing, struct device_block d)
{
    unsigned turn = landing->next++ % LANDING_BUFFERS;
    struct block whole = d.block;

    struct task task = transfer(&download, d.place, STREAM_DOWNLOAD);
    task.operand[0] = use_buffer(&task, landing->buffers[turn], whole, true);
    task.operand[1] = use_device_block(&task, d, false);
    task.arrived = &landing->arrived[turn];
    engine_submit(&graph->engine, &task);

    for (struct block piece = before_first_piece(whole); next_piece(graph, whole, &piece);) {
        task = transfer(&commit, HOST, STREAM_DOWNLOAD);
        struct view landed = use_buffer(&task, landing->buffers[turn], whole, false);
        landed =
            view_block(landed, piece.rows.begin - whole.rows.begin,
                       piece.cols.begin - whole.cols.begin, length(piece.rows), length(piece.cols));
        task.operand[0] = home_view(piece);
        task.operand[1] = view_shaped(landed, piece.shape);
        task.arrived = &landing->arrived[turn];
        add_home_access(&task, piece, true);
        engine_submit(&graph->engine, &task);
    }
}
