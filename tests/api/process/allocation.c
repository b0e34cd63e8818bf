/* Fails each of the library's allocations and thread starts in turn. The linker sends those calls
 * here. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "support/ratios.h"
#include "support/setups.h"

static atomic_int countdown, live;

static bool refuse(void)
{
    return countdown > 0 && --countdown == 0;
}

static void *counted(void *memory)
{
    live += memory != NULL;
    return memory;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
__typeof__(malloc) __real_malloc, __wrap_malloc;
__typeof__(calloc) __real_calloc, __wrap_calloc;
__typeof__(aligned_alloc) __real_aligned_alloc, __wrap_aligned_alloc;
__typeof__(free) __real_free, __wrap_free;
__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;

void *__wrap_malloc(size_t size)
{
    return refuse() ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return refuse() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return refuse() ? NULL : counted(__real_aligned_alloc(alignment, size));
}

void __wrap_free(void *memory)
{
    live -= memory != NULL;
    __real_free(memory);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument)
{
    return refuse() ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
}
/* NOLINTEND(bugprone-reserved-identifier) */

enum { N = 60, RANK = 40, COL = ASHLAR_COL_MAJOR };
enum routine {
    POSV,
    MIXED,
    GESV,
    GELS,
    GELSY,
    TILE_QR,
    DEFICIENT_GELSY,
    GEQP3,
    PSTRF,
    POUPDATE,
    POAPPEND,
    ROUTINES
};

/* X starts as a copy of B. It takes a solution or tau, or is an update's vector. */
struct arguments {
    struct stored a, b, x;
    int64_t pivots[N], rank;
    bool factored; /* by an earlier call than the one that failed */
};

static ashlar_status factor_and_solve(ashlar_context *context, struct arguments *p)
{
    ashlar_qr *qr = NULL;
    ashlar_status status =
        ashlar_dqr_factor(context, COL, ASHLAR_TREE_BINARY, N, N, p->a.data, p->a.ld, &qr);
    p->factored = qr != NULL;
    if (qr)
        status =
            ashlar_dqr_solve(context, qr, 'N', 1, p->a.data, p->a.ld, p->x.data, p->x.ld, NULL);
    ashlar_qr_destroy(qr);
    return status;
}

static ashlar_status call(ashlar_context *context, enum routine routine, struct arguments *p)
{
    double *a = p->a.data, *x = p->x.data;
    int64_t lda = p->a.ld, ldx = p->x.ld;
    switch (routine) {
    case POSV:
        return ashlar_dposv(context, COL, 'L', N, 1, a, lda, x, ldx, NULL);
    case MIXED:
        return ashlar_dsposv(context, COL, 'L', N, 1, a, lda, p->b.data, p->b.ld, x, ldx, NULL,
                             NULL);
    case GESV:
        return ashlar_dgesv(context, COL, N, 1, a, lda, p->pivots, x, ldx, NULL);
    case GELS:
        return ashlar_dgels(context, COL, 'N', N, N, 1, a, lda, x, ldx, NULL);
    case GELSY:
    case DEFICIENT_GELSY:
        return ashlar_dgelsy(context, COL, N, N, 1, a, lda, x, ldx, p->pivots, 1e-9, &p->rank);
    case GEQP3:
        return ashlar_dgeqp3(context, COL, N, N, a, lda, p->pivots, x);
    case PSTRF:
        return ashlar_dpstrf(context, COL, 'L', N, a, lda, p->pivots, &p->rank, -1);
    case POUPDATE:
        return ashlar_dpoupdate(context, COL, 'L', N, 1, 1, x, ldx, a, lda, NULL);
    case POAPPEND:
        return ashlar_dpoappend(context, COL, 'L', RANK, N - RANK, a, lda, NULL);
    default:
        return factor_and_solve(context, p);
    }
}

static ashlar_status call_in_new_context(enum routine routine, struct arguments *p)
{
    ashlar_context *context = NULL;
    ashlar_status status = ashlar_context_create(&context);
    if (status)
        return status;
    status = call(context, routine, p);
    ashlar_context_destroy(context);
    return status;
}

static struct dense columns_in_order(struct dense a, const int64_t *order)
{
    struct dense permutation = zeros(N, N);
    for (int64_t j = 0; j < N; j++) {
        expect(order[j] >= 1 && order[j] <= N);
        *at(permutation, order[j] - 1, j) = 1;
    }
    return product(a, permutation);
}

static double ratio_of(enum routine routine, struct dense a, const struct arguments *p)
{
    struct dense f = load(p->a), b = load(p->b), x = load(p->x);
    switch (routine) {
    case DEFICIENT_GELSY:
        expect_equal(p->rank, RANK);
        return least_squares_ratio('d', a, x, b);
    case GEQP3:
        return error_ratio('d', product(reference_q(f, x, N), triangle('U', f, 0)),
                           columns_in_order(a, p->pivots));
    case PSTRF:
        expect_equal(p->rank, N);
        a = columns_in_order(op('T', columns_in_order(a, p->pivots)), p->pivots);
        return cholesky_ratio('d', 'L', a, f);
    case POUPDATE:
        return cholesky_ratio('d', 'L', difference(a, product(scaled(b, -1), op('T', b))), f);
    case POAPPEND:
        return cholesky_ratio('d', 'L', a, f);
    default:
        return solve_ratio('d', a, x, b);
    }
}

/* `given` is A as the routine takes it. */
static void fail_in_turn(enum routine routine, struct dense a, struct stored given)
{
    struct stored b = store('d', COL, random_matrix('d', N, 1));
    int refusals = 0, survivals = 0;
    for (int turn = 1, left = 0; left == 0; turn++) {
        describe_case("routine %d, turn %d", routine, turn);
        struct arguments p = {duplicate(given), b, .x = duplicate(b)};
        int held = live;
        countdown = turn;
        ashlar_status status = call_in_new_context(routine, &p);
        left = atomic_exchange(&countdown, 0);
        expect_equal(live, held);
        if (status) {
            expect_equal(status, ASHLAR_ERROR_OUT_OF_MEMORY);
            expect((p.factored || same_bits(p.a, given)) &&
                   (routine == MIXED || same_bits(p.x, b)));
            expect(!memcmp(p.pivots, (int64_t[N]){0}, sizeof p.pivots));
        } else {
            expect_small(ratio_of(routine, a, &p));
        }
        refusals += status != ASHLAR_SUCCESS;
        survivals += status == ASHLAR_SUCCESS && left == 0;
    }
    /* With GPUs, whatever fails after the context is tried again for the host. */
    expect(refusals >= (getenv("ASHLAR_GPUS") ? 1 : 2) && survivals >= 3);
}

static void each_failure_gives_a_status_or_the_answer_and_no_leak(void **state)
{
    (void)state;
    setenv("ASHLAR_NUM_THREADS", "4", 1);
    setenv("ASHLAR_TILE", "16", 1);
    for (enum routine routine = 0; routine < ROUTINES; routine++) {
        struct dense a = dominant_matrix('d', N);
        if (routine == DEFICIENT_GELSY)
            a = product(part(a, 0, 0, N, RANK), part(a, 0, 0, RANK, N));
        struct stored given = store('d', COL, a);
        if (routine == POUPDATE || routine == POAPPEND)
            expect_equal(ashlar_dpotrf(NULL, COL, 'L', routine == POUPDATE ? N : RANK, given.data,
                                       given.ld, NULL),
                         0);
        fail_in_turn(routine, a, given);
        free_kept();
    }
}

enum { MATRICES = 9, LARGEST = 66 };

static ashlar_status solve_batch(bool by_qr, int64_t n, struct stored a, struct stored b)
{
    ashlar_context *context = NULL;
    int64_t ipiv[MATRICES * LARGEST];
    ashlar_status status = ashlar_context_create(&context);
    if (!status)
        status = by_qr ? ashlar_dgels_batch(context, COL, 'N', n, n, 1, a.data, a.ld, n * a.ld,
                                            b.data, b.ld, b.ld, MATRICES, NULL)
                       : ashlar_dgesv_batch(context, COL, n, 1, a.data, a.ld, n * a.ld, ipiv, n,
                                            b.data, b.ld, b.ld, MATRICES, NULL);
    ashlar_context_destroy(context);
    return status;
}

/* In lanes, one to a thread, and on graphs. */
static void a_batch_is_finished_or_not_begun(void **state)
{
    (void)state;
    setenv("ASHLAR_NUM_THREADS", "4", 1);
    for (int way = 0; way < 4; way++) {
        int64_t n = way ? LARGEST : 64;
        setenv("ASHLAR_TILE", way < 2 ? "auto" : "40", 1);
        struct dense a = random_matrix('d', n, n * MATRICES), b = random_matrix('d', n, MATRICES);
        struct stored given_a = store('d', COL, a), given_b = store('d', COL, b);
        int refusals = 0, survivals = 0;
        for (int turn = 1, left = 0; left == 0 && turn < (getenv("ASHLAR_GPUS") ? 20 : 60);
             turn++) {
            describe_case("way %d, turn %d", way, turn);
            struct stored f = duplicate(given_a), x = duplicate(given_b);
            int held = live;
            countdown = turn;
            ashlar_status status = solve_batch(way == 3, n, f, x);
            left = atomic_exchange(&countdown, 0);
            expect_equal(live, held);
            expect(!status || (status == ASHLAR_ERROR_OUT_OF_MEMORY && same_bits(f, given_a) &&
                               same_bits(x, given_b)));
            for (int64_t i = 0; !status && i < MATRICES; i++)
                expect_small(solve_ratio('d', part(a, 0, i * n, n, n), part(load(x), 0, i, n, 1),
                                         part(b, 0, i, n, 1)));
            refusals += status != ASHLAR_SUCCESS;
            survivals += status == ASHLAR_SUCCESS && left == 0;
        }
        expect(refusals >= 2 && survivals >= 3);
        free_kept();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failure_gives_a_status_or_the_answer_and_no_leak),
        cmocka_unit_test(a_batch_is_finished_or_not_begun),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
