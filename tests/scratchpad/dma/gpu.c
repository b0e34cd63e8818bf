/* The cuda back end, on the GPUs of whichever plug-in is loaded: real or simulated. */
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
        cmocka_unit_test(what_the_gpu_cannot_do_is_refused),
        cmocka_unit_test(a_fault_in_any_call_gives_a_status_and_leaks_nothing),
    };
    int failures = setups_begin(true) ? run_with_context(tests, COUNT(tests), &context) : 1;
    setups_end();
    return failures;
}
