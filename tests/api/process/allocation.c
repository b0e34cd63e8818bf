/* Fails each of the library's allocations and thread starts in turn. The linker sends those calls
 * here. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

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

enum { N = 60, COL = ASHLAR_COL_MAJOR };
enum routine { POSV, MIXED, GESV, GELS, GELSY, TILE_QR, ROUTINES };

/* Each leaves the solution in x. */
static ashlar_status solve(enum routine routine, struct stored a, struct stored b, struct stored x,
                           bool *factored)
{
    ashlar_context *context = NULL;
    ashlar_qr *qr = NULL;
    ashlar_status status = ashlar_context_create(&context);
    if (status)
        return status;
    if (routine == POSV)
        status = ashlar_dposv(context, COL, 'L', N, 1, a.data, a.ld, x.data, x.ld, NULL);
    if (routine == MIXED)
        status = ashlar_dsposv(context, COL, 'L', N, 1, a.data, a.ld, b.data, b.ld, x.data, x.ld,
                               NULL, NULL);
    int64_t pivots[N] = {0}, rank;
    if (routine == GESV)
        status = ashlar_dgesv(context, COL, N, 1, a.data, a.ld, pivots, x.data, x.ld, NULL);
    if (routine == GELSY)
        status =
            ashlar_dgelsy(context, COL, N, N, 1, a.data, a.ld, x.data, x.ld, pivots, 1e-9, &rank);
    if (routine == GELS)
        status = ashlar_dgels(context, COL, 'N', N, N, 1, a.data, a.ld, x.data, x.ld, NULL);
    if (routine == TILE_QR)
        status = ashlar_dqr_factor(context, COL, ASHLAR_TREE_BINARY, N, N, a.data, a.ld, &qr);
    *factored = qr != NULL;
    if (qr)
        status = ashlar_dqr_solve(context, qr, 'N', 1, a.data, a.ld, x.data, x.ld, NULL);
    ashlar_qr_destroy(qr);
    ashlar_context_destroy(context);
    return status;
}

static void each_failure_gives_a_status_or_the_answer_and_no_leak(void **state)
{
    (void)state;
    setenv("ASHLAR_NUM_THREADS", "4", 1);
    setenv("ASHLAR_TILE", "16", 1);
    struct dense matrix = dominant_matrix('d', N), rhs = random_matrix('d', N, 1);
    for (enum routine routine = 0; routine < ROUTINES; routine++) {
        int refusals = 0, survivals = 0;
        for (int turn = 1, left = 0; left == 0; turn++) {
            describe_case("routine %d, turn %d", routine, turn);
            struct stored a = store('d', COL, matrix), before = duplicate(a);
            struct stored b = store('d', COL, rhs), x = duplicate(b);
            bool factored = false;
            int held = live;
            countdown = turn;
            ashlar_status status = solve(routine, a, b, x, &factored);
            left = atomic_exchange(&countdown, 0);
            expect_equal(live, held);
            if (status) {
                expect_equal(status, ASHLAR_ERROR_OUT_OF_MEMORY);
                expect((factored || same_bits(a, before)) && (routine == MIXED || same_bits(x, b)));
            } else {
                expect_small(solve_ratio('d', matrix, load(x), rhs));
            }
            refusals += status != ASHLAR_SUCCESS;
            survivals += status == ASHLAR_SUCCESS && left == 0;
        }
        /* With GPUs, whatever fails after the context is tried again for the host. */
        expect(refusals >= (getenv("ASHLAR_GPUS") ? 1 : 2) && survivals >= 3);
    }
    free_kept();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failure_gives_a_status_or_the_answer_and_no_leak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
