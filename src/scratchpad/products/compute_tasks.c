/* The computation tasks. Each applies one step to one part of a block of C. */
#include "scratchpad/products/job.h"

struct part {
    struct rectangle within; /* the block */
    struct view c;
    struct band band;
    bool first; /* of the block's steps */
    char *own;
    struct accesses *held;
};

static void compute_on_device(const struct product_job *job, int64_t step)
{
    const struct product *p = job->product;
    struct view c = job_buffered_c(job, step / job->steps, job->local), sides[SIDES] = {{0}};
    for (enum side side = SIDE_A; side < SIDES; side++)
        if (job->plan->routes[side] != UNUSED)
            sides[side] = job_buffered(job, step, side, job->local).view;
    ashlar_block_operation operation = {
        .operation = step % job->steps ? ASHLAR_OPERATION_MULTIPLY_ADD : ASHLAR_OPERATION_MULTIPLY,
        .precision = "sdcz"[c.precision],
        .m = c.rows,
        .n = c.cols,
        .k = max64(sides[SIDE_A].cols, sides[SIDE_B].rows),
        .a = sides[SIDE_A].data,
        .b = sides[SIDE_B].data,
        .c = c.data,
        .lda = sides[SIDE_A].ld,
        .ldb = sides[SIDE_B].ld,
        .ldc = c.ld};
    if (p->solve) {
        operation.operation =
            p->triangle == SIDE_A ? ASHLAR_OPERATION_SOLVE_LEFT : ASHLAR_OPERATION_SOLVE_RIGHT;
        operation.uplo = operand_shape(&p->operands[0][p->triangle]) == SHAPE_LOWER ? 'L' : 'U';
    }
    const ashlar_scratchpad *pad = job->session->pad;
    ashlar_event event;
    if (session_note(job->session, pad->dma.compute(pad->state, &operation, &event)))
        session_note(job->session, pad->dma.wait(pad->state, event));
}

/* conj(T) X = C is T conj(X) = conj(C), and T X = C is X^H T^H = C^H. */
static void solve(const struct product_job *job, int64_t step, const struct part *part)
{
    const struct product *p = job->product;
    struct operand t = job_buffered(job, step, p->triangle, job->local);
    ashlar_region own = {part->own, job->plan->layout.own_bytes, 1, job->plan->layout.own_bytes};
    if (!access_begin(part->held, ASHLAR_ACCESS_WRITE, own) || !may_read(part->held, &t))
        return;
    struct view triangle = operand_triangle(&t);
    struct factor beta = {p->beta.re, t.conjugate ? -p->beta.im : p->beta.im, NULL};
    bool left = p->triangle == SIDE_A;
    scale_band(job->algebra, part->c, part->band, beta, t.conjugate);
    job->algebra->kernels->solve(&(struct executor){.scratch = part->own},
                                 left ? view_adjoint(triangle) : triangle,
                                 left ? view_adjoint(part->c) : part->c);
    scale_band(job->algebra, part->c, part->band, FACTOR_ONE, t.conjugate);
}

/* Each strip of B is used while the packing has left it in the nearest cache. */
static void multiply_in_strips(const struct product_job *job, const struct operand *b,
                               struct block_product q, struct view strip)
{
    const struct block_product whole = q;
    for (int64_t col = 0; col < b->view.cols; col += strip.cols) {
        struct rectangle r = {0, col, strip.rows, min64(strip.cols, b->view.cols - col)};
        q.c_band = band_from(whole.c_band, 0, col);
        q.b_band = band_from(whole.b_band, 0, col);
        q.c = view_cols(whole.c, col, r.cols);
        q.b = view_cols(strip, 0, r.cols);
        q.conjugate_b = false;
        struct operand source = operand_block(b, r);
        operand_pack(job->algebra, &source, q.b);
        job->algebra->kernels->multiply(&q);
    }
}

static void multiply(const struct product_job *job, int64_t step, const struct part *part)
{
    struct rectangle r = part->within;
    struct operand a = job_buffered(job, step, SIDE_A, job->local);
    struct operand b = job_buffered(job, step, SIDE_B, job->local);
    a = operand_block(&a, (struct rectangle){r.row, 0, r.rows, a.view.cols});
    b = operand_part(&b, (struct rectangle){0, r.col, b.view.rows, r.cols});
    struct algebra algebra = *job->algebra;
    algebra.alpha = part->first ? job->product->beta.element : NULL;
    struct block_product q = {.a = job->plan->packs_a ? packed_view(job->algebra, part->own, a.view)
                                                      : a.view,
                              .b = b.view,
                              .c = part->c,
                              .a_band = operand_extent(&a),
                              .b_band = operand_extent(&b),
                              .c_band = part->band,
                              .alpha = 1,
                              .add = !part->first || !factor_is(job->product->beta, 0),
                              .conjugate_b = b.conjugate,
                              .algebra = algebra.semiring ? &algebra : NULL};
    if (!a.factor.element && a.factor.im == 0) {
        q.alpha = a.factor.re;
        a.factor = FACTOR_ONE;
    }
    if ((job->plan->packs_a && !may_touch(part->held, ASHLAR_ACCESS_WRITE, q.a)) ||
        !may_read(part->held, &a))
        return;
    struct view strip = {0};
    if (job->plan->strip_cols)
        strip = plain_view(b.view.precision, job->local + job->plan->layout.strip, b.view.rows,
                           min64(job->plan->strip_cols, r.cols));
    if (strip.cols ? !may_touch(part->held, ASHLAR_ACCESS_WRITE, strip) || !may_read(part->held, &b)
                   : !may_touch(part->held, ASHLAR_ACCESS_READ, q.b))
        return;
    if (job->plan->packs_a)
        operand_pack(job->algebra, &a, q.a);
    if (part->first && q.add && !algebra.alpha)
        scale_band(job->algebra, part->c, part->band, job->product->beta, false);
    if (strip.cols)
        multiply_in_strips(job, &b, q, strip);
    else
        job->algebra->kernels->multiply(&q);
}

/* An accelerator is not told when the host only scales C. */
static void update(const struct product_job *job, int64_t step, const struct part *part)
{
    const struct product *p = job->product;
    if (!job->session->pad->dma.compute && !may_touch(part->held, ASHLAR_ACCESS_WRITE, part->c))
        return;
    if (p->solve)
        solve(job, step, part);
    else if (p->terms)
        multiply(job, step, part);
    else
        scale_band(job->algebra, part->c, part->band, p->beta, false);
    if (p->real_diagonal)
        set_diagonal(job->algebra, part->c, part->band, false);
}

/* Where share number `share` starts, when whole tiles are dealt out with the odd ones first. */
static int64_t start_of_share(int64_t size, int64_t tile, int64_t shares, int64_t share)
{
    int64_t tiles = ceil_div(size, tile);
    return min64((tiles / shares * share + min64(share, tiles % shares)) * tile, size);
}

/* Where a lower triangle makes the parts unequal, the longest go first. */
static struct rectangle part_of_block(const struct product_job *job, struct rectangle block,
                                      int task)
{
    const struct product *p = job->product;
    int64_t down = job->plan->down, across = job->plan->across;
    int64_t tile_rows = job->algebra->kernels->tile_rows,
            tile_cols = job->algebra->kernels->tile_cols;
    bool upward = p->c.shape == SHAPE_LOWER ||
                  (p->triangle == SIDE_A && operand_shape(&p->operands[0][SIDE_A]) == SHAPE_LOWER);
    int64_t i = upward ? down - 1 - task / across : task / across, j = task % across;
    int64_t row = start_of_share(block.rows, tile_rows, down, i);
    int64_t col = start_of_share(block.cols, tile_cols, across, j);
    return (struct rectangle){row, col, start_of_share(block.rows, tile_rows, down, i + 1) - row,
                              start_of_share(block.cols, tile_cols, across, j + 1) - col};
}

void task_compute(const struct product_job *job, int64_t step, int task, int thread,
                  struct accesses *held)
{
    const struct plan *plan = job->plan;
    const struct product *p = job->product;
    if (plan->c_route == STAGED) {
        compute_on_device(job, step);
        return;
    }
    struct rectangle block = job_block(job, step / job->steps), r = part_of_block(job, block, task);
    struct part part = {.within = r,
                        .held = held,
                        .band = band_from(band_of(p->c), block.row + r.row, block.col + r.col),
                        .first = step % job->steps == 0};
    if (r.rows == 0 || r.cols == 0 || band_misses(part.band, r.rows, r.cols))
        return;
    part.c = view_at(plan->c_route == LANDED ? job_buffered_c(job, step / job->steps, job->local)
                                             : view_at(p->c, block),
                     r);
    if (plan->layout.own_bytes)
        part.own = job->local + plan->layout.own + thread * plan->layout.own_bytes;
    update(job, step, &part);
}
