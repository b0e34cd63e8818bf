/* trmm and trsm with a small triangle, where each thread takes slabs of C. */
#include <stdatomic.h>
#include <string.h>

#include "scratchpad/products/cases.h"

enum { ORDER = 40, LENGTH = 500, ARRAY_BYTES = 384 << 10 };

static ashlar_context *context;
static atomic_int countdown;

/* A small L2 cuts the triangle into several pieces. */
static ashlar_scratchpad *pad_with(const ashlar_dma *dma, int64_t bytes, int64_t threads)
{
    ashlar_scratchpad *pad = new_pad(context, dma, bytes);
    set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, threads);
    set_pad(pad, ASHLAR_SCRATCHPAD_L1_BYTES, 512);
    set_pad(pad, ASHLAR_SCRATCHPAD_L2_BYTES, 8 << 10);
    return pad;
}

static struct level3_case case_of(int number, int64_t order, int64_t length)
{
    return tall_case(number / 2 * ROUTINES + TRMM + number % 2, length, order);
}

/* Puts the triangle and C in the scratchpad, for as long as it lasts. */
static void move_in(ashlar_scratchpad *pad, struct level3_case *c)
{
    const ashlar_dma *dma;
    void *state;
    expect_equal(ashlar_scratchpad_back_end(pad, &dma, &state), ASHLAR_SUCCESS);
    for (int i = 0; i < 2; i++) {
        struct stored *array = i ? &c->c : &c->a;
        size_t bytes = bytes_of(*array);
        expect(bytes <= ARRAY_BYTES);
        array->data =
            memcpy(dma->allocate(state, ASHLAR_MEMORY_SCRATCHPAD, ARRAY_BYTES), array->data, bytes);
    }
}

static void results_are_right_for_any_number_of_slabs(void **state)
{
    (void)state;
    for (int number = 0; number < repeats(400); number++) {
        seed_random(number);
        struct level3_case c = case_of(number, random_between(1, 90), random_between(96, LENGTH));
        ashlar_scratchpad *pad =
            pad_with(ashlar_dma_named("direct"), 1 << 20, random_between(2, 4));
        set_pad(pad, ASHLAR_SCRATCHPAD_L3_BYTES, random_between(1, 32) << 16);
        use_random_kernels(context);
        expect_right(pad, &c);
        expect(planned(pad, ASHLAR_PLAN_BYTES) <= 1 << 20);
        ashlar_scratchpad_destroy(pad);
    }
}

static int launches_for(int number, int64_t length, int64_t l3_bytes, int64_t bytes)
{
    ashlar_dma dma = *ashlar_dma_named("strict");
    dma.parallel = last_to_first;
    ashlar_scratchpad *pad = pad_with(&dma, INT64_C(2) * ARRAY_BYTES + bytes, 2);
    set_pad(pad, ASHLAR_SCRATCHPAD_L3_BYTES, l3_bytes);
    struct level3_case c = case_of(number, ORDER, length);
    move_in(pad, &c);
    launched.times = 0;
    expect_right(pad, &c);
    expect_equal(planned(pad, ASHLAR_PLAN_THREADS), 2);
    ashlar_scratchpad_destroy(pad);
    return launched.times;
}

/* Without slabs, threads start for each piece of the triangle. With AVX-512's larger tiles a short
 * C may take one start either way, so this takes narrower kernels. */
static void threads_start_once_unless_the_slabs_would_be_poor(void **state)
{
    (void)state;
    if (ashlar_set_option(context, ASHLAR_OPTION_KERNELS, ASHLAR_KERNELS_AVX2))
        expect_equal(ashlar_set_option(context, ASHLAR_OPTION_KERNELS, ASHLAR_AUTO), 0);
    for (int number = 0; number < 32; number++) {
        expect_equal(launches_for(number, LENGTH, 1 << 20, 1 << 20), 1);
        expect(launches_for(number, 90, 1 << 20, 1 << 20) > 1);
        expect(launches_for(number, LENGTH, 32 << 10, 1 << 20) > 1);
        expect(launches_for(number, LENGTH, 1 << 20, 64 << 10) > 1);
    }
}

static const char *failing_watch(void *state, ashlar_access access, const ashlar_region *region)
{
    if (access != ASHLAR_ACCESS_DONE && --countdown == 0)
        return "a bus error";
    return ashlar_dma_named("strict")->watch(state, access, region);
}

static void threads_share_no_buffer_and_a_failure_in_any_slab_is_reported(void **state)
{
    (void)state;
    ashlar_dma dma = *ashlar_dma_named("strict");
    dma.watch = failing_watch;
    for (int number = 0; number < repeats(64); number++) {
        ashlar_scratchpad *pad = pad_with(&dma, 2 << 20, 3);
        struct level3_case c = case_of(number, ORDER, LENGTH);
        move_in(pad, &c);
        countdown = 0;
        expect_right(pad, &c);
        countdown = (int)random_between(1, -countdown);
        expect_equal(run_case(pad, &c), ASHLAR_ERROR_BACK_END);
        expect_message("a bus error");
        ashlar_scratchpad_destroy(pad);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_right_for_any_number_of_slabs),
        cmocka_unit_test(threads_start_once_unless_the_slabs_would_be_poor),
        cmocka_unit_test(threads_share_no_buffer_and_a_failure_in_any_slab_is_reported),
    };
    return run_with_context(tests, COUNT(tests), &context);
}
