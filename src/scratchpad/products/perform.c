/* Runs a request: plans all its products, takes the memory for the largest, and only then writes.
 */
#include "base/errors.h"
#include "scratchpad/products/job.h"
#include "scratchpad/products/triangular.h"

/* The matrix is rows x cols. */
static struct operand operand_from(const struct plain_matrix *x, enum precision precision,
                                   int64_t rows, int64_t cols)
{
    struct view stored = view_of(precision, x->data, x->transposed ? cols : rows,
                                 x->transposed ? rows : cols, x->ld);
    struct operand o = operand_of(view_shaped(stored, x->shape), x->structure);
    o.conjugate = is_complex(precision) && x->conjugate;
    return x->transposed ? operand_transposed(o) : o;
}

/* A number goes with the first factor, and a semiring's scalar with the caller's A. */
struct product product_of(const struct level3_request *request)
{
    const struct plain_product *q = &request->product;
    enum precision precision = request->precision;
    struct product p = {
        .terms = factor_is(q->alpha, 0) || q->k == 0 ? 0 : q->terms,
        .beta = q->solve ? q->alpha : q->beta,
        .c = view_shaped(view_of(precision, q->c.data, q->m, q->n, q->c.ld), q->c.shape),
        .real_diagonal = q->c.structure == HERMITIAN};
    p.triangle = !p.terms               ? NO_SIDE
                 : is_triangular(&q->a) ? SIDE_A
                 : is_triangular(&q->b) ? SIDE_B
                                        : NO_SIDE;
    p.solve = p.terms && q->solve;
    for (int term = 0; term < q->terms; term++) {
        struct plain_product t = term ? plain_second_term(q) : *q;
        struct operand *sides = p.operands[term];
        sides[SIDE_A] = operand_from(&t.a, precision, t.m, t.k);
        sides[SIDE_B] = operand_from(&t.b, precision, t.k, t.n);
        if (!q->solve)
            sides[request->swapped && t.alpha.element ? SIDE_B : SIDE_A].factor = t.alpha;
    }
    return p;
}

struct performance {
    struct session *session;
    const struct product *product;
    struct algebra algebra;
    struct chip chip;
    struct slabs slabs;
    int64_t order; /* of a triangle's diagonal blocks */
    struct plan largest;
    bool whole; /* the request is one product, whose plan is `largest` */
    char *local, *staging;
    _Atomic int64_t next_slab;
};

static bool measure(void *performance, const struct product *p)
{
    struct performance *x = performance;
    struct plan plan;
    plan_product(&x->chip, p, &plan);
    if (plan.layout.bytes >= x->largest.layout.bytes)
        x->largest = plan;
    return true;
}

/* One of the threads that draw slabs. */
struct performer {
    struct performance *x;
    char *local;
};

static bool run(void *performer, const struct product *p)
{
    struct performer *self = performer;
    struct performance *x = self->x;
    struct plan plan;
    if (!x->whole)
        plan_product(&x->chip, p, &plan);
    struct product_job job = {.session = x->session,
                              .algebra = &x->algebra,
                              .product = p,
                              .plan = x->whole ? &x->largest : &plan,
                              .local = self->local,
                              .staging = x->staging};
    job_run(&job);
    return !x->session->failure;
}

static void visit_slab(struct performance *x, int64_t number,
                       bool (*visit)(void *visitor, const struct product *piece), void *visitor)
{
    if (x->slabs.count == 1) {
        split_triangle(x->product, x->order, visit, visitor);
    } else {
        struct product slab = slab_of(x->product, &x->slabs, number);
        split_triangle(&slab, x->order, visit, visitor);
    }
}

static void run_slabs(void *performance, int64_t thread)
{
    struct performance *x = performance;
    struct performer self = {x, x->local};
    if (self.local)
        self.local += thread * x->largest.layout.bytes;
    for (int64_t number; !x->session->failure && (number = x->next_slab++) < x->slabs.count;)
        visit_slab(x, number, run, &self);
}

/* A slab has the chip's share for one thread. All but the last are alike. */
static void plan_all(struct performance *x)
{
    const struct product *p = x->product;
    x->chip = chip_of(x->session, &x->algebra);
    x->slabs = plan_slabs(&x->chip, p);
    if (x->slabs.count == 1) {
        x->order = p->triangle == NO_SIDE ? INT64_MAX : plan_triangle(&x->chip, p);
        x->whole = x->order >= product_depth(p);
    } else {
        struct product first = slab_of(p, &x->slabs, 0);
        x->chip.threads = 1;
        x->chip.capacity /= x->slabs.threads;
        x->order = plan_triangle(&x->chip, &first);
        visit_slab(x, x->slabs.count - 1, measure, x);
    }
    visit_slab(x, 0, measure, x);
}

static struct algebra algebra_of(const struct session *session,
                                 const struct level3_request *request)
{
    struct algebra algebra = {session->kernels, NULL, request->constants, NULL, request->swapped};
    const ashlar_semiring *semiring = request->semiring;
    if (semiring && !semiring->kernels(algebra.kernels->vector_bytes))
        algebra.kernels = portable_block_kernels(request->precision);
    if (semiring)
        algebra.semiring = semiring->kernels(algebra.kernels->vector_bytes);
    return algebra;
}

/* An accelerator's kernel takes numbers, and the host prepares them. */
static ashlar_status check_for_device(const ashlar_scratchpad *pad,
                                      const struct level3_request *request, const struct product *p)
{
    if (request->semiring)
        return fail(ASHLAR_ERROR_ARGUMENT, "%s: the %s back end has no semiring but plus-times",
                    request->name, pad->dma.name);
    bool global = pad->dma.is_global(pad->state, p->c.data);
    for (enum side side = SIDE_A; p->terms && side < SIDES; side++)
        global &= pad->dma.is_global(pad->state, p->operands[0][side].view.data) != 0;
    return global ? ASHLAR_SUCCESS
                  : fail(ASHLAR_ERROR_ARGUMENT,
                         "%s: the %s back end takes only arrays in global memory", request->name,
                         pad->dma.name);
}

static void note_plan(const struct performance *x, int64_t bytes)
{
    struct session *session = x->session;
    const struct plan *plan = &x->largest;
    session->threads_used = plan->threads * x->slabs.threads;
    session->tile = plan->rows;
    note_figures(session->pad, plan->rows, plan->cols, plan->depth, session->threads_used,
                 plan->helpers, bytes);
}

/* More room would cut a triangle differently, but no piece's smallest blocks exceed the whole's. */
static ashlar_status refuse_as_too_small(struct performance *x,
                                         const struct level3_request *request)
{
    struct product whole = *x->product;
    whole.triangle = NO_SIDE;
    whole.solve = false;
    measure(x, &whole);
    return fail(ASHLAR_ERROR_SCRATCHPAD,
                "%s: the %s back end offers %lld bytes of scratchpad, but one register tile and "
                "its operands need %lld",
                request->name, x->session->pad->dma.name, (long long)x->chip.capacity,
                (long long)x->largest.layout.bytes);
}

ashlar_status perform(struct session *session, const struct level3_request *request)
{
    const struct product product = product_of(request), *p = &product;
    ashlar_scratchpad *pad = session->pad;
    ashlar_status status = pad->dma.compute ? check_for_device(pad, request, p) : ASHLAR_SUCCESS;
    if (status || view_is_empty(p->c) || (!p->terms && factor_is(p->beta, 1)))
        return status;
    struct performance x = {
        .session = session, .product = p, .algebra = algebra_of(session, request)};
    if (request->semiring && !x.algebra.semiring)
        return fail(ASHLAR_ERROR_ARGUMENT,
                    "%s: the semiring has no kernel for vectors of %lld bytes", request->name,
                    (long long)x.algebra.kernels->vector_bytes);
    plan_all(&x);
    if (x.largest.layout.bytes > x.chip.capacity)
        return refuse_as_too_small(&x, request);
    int64_t bytes = x.largest.layout.bytes * x.slabs.threads;
    note_plan(&x, bytes);
    x.local = session_allocate(session, ASHLAR_MEMORY_SCRATCHPAD, bytes);
    x.staging = session_allocate(session, ASHLAR_MEMORY_STAGING, pad->dma.compute ? bytes : 0);
    if (!session->refused_bytes)
        run_on_threads(session, x.slabs.threads, run_slabs, &x);
    session_release(session, ASHLAR_MEMORY_STAGING, x.staging);
    session_release(session, ASHLAR_MEMORY_SCRATCHPAD, x.local);
    return session_status(session, request->name);
}
