#include "runtime/device/direct_copies.h"

static int64_t run_upload(const struct executor *outer, const struct task *task)
{
    struct executor x = *outer;
    struct view to = task->operand[0], from = view_stored(task->operand[1]);
    bool turns = task->operand[1].adjoint;
    struct view target = turns ? scratch_view(&x, from.precision, from.rows, from.cols) : to;
    plugin_get()->driver->upload(x.stream, from, target);
    if (turns)
        x.ops->copy(&x, view_adjoint(target), to);
    return 0;
}

/* The block in scratch, as its adjoint is stored. */
static struct view turned(struct executor *x, struct view block)
{
    struct view copy = scratch_view(x, block.precision, block.cols, block.rows);
    x->ops->copy(x, view_adjoint(view_shaped(block, SHAPE_FULL)), copy);
    return view_shaped(copy, shape_mirrored(block.shape));
}

static int64_t run_download(const struct executor *outer, const struct task *task)
{
    struct executor x = *outer;
    struct view to = task->operand[0], from = task->operand[1];
    plugin_get()->driver->download(x.stream, to.adjoint ? turned(&x, from) : from, view_stored(to));
    return 0;
}

/* One side is an adjoint. A triangle, which only goes back, cannot be turned and clipped at once.
 */
static int64_t run_transpose(const struct executor *outer, const struct task *task)
{
    struct executor x = *outer;
    struct view to = task->operand[0], from = task->operand[1];
    if (from.shape != SHAPE_FULL)
        from = turned(&x, from);
    else if (to.adjoint)
        from = view_adjoint(from);
    x.ops->copy(&x, from, view_stored(to));
    return 0;
}

static int64_t run_peer_copy(const struct executor *x, const struct task *task)
{
    plugin_get()->driver->copy_from_peer(x->stream, task->operand[1], task->operand[0]);
    return 0;
}

const struct kernel upload_kernel = {"UPLOAD", WORK_UPLOAD, TRANSFER, .outputs = 1,
                                     .run = run_upload};
const struct kernel download_kernel = {"DOWNLOAD", WORK_DOWNLOAD, TRANSFER, .outputs = 1,
                                       .run = run_download};
static const struct kernel direct_kernel = {
    "DOWNLOAD", WORK_DOWNLOAD, TRANSFER | KERNEL_IRREVERSIBLE, .outputs = 1, .run = run_download};
static const struct kernel transpose_kernel = {"TRANSPOSE", WORK_COPY, TRANSFER, .outputs = 1,
                                               .run = run_transpose};
static const struct kernel peer_kernel = {"PEER", WORK_UPLOAD, TRANSFER, .outputs = 1,
                                          .run = run_peer_copy};

/* A tile to turn. A triangle's copy takes another. */
int64_t direct_scratch(struct fleet *fleet, enum stream_role role)
{
    int64_t bytes = 0;
    FOR_MATRICES (matrix, fleet) {
        struct view home = matrix->home;
        int64_t tile = scratch_view_bytes(home.precision, min64(matrix->tiling.tile, home.cols),
                                          min64(matrix->tiling.tile, home.rows));
        bool up = role == STREAM_UPLOAD;
        if (home.adjoint && matrix->home_kind == ARRAY_PINNED &&
            (up || fleet->plan->direct_download))
            bytes = max64(bytes, tile);
        if (home.adjoint && matrix->home_kind == ARRAY_DEVICE && home.shape != SHAPE_FULL && !up)
            bytes = max64(bytes, 2 * tile);
    }
    return bytes;
}

/* The rows from `from` that one task moves. Only a diagonal block on its way down has a shape.
 * Pieces are short, since a kernel that is enqueued behind a long copy holds up its stream. */
static struct block piece_from(const struct fleet *fleet, struct block whole, int64_t from, bool up)
{
    const struct matrix *matrix = whole.matrix;
    if (!up && matrix->home.shape == SHAPE_LOWER && from == whole.cols.begin)
        return lower(block(whole.matrix, whole.cols, whole.cols));
    int64_t rows = matrix->home_kind == ARRAY_DEVICE ? length(whole.rows)
                   : matrix->home.adjoint
                       ? matrix->tiling.tile
                       : max64(matrix->tiling.tile, fleet->piece_elements / matrix->tiling.tile);
    return block(whole.matrix, range(from, min64(from + rows, whole.rows.end)), whole.cols);
}

void submit_direct_copy(struct fleet *fleet, struct device_block d, enum stream_role role)
{
    struct block whole = d.block;
    bool up = role == STREAM_UPLOAD;
    const struct kernel *kernel = whole.matrix->home_kind == ARRAY_DEVICE ? &transpose_kernel
                                  : up                                    ? &upload_kernel
                                                                          : &direct_kernel;
    for (int64_t row = whole.rows.begin; row < whole.rows.end; row = d.block.rows.end) {
        d.block = piece_from(fleet, whole, row, up);
        struct task task = transfer_task(kernel, d.place, role);
        task.operand[!up] = view_shaped(use_device_block(&task, d, up), d.block.shape);
        task.operand[up] = home_view(d.block);
        add_home_access(&task, d.block, !up);
        engine_submit(fleet->engine, &task);
    }
}

void submit_peer_copy(struct fleet *fleet, struct device_block from, struct device_block to)
{
    struct task task = transfer_task(&peer_kernel, to.place, STREAM_UPLOAD);
    task.operand[0] = use_device_block(&task, to, true);
    task.operand[1] = use_device_block(&task, from, false);
    engine_submit(fleet->engine, &task);
}
