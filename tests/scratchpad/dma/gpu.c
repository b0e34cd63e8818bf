/* The cuda back end, on the GPUs of whichever plug-in is loaded: real or simulated. */
#include <pthread.h>
#include <stdlib.h>

#include "kernels_gpu/sim/control.h"
#include "scratchpad/products/cases.h"
#include "support/setups.h"

static ashlar_context *context;

static ashlar_scratchpad *gpu_pad(int64_t bytes)
{
    return new_pad(context, ashlar_dma_named("cuda"), bytes);
}

static void every_routine_streams_through_the_gpu(void **state)
{
    (void)state;
    for (int round = 0; round < repeats(10); round++) {
        ashlar_scratchpad *pad = gpu_pad(round == 1 ? ASHLAR_AUTO : (32 << 10) << round % 4);
        set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, 1 + round % 3);
        set_pad(pad, ASHLAR_SCRATCHPAD_SCHEDULE, round % 5 == 4);
        for (int number = round * CASE_KINDS; number < (round + 1) * CASE_KINDS; number++) {
            struct level3_case c = draw_case(number, 90);
            if (simulator())
                simulator()->reseed(number);
            expect_right(pad, &c);
            expect_equal(statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0,
                         c.m && c.n && c.k && c.alpha != 0);
        }
        ashlar_scratchpad_destroy(pad);
    }
    expect(!simulator() || simulator()->violations() == 0);
}

/* Each of the three matrices is 1.9 MiB. */
static void a_product_larger_than_the_gpu_runs(void **state)
{
    (void)state;
    const int64_t memory = 1 << 20;
    if (simulator())
        simulator()->set_memory(0, memory);
    else
        set_option(context, ASHLAR_OPTION_GPU_MEMORY, memory);
    ashlar_scratchpad *pad = gpu_pad(ASHLAR_AUTO);
    struct level3_case c = square_case(ROUTINES + GEMM, 500);
    expect_right(pad, &c);
    expect(planned(pad, ASHLAR_PLAN_BYTES) <= memory);
    ashlar_scratchpad_destroy(pad);
    set_option(context, ASHLAR_OPTION_GPU_MEMORY, ASHLAR_AUTO);
    if (simulator())
        simulator()->set_memory(0, 0);
}

enum { ORDER = 500, CAP = 4 << 20, USERS = 3 };

/* With no scratchpad it factors. */
struct user {
    ashlar_scratchpad *pad;
    pthread_t thread;
    bool right;
};

/* A = 4 I, so A A = 16 I and its Cholesky factor is 2 I. */
static void *use_the_gpu(void *argument)
{
    struct user *user = argument;
    const int64_t n = ORDER;
    double *a = calloc(2 * n * n, sizeof *a), *c = a + n * n;
    for (int64_t i = 0; i < n; i++)
        a[i + i * n] = c[i + i * n] = 4;
    user->right = !(user->pad ? ashlar_dgemm(user->pad, ASHLAR_COL_MAJOR, 'N', 'N', n, n, n, 1, a,
                                             n, a, n, 0, c, n)
                              : ashlar_dpotrf(context, ASHLAR_COL_MAJOR, 'L', n, c, n, NULL));
    int64_t tasks = 0;
    ashlar_last_statistic(ASHLAR_STATISTIC_GPU_TASKS, &tasks);
    user->right &= tasks > 0;
    for (int64_t i = 0; i < n * n; i++)
        user->right &= c[i] == (i % (n + 1) ? 0 : user->pad ? 16 : 2);
    free(a);
    return NULL;
}

static void scratchpads_and_factorizations_share_the_contexts_cap(void **state)
{
    (void)state;
    const struct sim_control *sim = simulator();
    if (!sim) {
        skip();
        return;
    }
    struct user users[USERS] = {{.pad = gpu_pad(ASHLAR_AUTO)}, {.pad = gpu_pad(ASHLAR_AUTO)}};
    set_option(context, ASHLAR_OPTION_GPU_MEMORY, CAP);
    set_option(context, ASHLAR_OPTION_GPUS, 1);
    sim->set_memory(0, 0);
    for (int i = 0; i < USERS; i++) {
        use_the_gpu(&users[i]);
        expect(users[i].right);
    }
    expect(planned(users[0].pad, ASHLAR_PLAN_BYTES) > CAP / 2);
    for (int i = 0; i < USERS; i++)
        expect_equal(pthread_create(&users[i].thread, NULL, use_the_gpu, &users[i]), 0);
    for (int i = 0; i < USERS; i++) {
        pthread_join(users[i].thread, NULL);
        expect(users[i].right);
        ashlar_scratchpad_destroy(users[i].pad);
    }
    expect(sim->counts(0).most_bytes_held <= CAP);
    set_option(context, ASHLAR_OPTION_GPU_MEMORY, ASHLAR_AUTO);
    set_option(context, ASHLAR_OPTION_GPUS, ASHLAR_AUTO);
    expect_equal(ashlar_context_release(context), ASHLAR_SUCCESS);
}

/* The second would wait for memory that its own thread holds. */
static void the_whole_cap_can_be_allocated_but_only_once(void **state)
{
    (void)state;
    set_option(context, ASHLAR_OPTION_GPU_MEMORY, CAP);
    ashlar_scratchpad *holder = gpu_pad(ASHLAR_AUTO), *other = gpu_pad(ASHLAR_AUTO);
    const ashlar_dma *dma;
    void *engine;
    expect_equal(ashlar_scratchpad_back_end(holder, &dma, &engine), ASHLAR_SUCCESS);
    expect_equal(dma->capacity(engine, ASHLAR_MEMORY_SCRATCHPAD), CAP);
    void *all = dma->allocate(engine, ASHLAR_MEMORY_SCRATCHPAD, CAP);
    expect(all && !dma->is_global(engine, all));
    struct level3_case c = square_case(GEMM, 40);
    expect_equal(run_case(other, &c), ASHLAR_ERROR_OUT_OF_MEMORY);
    expect(!dma->release(engine, ASHLAR_MEMORY_SCRATCHPAD, all));
    expect_right(other, &c);
    ashlar_scratchpad_destroy(holder);
    ashlar_scratchpad_destroy(other);
    set_option(context, ASHLAR_OPTION_GPU_MEMORY, ASHLAR_AUTO);
}

static void what_the_gpu_cannot_do_is_refused(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = gpu_pad(1 << 20);
    double x = 3, c = 5;
    expect_equal(ashlar_dsemiring_product(pad, ashlar_dsemiring(ASHLAR_MIN_PLUS), ASHLAR_COL_MAJOR,
                                          'N', 'N', 1, 1, 1, 0, &c, 1, 0, &x, 1, &x, 1),
                 ASHLAR_ERROR_ARGUMENT);
    expect_message("no semiring but plus-times");
    expect_equal(ashlar_dsemiring_product(pad, ashlar_dsemiring(ASHLAR_PLUS_TIMES),
                                          ASHLAR_COL_MAJOR, 'N', 'N', 1, 1, 1, 2, &c, 1, 10, &x, 1,
                                          &x, 1),
                 ASHLAR_SUCCESS);
    expect(c == 100);
    ashlar_scratchpad_destroy(pad);

    set_option(context, ASHLAR_OPTION_GPUS, INT64_C(1) << 40);
    expect_equal(
        ashlar_scratchpad_create(context, ashlar_dma_named("cuda"), NULL, ASHLAR_AUTO, &pad),
        ASHLAR_ERROR_BACK_END);
    expect_message("ASHLAR_GPUS names no visible GPU");
    set_option(context, ASHLAR_OPTION_GPUS, ASHLAR_AUTO);
}

static void a_fault_in_any_call_gives_a_status_and_leaks_nothing(void **state)
{
    (void)state;
    const struct sim_control *sim = simulator();
    if (!sim) {
        skip();
        return;
    }
    int failures = 0;
    for (int call = 1; call < 400; call += call < 80 ? 1 : 40 / repeats(5)) {
        struct level3_case c = square_case(call % 2 ? TRSM : GEMM, 120);
        struct stored before = duplicate(c.c);
        ashlar_scratchpad *pad;
        sim->fail_call(call);
        ashlar_status status =
            ashlar_scratchpad_create(context, ashlar_dma_named("cuda"), NULL, 32 << 10, &pad);
        if (!status)
            status = run_case(pad, &c);
        expect_equal(status != ASHLAR_SUCCESS, sim->faulted() != 0);
        if (status == ASHLAR_ERROR_OUT_OF_MEMORY)
            expect(same_bits(before, c.c));
        else if (status)
            expect_equal(status, ASHLAR_ERROR_BACK_END);
        failures += status != ASHLAR_SUCCESS;
        ashlar_scratchpad_destroy(pad);
        sim->clear_faults();
        struct sim_device_counts left = sim->counts(0);
        expect_equal(left.allocations + left.pinned_allocations + left.handles, 0);
    }
    expect(failures >= 80);
    expect_equal(sim->violations(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_routine_streams_through_the_gpu),
        cmocka_unit_test(a_product_larger_than_the_gpu_runs),
        cmocka_unit_test(scratchpads_and_factorizations_share_the_contexts_cap),
        cmocka_unit_test(the_whole_cap_can_be_allocated_but_only_once),
        cmocka_unit_test(what_the_gpu_cannot_do_is_refused),
        cmocka_unit_test(a_fault_in_any_call_gives_a_status_and_leaks_nothing),
    };
    int failures = setups_begin(true) ? run_with_context(tests, COUNT(tests), &context) : 1;
    setups_end();
    return failures;
}
