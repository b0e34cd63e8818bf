/* The core's surroundings on Linux: contexts and their threads, the environment, the heap. */
#include "scratchpad/hosted.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "api/direct.h"
#include "api/passes.h"
#include "base/element.h"
#include "base/errors.h"
#include "base/process.h"
#include "base/pthread_cancel.h"
#include "base/stack.h"
#include "base/topology.h"
#include "kernels_cpu/kernel_sets.h"
#include "runtime/graph/resources.h"
#include "runtime/schedule/parallel_loop.h"
#include "scratchpad/dma/back_ends.h"
#include "scratchpad/own_default.h"
#include "scratchpad/pool.h"
#include "scratchpad/short_path.h"

/* A smaller call looks at the job's CPUs only if it comes to use workers. */
enum { SMALL_ORDER = 64 };

static inline ashlar_context *context_of(const ashlar_scratchpad *pad)
{
    return ((const struct hosted_scratchpad *)pad)->context;
}

static const ashlar_dma *const built_in[] = {&direct_dma, &memcpy_dma, &threads_dma, &strict_dma,
                                             &cuda_dma};

const ashlar_dma *ashlar_dma_named(const char *name)
{
    for (size_t i = 0; name && i < sizeof built_in / sizeof(void *); i++)
        if (strcasecmp(name, built_in[i]->name) == 0)
            return built_in[i];
    return NULL;
}

/* A copy of a built-in table with some entries replaced still starts as that one does. */
static bool is_built_in(const ashlar_dma *dma)
{
    for (size_t i = 0;
         dma->size >= (int64_t)offsetof(ashlar_dma, watch) && i < sizeof built_in / sizeof(void *);
         i++)
        if (dma->init == built_in[i]->init)
            return true;
    return false;
}

static ashlar_status read_variables(const ashlar_dma **dma, int64_t *bytes)
{
    const char *name = getenv("ASHLAR_DMA"), *size = getenv("ASHLAR_SCRATCHPAD");
    bool automatic = !name || !*name || strcasecmp(name, "auto") == 0;
    if (!*dma && !(*dma = automatic ? &direct_dma : ashlar_dma_named(name)))
        return fail(ASHLAR_ERROR_SETTING,
                    "ASHLAR_DMA is \"%.80s\", but must be direct, memcpy, threads, strict or cuda",
                    name);
    if (*bytes == ASHLAR_AUTO && size && option_parse(ASHLAR_OPTION_GPU_MEMORY, size, bytes))
        return fail(
            ASHLAR_ERROR_SETTING,
            "ASHLAR_SCRATCHPAD is \"%.80s\", but must be a whole number of bytes, which K, M "
            "or G may follow",
            size);
    return ASHLAR_SUCCESS;
}

static bool is_unbounded(const ashlar_dma *dma, int64_t bytes)
{
    return dma == &direct_dma && (bytes == ASHLAR_AUTO || bytes == INT64_MAX);
}

ashlar_status ashlar_scratchpad_create(ashlar_context *context, const ashlar_dma *dma, void *user,
                                       int64_t bytes, ashlar_scratchpad **pad)
{
    DEFER_PTHREAD_CANCEL;
    if (!pad)
        return fail(ASHLAR_ERROR_ARGUMENT, "pad is NULL");
    *pad = NULL;
    int64_t threads;
    ashlar_status status;
    if ((status = ashlar_get_option(context, ASHLAR_OPTION_NUM_THREADS, &threads)) ||
        (status = read_variables(&dma, &bytes)))
        return status;
    struct hosted_scratchpad *hosted = malloc(sizeof *hosted);
    if (!hosted)
        return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for a scratchpad");
    if ((status = scratchpad_start(&hosted->pad, dma, is_built_in(dma) ? context : user, bytes))) {
        free(hosted);
        return status;
    }
    hosted->context = context;
    hosted->pad.cores_copy = dma->init == memcpy_dma.init && dma->get == memcpy_dma.get;
    hosted->pad.unbounded = is_unbounded(dma, bytes);
    topology_caches(hosted->pad.cache_bytes);
    hosted->turn = BRIEF_LOCK;
    hosted->users = 0;
    hosted->generation = process_generation();
    *pad = &hosted->pad;
    return ASHLAR_SUCCESS;
}

void ashlar_scratchpad_destroy(ashlar_scratchpad *pad)
{
    DEFER_PTHREAD_CANCEL;
    if (!pad)
        return;
    own_default_withdraw(pad);
    pad->dma.finalize(pad->state);
    pthread_mutex_destroy(&((struct hosted_scratchpad *)pad)->turn);
    free(pad);
}

struct turn {
    const struct hosted_work *work;
    struct session *session;
    ashlar_status status;
};

static void take_turn(void *argument)
{
    struct turn *turn = argument;
    calls_worked_for++;
    turn->status = turn->work->run(turn->session, turn->work->argument);
    calls_worked_for--;
}

static void run_in_turn(struct hosted_scratchpad *hosted, const struct hosted_work *work,
                        struct call *call)
{
    const struct options *options = &call->settings.options;
    bool small = work->rows <= SMALL_ORDER && work->cols <= SMALL_ORDER;
    struct session session = {
        .pad = &hosted->pad,
        .kernels = kernel_sets[options_kernels(options)].blocks[call->precision],
        .threads = small ? (int)direct_threads(call, INT_MAX) : options_threads(options),
        .platform = call};
    struct turn turn = {.work = work, .session = &session};
    if (!hosted->pad.pooled)
        pthread_mutex_lock(&hosted->turn);
    ashlar_private_run_deep(take_turn, &turn);
    if (!hosted->pad.pooled)
        pthread_mutex_unlock(&hosted->turn);
    call->status = turn.status;
    call->statistics[ASHLAR_STATISTIC_THREADS] = session.threads_used;
    call->statistics[ASHLAR_STATISTIC_TILE] = session.tile;
    call->statistics[ASHLAR_STATISTIC_HOST_TASKS] = session.host_tasks;
    call->statistics[ASHLAR_STATISTIC_GPU_TASKS] = session.device_tasks;
    int64_t gpus = options->value[ASHLAR_OPTION_GPUS];
    if (session.device_tasks && hosted->pad.dma.init == cuda_dma.init)
        call->statistics[ASHLAR_STATISTIC_GPUS] = gpus & -gpus;
}

/* For an open call. */
static void run_with_plan(ashlar_scratchpad *pad, const struct hosted_work *work, struct call *call)
{
    call->direct = true;
    if (!stack_reserve())
        call_fail(call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for a stack");
    if (!call->status)
        run_in_turn((struct hosted_scratchpad *)pad, work, call);
}

/* It is a call like the factorizations', for the sake of its verbose line and its trace. */
static ashlar_status call_on(ashlar_scratchpad *pad, const struct hosted_work *work)
{
    struct call call;
    call_begin(&call, context_of(pad), PRECISION_S, work->routine, ASHLAR_COL_MAJOR);
    call.untyped = true;
    call.rows = work->rows;
    call.cols = work->cols;
    call.exceptions.kept = FE_ALL_EXCEPT;
    run_with_plan(pad, work, &call);
    return call_end(&call, NULL);
}

/* The default scratchpad, for one call. */
struct borrowed {
    ashlar_scratchpad *pad;
    bool is_own;
    ashlar_status status; /* of getting it, and then of the call */
};

static struct borrowed borrow(void)
{
    struct borrowed b = {.pad = own_default_take()};
    if (!(b.is_own = b.pad) && !(b.pad = pool_take()))
        b.status = ashlar_scratchpad_create(NULL, NULL, NULL, ASHLAR_AUTO, &b.pad);
    return b;
}

static ashlar_status give_back(struct borrowed b)
{
    if (b.is_own)
        own_default_return(b.pad);
    else if (b.pad)
        pool_return(b.pad, b.status);
    return b.status;
}

/* The default, if it needs no borrowing. */
static inline ashlar_scratchpad *shared_default(void)
{
    return own_default ? NULL : pool_shared;
}

/* Making the scratchpad would read the machine's topology, which takes milliseconds. */
static bool variables_name_direct(void)
{
    const ashlar_dma *dma = NULL;
    int64_t bytes = ASHLAR_AUTO;
    return !read_variables(&dma, &bytes) && is_unbounded(dma, bytes);
}

int ashlar_scratchpad_is_direct(ashlar_scratchpad *pad)
{
    if (pad)
        return pad->unbounded;
    if (!own_default && (pool_shared || variables_name_direct())) {
        note_built_in_is_direct();
        return true;
    }
    struct borrowed b = borrow();
    bool is_direct = b.pad && b.pad->unbounded;
    give_back(b);
    return is_direct;
}

ashlar_status hosted_call(ashlar_scratchpad *pad, const struct hosted_work *work)
{
    if (pad)
        return call_on(pad, work);
    struct borrowed b = borrow();
    if (b.pad)
        b.status = call_on(b.pad, work);
    return give_back(b);
}

/* An accelerator may solve by the reciprocals of a triangle's diagonal, and it multiplies the zeros
 * beside that. */
static bool would_be_spoilt(const struct session *session, const struct level3_request *request)
{
    const ashlar_scratchpad *pad = session->pad;
    const struct product product = product_of(request), *p = &product;
    if (p->triangle == NO_SIDE || view_is_empty(p->c))
        return false;
    const struct operand *t = &p->operands[0][p->triangle];
    if (!pad->dma.is_global(pad->state, t->view.data) || !pad->dma.is_global(pad->state, p->c.data))
        return false;
    if (!isfinite(pass_largest(session->platform, p->c)))
        return true;
    if (!p->solve)
        return false;
    struct view triangle = operand_triangle(t);
    return !isfinite(pass_largest(session->platform, triangle)) ||
           (!triangle.unit && needs_division(diagonal_as_row(triangle)));
}

static ashlar_status perform_request(struct session *session, const void *argument)
{
    const struct level3_request *request = argument;
    if (!session->pad->dma.compute || !would_be_spoilt(session, request))
        return perform(session, request);
    const struct call *call = session->platform;
    ashlar_scratchpad *accelerator = session->pad, direct;
    ashlar_status status = scratchpad_start(&direct, &direct_dma, call->context, ASHLAR_AUTO);
    if (status)
        return ASHLAR_ERROR_OUT_OF_MEMORY;
    memcpy(direct.cache_bytes, accelerator->cache_bytes, sizeof direct.cache_bytes);
    session->pad = &direct;
    status = perform(session, request);
    session->pad = accelerator;
    direct_dma.finalize(direct.state);
    return status;
}

__attribute__((noinline)) static ashlar_status call_on_default(const struct level3_request *request)
{
    struct borrowed b = borrow();
    if (b.pad)
        b.status = platform_call(b.pad, request);
    return give_back(b);
}

ashlar_status platform_call(ashlar_scratchpad *pad, const struct level3_request *request)
{
    const struct plain_product *p = &request->product;
    if (!pad && !(pad = shared_default()))
        return call_on_default(request);
    struct call call;
    struct executor x;
    call_begin_lightly(&call, context_of(pad), request->precision, request->routine,
                       ASHLAR_COL_MAJOR);
    call.rows = request->swapped ? p->n : p->m;
    call.cols = request->swapped ? p->m : p->n;
    call.exceptions.kept = request->semiring ? FE_ALL_EXCEPT : FE_UNDERFLOW;
    bool may_be_short = pad->unbounded && !pad->described && !request->semiring;
    int64_t threads = may_be_short ? short_path_shares(p, call.precision) : 0;
    if (USUALLY(call_stays_small(&call, threads > 0, &x))) {
        /* Such a product discards no value, so its result shows every exception. */
        if (!is_complex(call.precision) && !p->solve && p->c.shape == SHAPE_FULL)
            call.exceptions.kept = FE_ALL_EXCEPT;
        if (threads > 1)
            threads = short_path_share(&call, &x, p, threads);
        else
            kernel_sets[call.kernels].blocks[call.precision]->plain(&x, p);
        note_figures(pad, p->m, p->n, p->k, threads, 0, 0);
    } else {
        run_with_plan(
            pad,
            &(struct hosted_work){perform_request, request, call.routine, call.rows, call.cols},
            &call);
    }
    if (!call.status && !request->semiring)
        exceptions_note_result(
            &call.exceptions,
            view_shaped(view_of(call.precision, p->c.data, p->m, p->n, p->c.ld), p->c.shape));
    return call_end_lightly(&call, NULL);
}

struct delegation {
    void (*body)(void *argument, int64_t i);
    void *argument;
};

static void run_delegated(void *delegation, int64_t i)
{
    const struct delegation *d = delegation;
    calls_worked_for++;
    d->body(d->argument, i);
    calls_worked_for--;
}

/* With no memory for workers, the calling thread takes each one's place. */
void platform_parallel(const struct session *session, int64_t threads,
                       void (*body)(void *argument, int64_t i), void *argument)
{
    const ashlar_scratchpad *pad = session->pad;
    struct call *call = session->platform;
    struct delegation d = {body, argument};
    if (pad->dma.parallel) {
        pad->dma.parallel(pad->state, threads, run_delegated, &d);
        return;
    }
    machine_follow();
    if (call_hold_resources(call))
        parallel_loop(&call->resources->workers, (int)threads, threads, run_delegated, &d);
    else
        for (int64_t i = 0; i < threads; i++)
            body(argument, i);
}

/* A back end's threads may share the cores. The pipeline wakes nobody, so a sleep is short. */
void platform_pause(int64_t *wait)
{
    enum { NAP_NS = 20000 };
    if (!spin_once(wait, false))
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}
