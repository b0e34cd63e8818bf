#include "scratchpad/products/job.h"

/* A triangle's columns are taken in pairs from both ends, each pair holding down + 1 blocks. */
struct rectangle job_block(const struct product_job *job, int64_t block)
{
    struct view c = job->product->c;
    int64_t down = ceil_div(c.rows, job->plan->rows), i = block % down, j = block / down;
    if (c.shape != SHAPE_FULL) {
        int64_t pair = block / (down + 1), along = block % (down + 1);
        int64_t far = along < down - pair ? pair + along : along - 1;
        int64_t near = along < down - pair ? pair : down - 1 - pair;
        i = c.shape == SHAPE_LOWER ? far : near;
        j = c.shape == SHAPE_LOWER ? near : far;
    }
    int64_t row = i * job->plan->rows, col = j * job->plan->cols;
    return (struct rectangle){row, col, min64(job->plan->rows, c.rows - row),
                              min64(job->plan->cols, c.cols - col)};
}

static struct view lying_as(struct view model, char *memory)
{
    struct view stored = view_stored(model);
    struct view v = plain_view(model.precision, memory, stored.rows, stored.cols);
    return model.adjoint ? view_adjoint(v) : v;
}

struct view job_buffered_c(const struct product_job *job, int64_t block, char *memory)
{
    struct rectangle r = job_block(job, block);
    return plain_view(job->product->c.precision, memory + job->plan->layout.c[block % 2], r.rows,
                      r.cols);
}

static const struct operand *term_of(const struct product_job *job, int64_t step)
{
    const struct product *p = job->product;
    return p->operands[step % job->steps * p->terms / job->steps];
}

enum route job_route(const struct product_job *job, int64_t step, enum side side)
{
    const ashlar_scratchpad *pad = job->session->pad;
    enum route route = job->plan->routes[side];
    bool resident = route == LANDED && job->product->terms > 1 &&
                    !pad->dma.is_global(pad->state, term_of(job, step)[side].view.data);
    return resident ? IN_PLACE : route;
}

struct operand job_source(const struct product_job *job, int64_t step, enum side side)
{
    const struct product *p = job->product;
    struct rectangle r = job_block(job, step / job->steps);
    int64_t first = step % (job->steps / p->terms) * job->plan->depth;
    int64_t depth = min64(job->plan->depth, product_depth(p) - first);
    return operand_block(&term_of(job, step)[side],
                         side == SIDE_A ? (struct rectangle){r.row, first, r.rows, depth}
                                        : (struct rectangle){first, r.col, depth, r.cols});
}

struct operand job_buffered(const struct product_job *job, int64_t step, enum side side,
                            char *memory)
{
    const struct layout *layout = &job->plan->layout;
    enum route route = job_route(job, step, side);
    struct operand o = job_source(job, step, side);
    if (route == IN_PLACE)
        return o;
    struct view v = o.view;
    char *buffer = memory + layout->operands[step % 2][side];
    if (route == LANDED) {
        o.view = lying_as(v, buffer);
        if (operand_is_mirrored(&o))
            o.mirror = lying_as(o.mirror, memory + layout->mirrors[step % 2][side]);
        return o;
    }
    o.view = plain_view(v.precision, buffer, v.rows, v.cols);
    o.conjugate = false;
    o.factor = FACTOR_ONE;
    return o;
}

static bool run_task(void *work, enum stage stage, int64_t set, int task, int thread)
{
    struct product_job *job = work;
    ashlar_region regions[MOST_REGIONS];
    struct accesses held = {job->session, regions, 0};
    if (stage == COMPUTE)
        task_compute(job, set, task, thread, &held);
    else
        task_move(job, stage, set, task, &held);
    accesses_end(&held);
    return !job->session->failure;
}

/* An accelerator's block starts from zero, and meets C only on its way back. */
static void count_tasks(const struct product_job *job, int tasks[STAGES])
{
    const struct plan *plan = job->plan;
    const struct product *p = job->product;
    enum route farthest = max64(plan->routes[SIDE_A], plan->routes[SIDE_B]);
    bool loads = p->solve || (plan->c_route == LANDED && !factor_is(p->beta, 0));
    tasks[FETCH] = farthest >= PACKED ? SIDES * job->chunks : 0;
    tasks[FETCHED] = farthest >= LANDED ? tasks[FETCH] : 0;
    tasks[COMPUTE] = (int)(plan->down * plan->across);
    tasks[STORE] = tasks[STORED] = plan->c_route >= LANDED ? job->chunks : 0;
    tasks[LOAD] = tasks[LOADED] = loads ? tasks[STORE] : 0;
}

/* One thread's blocks, each from its load to its store. The static schedule deals them out. */
static void run_apart(void *pipeline, int64_t thread)
{
    struct pipeline *p = pipeline;
    struct product_job job = *(struct product_job *)p->work;
    job.local += thread * (job.plan->layout.bytes / p->threads);
    for (int64_t dealt = thread; !job.session->failure; dealt += p->threads) {
        int64_t block = job.barriers ? dealt : p->queues[COMPUTE].issued++;
        if (block >= p->blocks)
            break;
        for (enum stage stage = LOAD; p->tasks[LOAD] && stage <= LOADED; stage++)
            run_task(&job, stage, block, 0, 0);
        for (int64_t step = 0; step < job.steps && !job.session->failure; step++)
            run_task(&job, COMPUTE, block * job.steps + step, 0, 0);
        run_task(&job, STORE, block, 0, 0);
        run_task(&job, STORED, block, 0, 0);
    }
}

void job_run(struct product_job *job)
{
    struct session *session = job->session;
    const struct plan *plan = job->plan;
    job->steps = max64(job->product->terms * ceil_div(product_depth(job->product), plan->depth), 1);
    job->barriers = session->pad->options[ASHLAR_SCRATCHPAD_SCHEDULE] == ASHLAR_SCHEDULE_BARRIERS;
    job->chunks = plan->apart ? 1 : (int)min64(plan->first_helpers, MOST_CHUNKS);
    struct pipeline pipeline = {.blocks = plan->blocks,
                                .steps = job->steps,
                                .threads = plan->threads,
                                .helpers = plan->helpers,
                                .first_helpers = plan->first_helpers,
                                .run = run_task,
                                .work = job};
    count_tasks(job, pipeline.tasks);
    *(plan->c_route == STAGED ? &session->device_tasks : &session->host_tasks) +=
        pipeline.blocks * pipeline.steps * pipeline.tasks[COMPUTE];

    void (*together)(void *, int64_t) = job->barriers ? run_with_barriers : percolate;
    run_on_threads(session, plan->threads, plan->apart ? run_apart : together, &pipeline);

    for (int buffer = 0; session->failure && buffer < 2; buffer++) {
        for (int task = 0; task < pipeline.tasks[FETCHED]; task++)
            transfers_wait(session, &job->fetches[buffer][task]);
        for (int task = 0; task < pipeline.tasks[STORED]; task++)
            transfers_wait(session, &job->blocks[buffer][task]);
    }
}
