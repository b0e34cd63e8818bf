/* The data-movement tasks. Each moves one chunk of a block, which may be empty. */
#include "scratchpad/products/job.h"

/* A chunk is whole columns of the view as it is stored. */
static struct rectangle chunk_of(const struct product_job *job, struct view v, int chunk)
{
    int64_t all = view_stored(v).cols, width = ceil_div(all, job->chunks);
    int64_t first = min64(chunk * width, all), count = min64(width, all - first);
    return v.adjoint ? (struct rectangle){first, 0, count, v.cols}
                     : (struct rectangle){0, first, v.rows, count};
}

static bool is_empty(struct rectangle r)
{
    return r.rows == 0 || r.cols == 0;
}

static const char *pack(const struct product_job *job, const struct operand *from, struct view to)
{
    struct accesses accesses = {{to, from->view}, 2, 1};
    if (operand_is_mirrored(from))
        accesses_add(&accesses, from->mirror);
    const char *cause = accesses_begin(job->pad, &accesses);
    if (cause)
        return cause;
    operand_pack(job->algebra, from, to);
    return accesses_end(job->pad, &accesses);
}

/* The tasks take turns between the sides. */
const char *task_fetch(struct product_job *job, int64_t step, int task)
{
    enum side side = task % SIDES;
    enum route route = job_route(job, step, side);
    if (route < PACKED)
        return NULL;
    struct operand source = job_source(job, step, side);
    struct operand local = job_buffered(job, step, side, job->local);
    struct rectangle r = chunk_of(job, local.view, task / SIDES);
    if (is_empty(r))
        return NULL;
    struct transfers *pending = &job->fetches[step % 2][task];
    if (route == LANDED) {
        const char *cause =
            transfer_get(job->pad, view_at(source.view, r), view_at(local.view, r), pending);
        if (cause || !operand_is_mirrored(&source))
            return cause;
        return transfer_get(job->pad, view_at(source.mirror, r), view_at(local.mirror, r), pending);
    }
    source = operand_block(&source, r);
    if (route == PACKED)
        return pack(job, &source, view_at(local.view, r));
    struct view staged = view_at(job_buffered(job, step, side, job->staging).view, r);
    operand_pack(job->algebra, &source, staged);
    return transfer_get(job->pad, staged, view_at(local.view, r), pending);
}

/* Every computation task reads B, so it is completed here, once. A is completed as it is packed. */
const char *task_fetched(struct product_job *job, int64_t step, int task)
{
    const char *cause = transfers_wait(job->pad, &job->fetches[step % 2][task]);
    if (cause || task % SIDES != SIDE_B || job->plan->routes[SIDE_B] != LANDED ||
        job->product->solve)
        return cause;
    struct operand b = job_buffered(job, step, SIDE_B, job->local);
    struct rectangle r = chunk_of(job, b.view, task / SIDES);
    if (is_empty(r) || (b.structure == GENERAL && factor_is(b.factor, 1)))
        return NULL;
    b = operand_part(&b, r);
    struct accesses accesses = {{b.view, b.mirror}, 1 + operand_is_mirrored(&b), 1};
    if ((cause = accesses_begin(job->pad, &accesses)))
        return cause;
    operand_settle(job->algebra, &b);
    return accesses_end(job->pad, &accesses);
}

/* Some columns of a block of C, in each place that they pass through. */
struct chunk {
    struct view global, staged, local;
    struct band band;
    struct transfers *pending;
};

static struct chunk chunk_of_c(struct product_job *job, int64_t block, int task)
{
    struct rectangle whole = job_block(job, block);
    struct view global = view_at(job->product->c, whole);
    struct rectangle r = chunk_of(job, global, task);
    struct chunk chunk = {.global = view_at(global, r),
                          .local = view_at(job_buffered_c(job, block, job->local), r),
                          .band = band_from(band_of(job->product->c), whole.row, whole.col + r.col),
                          .pending = &job->blocks[block % 2][task]};
    if (job->plan->c_route == STAGED)
        chunk.staged = view_at(job_buffered_c(job, block, job->staging), r);
    return chunk;
}

const char *task_load(struct product_job *job, int64_t block, int task)
{
    struct chunk c = chunk_of_c(job, block, task);
    if (view_is_empty(c.global))
        return NULL;
    if (!c.staged.data)
        return transfer_get(job->pad, c.global, c.local, c.pending);
    struct operand scaled = operand_of(c.global, GENERAL);
    scaled.factor = job->product->beta;
    operand_pack(job->algebra, &scaled, c.staged);
    return transfer_get(job->pad, c.staged, c.local, c.pending);
}

const char *task_loaded(struct product_job *job, int64_t block, int task)
{
    return transfers_wait(job->pad, &job->blocks[block % 2][task]);
}

const char *task_store(struct product_job *job, int64_t block, int task)
{
    struct chunk c = chunk_of_c(job, block, task);
    if (view_is_empty(c.global))
        return NULL;
    return c.staged.data ? transfer_put(job->pad, c.local, band_everything(), c.staged, c.pending)
                         : transfer_put(job->pad, c.local, c.band, c.global, c.pending);
}

const char *task_stored(struct product_job *job, int64_t block, int task)
{
    const struct product *p = job->product;
    struct chunk c = chunk_of_c(job, block, task);
    const char *cause = transfers_wait(job->pad, c.pending);
    if (cause || !c.staged.data || view_is_empty(c.global))
        return cause;
    scale_band(job->algebra, c.global, c.band, p->solve ? FACTOR_ZERO : p->beta, false);
    add_band(job->algebra, c.staged, c.band, c.global);
    if (p->real_diagonal)
        set_diagonal(job->algebra, c.global, c.band, false);
    return NULL;
}
