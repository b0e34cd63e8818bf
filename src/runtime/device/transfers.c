#include "runtime/device/transfers.h"

#include "runtime/device/direct_copies.h"
#include "runtime/device/far_copy.h"
#include "runtime/device/site.h"

/* A piece has at least PIECE_COLS columns where it can, so that a transposing copy moves whole
 * cache lines. */
enum { PIECE_COLS = 16, USUAL_PIECE_BYTES = 4 << 20, MOST_PIECES = 64 };

/* In these two, `user` is the column's entry in matrix.accepted. */

static int64_t run_accept(const struct executor *x, const struct task *task)
{
    (void)x;
    *(atomic_int_least64_t *)task->user = task->number;
    return 0;
}

static int64_t run_commit(const struct executor *x, const struct task *task)
{
    return *(atomic_int_least64_t *)task->user >= task->number ? run_far_copy(x, task) : 0;
}

static const struct kernel stage = {"STAGE", WORK_COPY, TRANSFER, .outputs = 1,
                                    .run = run_far_copy};
static const struct kernel accept = {"ACCEPT", WORK_COPY, TRANSFER, .run = run_accept};
static const struct kernel commit = {"COMMIT", WORK_COPY, KERNEL_COPY | KERNEL_COMMUNICATES,
                                     .outputs = 1, .run = run_commit};

/* A large column takes larger pieces, so that the window holds the copies of several. */
static int64_t piece_elements(struct fleet *fleet)
{
    int64_t side = max64(fleet->plan->tiling.tile, PIECE_COLS);
    int64_t elements =
        min64(side * side, USUAL_PIECE_BYTES / element_bytes(fleet->plan->precision));
    FOR_MATRICES (matrix, fleet)
        elements = max64(elements, matrix->home.rows *
                                       min64(matrix->tiling.tile, matrix->home.cols) / MOST_PIECES);
    return elements;
}

void transfers_lay_out_host(struct fleet *fleet, struct carver *host)
{
    fleet->piece_elements = piece_elements(fleet);
    FOR_MATRICES (matrix, fleet) {
        matrix->accepted = carve(host, top_columns(matrix) * (int64_t)sizeof *matrix->accepted);
        for (int64_t column = 0; matrix->accepted && column < top_columns(matrix); column++)
            matrix->accepted[column] = 0;
    }
    FOR_MATRICES (matrix, fleet)
        if (matrix->use == MATRIX_RECORDS && matrix->companion)
            matrix->accepted = matrix->companion->accepted;
}

/* The first rows of a whole tile column, which come down through a landing buffer. Even in a direct
 * download a diagonal block does, since a copy engine cannot keep to a triangle. */
static struct block landed_part(const struct fleet *fleet, struct block column)
{
    const struct matrix *matrix = column.matrix;
    if (matrix->home_kind == ARRAY_DEVICE)
        column.rows.end = column.rows.begin;
    else if (matrix->home_kind == ARRAY_PINNED && fleet->plan->direct_download)
        column.rows.end = matrix->home.shape == SHAPE_LOWER ? column.cols.end : column.rows.begin;
    return column;
}

static int64_t landed_bytes(const struct fleet *fleet, struct block column)
{
    return scratch_view_bytes(fleet->plan->precision, length(landed_part(fleet, column).rows),
                              length(column.cols));
}

static int64_t largest_landing(const struct fleet *fleet, struct matrix *matrix)
{
    if (!matrix || !is_written(matrix) || matrix->use == MATRIX_ON_HOST)
        return 0;
    return landed_bytes(fleet, block(matrix, range(0, matrix->home.rows),
                                     top_tile(&matrix->tiling, 0, matrix->home.cols)));
}

void transfers_lay_out_pinned(struct fleet *fleet, int place, struct carver *pinned)
{
    struct site *site = &fleet->sites[place];
    int64_t landing = 0;
    FOR_MATRICES (matrix, fleet)
        landing = max64(landing,
                        largest_landing(fleet, matrix) + largest_landing(fleet, matrix->companion));
    for (int i = 0; i < STAGING_BUFFERS; i++)
        site->staging[i] =
            carve(pinned, fleet->piece_elements * element_bytes(fleet->plan->precision));
    for (int i = 0; i < LANDING_BUFFERS; i++)
        site->landing[i] = carve(pinned, landing);
}

/* The block, stored `offset` bytes into a buffer. */
static struct view use_buffer(struct task *task, char *buffer, int64_t offset, struct block b,
                              bool writes)
{
    task_add_access(task, buffer, everything(), everything(), writes);
    return view_of(b.matrix->home.precision, buffer + offset, length(b.rows), length(b.cols),
                   length(b.rows));
}

/* Moves `piece` on to the next part of `whole` that one host task copies: down, then across. It
 * starts empty, at the corner of `whole`. A piece that starts on a triangle's diagonal is lower. */
static bool next_piece(const struct fleet *fleet, struct block whole, struct block *piece)
{
    int64_t elements = fleet->piece_elements;
    int64_t height = min64(length(whole.rows), elements / min64(length(whole.cols), PIECE_COLS));
    int64_t row = piece->rows.end;
    piece->shape = SHAPE_FULL;
    if (is_empty(piece->cols) || row == whole.rows.end) {
        piece->cols =
            range(piece->cols.end, min64(piece->cols.end + elements / height, whole.cols.end));
        row = whole.rows.begin;
        struct column_top top = column_top(whole.matrix, piece->cols.begin);
        if (top.on_diagonal && row <= top.row) {
            row = top.row;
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

void submit_upload(struct fleet *fleet, struct device_block d)
{
    struct site *site = &fleet->sites[d.place];
    struct block whole = d.block;
    if (whole.matrix->home_kind != ARRAY_PAGEABLE) {
        submit_direct_copy(fleet, d, STREAM_UPLOAD);
        return;
    }
    for (d.block = before_first_piece(whole); next_piece(fleet, whole, &d.block);) {
        char *buffer = site->staging[site->staged++ % STAGING_BUFFERS];

        struct task task = transfer_task(&stage, HOST, STREAM_UPLOAD);
        task.operand[0] = use_buffer(&task, buffer, 0, d.block, true);
        task.operand[1] = view_shaped(home_view(d.block), d.block.shape);
        add_home_access(&task, d.block, false);
        engine_submit(fleet->engine, &task);

        task = transfer_task(&upload_kernel, d.place, STREAM_UPLOAD);
        task.operand[0] = use_device_block(&task, d, true);
        task.operand[1] = use_buffer(&task, buffer, 0, d.block, false);
        engine_submit(fleet->engine, &task);
    }
}

static void download_part(struct fleet *fleet, struct device_block d, char *buffer, int64_t offset)
{
    struct device_block rest = d;
    d.block = landed_part(fleet, d.block);
    rest.block.rows.begin = d.block.rows.end;
    if (!is_empty(d.block.rows)) {
        struct task task = transfer_task(&download_kernel, d.place, STREAM_DOWNLOAD);
        task.operand[0] = use_buffer(&task, buffer, offset, d.block, true);
        task.operand[1] = use_device_block(&task, d, false);
        engine_submit(fleet->engine, &task);
    }
    submit_direct_copy(fleet, rest, STREAM_DOWNLOAD);
}

static struct task decision_on(const struct fleet *fleet, const struct kernel *kernel,
                               struct block column)
{
    struct task task = transfer_task(kernel, HOST, STREAM_DOWNLOAD);
    task.user = &column.matrix->accepted[column.cols.begin / column.matrix->tiling.tile];
    task.number = fleet->submitted + 1;
    return task;
}

static void commit_part(struct fleet *fleet, struct block column, char *buffer, int64_t offset)
{
    struct block whole = landed_part(fleet, column);
    for (struct block piece = before_first_piece(whole);
         !is_empty(whole.rows) && next_piece(fleet, whole, &piece);) {
        struct task task = decision_on(fleet, &commit, column);
        struct view landed = view_block(
            use_buffer(&task, buffer, offset, whole, false), piece.rows.begin - whole.rows.begin,
            piece.cols.begin - whole.cols.begin, length(piece.rows), length(piece.cols));
        task.operand[0] = home_view(piece);
        task.operand[1] = view_shaped(landed, piece.shape);
        add_home_access(&task, piece, true);
        engine_submit(fleet->engine, &task);
    }
}

/* ACCEPT reads the strip so that it follows the report of the column's pivots, and the home so that
 * it follows direct downloads. It writes the fleet so that it follows the ACCEPT before. */
void submit_download(struct fleet *fleet, const struct shipment *shipment)
{
    const struct device_block *parts = shipment->parts;
    struct site *site = &fleet->sites[parts[0].place];
    char *buffer = site->landing[site->landed++ % LANDING_BUFFERS];
    int64_t second = landed_bytes(fleet, parts[0].block);
    for (int i = 0; i < shipment->count; i++)
        download_part(fleet, parts[i], buffer, i * second);

    struct task task = decision_on(fleet, &accept, parts[0].block);
    use_buffer(&task, buffer, 0, parts[0].block, true);
    use_device_block(&task, parts[0], false);
    for (int i = 0; i < shipment->count; i++)
        add_home_access(&task, parts[i].block, false);
    task_add_access(&task, fleet, everything(), everything(), true);
    engine_submit(fleet->engine, &task);

    for (int i = 0; i < shipment->count; i++)
        commit_part(fleet, parts[i].block, buffer, i * second);
}
