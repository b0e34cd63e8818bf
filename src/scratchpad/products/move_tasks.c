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

/* The two views lie alike. */
static void move(const struct product_job *job, enum direction direction, struct view from,
                 struct view to, struct transfers *pending)
{
    transfer_start(job->session, direction, region_of(from), region_of(to), pending);
}

/* The tasks take turns between the sides. */
static void fetch(struct product_job *job, int64_t step, int task, struct accesses *held)
{
    enum side side = task % SIDES;
    enum route route = job_route(job, step, side);
    if (route < PACKED)
        return;
    struct operand source = job_source(job, step, side);
    struct operand local = job_buffered(job, step, side, job->local);
    struct rectangle r = chunk_of(job, local.view, task / SIDES);
    struct view to = view_at(local.view, r);
    if (view_is_empty(to))
        return;
    struct transfers *pending = &job->fetches[step % 2][task];
    if (route == LANDED) {
        move(job, GET, view_at(source.view, r), to, pending);
        if (operand_is_mirrored(&source))
            move(job, GET, view_at(source.mirror, r), view_at(local.mirror, r), pending);
        return;
    }
    source = operand_block(&source, r);
    if (route == PACKED) {
        if (may_touch(held, ASHLAR_ACCESS_WRITE, to) && may_read(held, &source))
            operand_pack(job->algebra, &source, to);
    } else {
        struct view staged = view_at(job_buffered(job, step, side, job->staging).view, r);
        operand_pack(job->algebra, &source, staged);
        move(job, GET, staged, to, pending);
    }
}

/* Every computation task reads B, so it is completed here, once. A is completed as it is packed. */
static void fetched(struct product_job *job, int64_t step, int task, struct accesses *held)
{
    transfers_wait(job->session, &job->fetches[step % 2][task]);
    if (job->session->failure || task % SIDES != SIDE_B || job->plan->routes[SIDE_B] != LANDED ||
        job->product->solve)
        return;
    struct operand b = job_buffered(job, step, SIDE_B, job->local);
    b = operand_part(&b, chunk_of(job, b.view, task / SIDES));
    if (view_is_empty(b.view) || (b.structure == GENERAL && factor_is(b.factor, 1)))
        return;
    if (may_touch(held, ASHLAR_ACCESS_WRITE, b.view) && may_read(held, &b))
        operand_settle(job->algebra, &b);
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

static struct rectangle band_column(struct band band, int64_t j, int64_t rows)
{
    int64_t first = band_first_row(band, j);
    return (struct rectangle){first, j, band_end_row(band, j, rows) - first, 1};
}

static void load(const struct product_job *job, const struct chunk *c)
{
    if (c->staged.data) {
        struct operand scaled = operand_of(c->global, GENERAL);
        scaled.factor = job->product->beta;
        operand_pack(job->algebra, &scaled, c->staged);
    }
    move(job, GET, c->staged.data ? c->staged : c->global, c->local, c->pending);
}

/* Only the band of C is written. */
static void store(const struct product_job *job, const struct chunk *c)
{
    if (c->staged.data || band_covers(c->band, c->local.rows, c->local.cols)) {
        move(job, PUT, c->local, c->staged.data ? c->staged : c->global, c->pending);
        return;
    }
    for (int64_t j = 0; j < c->local.cols; j++) {
        struct rectangle r = band_column(c->band, j, c->local.rows);
        if (r.rows > 0)
            move(job, PUT, view_at(c->local, r), view_at(c->global, r), c->pending);
    }
}

static void add_staged(const struct product_job *job, const struct chunk *c)
{
    const struct product *p = job->product;
    scale_band(job->algebra, c->global, c->band, p->solve ? FACTOR_ZERO : p->beta, false);
    for (int64_t j = 0; j < c->global.cols; j++) {
        struct rectangle r = band_column(c->band, j, c->global.rows);
        if (r.rows > 0)
            job->algebra->kernels->add(NULL, 1, view_at(c->staged, r), view_at(c->global, r));
    }
    if (p->real_diagonal)
        set_diagonal(job->algebra, c->global, c->band, false);
}

static void move_c(struct product_job *job, enum stage stage, int64_t block, int task)
{
    struct chunk c = chunk_of_c(job, block, task);
    if (view_is_empty(c.global))
        return;
    if (stage == LOAD)
        load(job, &c);
    else if (stage == STORE)
        store(job, &c);
    else
        transfers_wait(job->session, c.pending);
    if (stage == STORED && c.staged.data && !job->session->failure)
        add_staged(job, &c);
}

void task_move(struct product_job *job, enum stage stage, int64_t set, int task,
               struct accesses *held)
{
    if (stage == FETCH)
        fetch(job, set, task, held);
    else if (stage == FETCHED)
        fetched(job, set, task, held);
    else
        move_c(job, stage, set, task);
}
