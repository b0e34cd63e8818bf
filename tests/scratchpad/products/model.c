/* The model's choices must follow the chip that it is told of. */
#include "scratchpad/products/cases.h"

enum { N = 600 };

static ashlar_context *context;

static void multiply(ashlar_scratchpad *pad)
{
    static float a[N * N], c[N * N];
    expect_equal(ashlar_sgemm(pad, ASHLAR_COL_MAJOR, 'N', 'N', N, N, N, 1, a, N, a, N, 0, c, N),
                 ASHLAR_SUCCESS);
}

static int64_t figure_with(ashlar_scratchpad *pad, ashlar_scratchpad_option option, int64_t value,
                           ashlar_plan_figure figure)
{
    set_pad(pad, option, value);
    multiply(pad);
    return planned(pad, figure);
}

static void blocks_fill_the_scratchpad(void **state)
{
    (void)state;
    int64_t area = 0;
    for (int64_t bytes = 32 << 10; bytes <= 2 << 20; bytes *= 4) {
        ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("memcpy"), bytes);
        multiply(pad);
        expect(planned(pad, ASHLAR_PLAN_BYTES) <= bytes &&
               planned(pad, ASHLAR_PLAN_BYTES) > bytes / 2);
        expect(planned(pad, ASHLAR_PLAN_ROWS) * planned(pad, ASHLAR_PLAN_COLS) > area);
        area = planned(pad, ASHLAR_PLAN_ROWS) * planned(pad, ASHLAR_PLAN_COLS);
        ashlar_scratchpad_destroy(pad);
    }
}

static void slow_transfers_give_wider_blocks(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("memcpy"), 512 << 10);
    set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, 1);
    int64_t slow = figure_with(pad, ASHLAR_SCRATCHPAD_THREAD_BANDWIDTH, 100, ASHLAR_PLAN_COLS);
    expect(slow > figure_with(pad, ASHLAR_SCRATCHPAD_THREAD_BANDWIDTH, 1000000, ASHLAR_PLAN_COLS));
    ashlar_scratchpad_destroy(pad);
}

/* Blocks cut N evenly, so the model has few to choose from. In a small scratchpad they lie close
 * together, and a modest latency moves the choice. */
static void a_long_latency_gives_deeper_blocks_with_every_tile_size(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("memcpy"), 64 << 10);
    set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, 1);
    set_pad(pad, ASHLAR_SCRATCHPAD_THREAD_BANDWIDTH, 1000);
    set_pad(pad, ASHLAR_SCRATCHPAD_L1_BYTES, 32 << 10);
    set_pad(pad, ASHLAR_SCRATCHPAD_L2_BYTES, 512 << 10);
    for (int kernels = 0; ashlar_kernels_name(kernels); kernels++) {
        if (ashlar_set_option(context, ASHLAR_OPTION_KERNELS, kernels))
            continue;
        int64_t depth = figure_with(pad, ASHLAR_SCRATCHPAD_FMA_LATENCY, 4, ASHLAR_PLAN_DEPTH);
        expect(figure_with(pad, ASHLAR_SCRATCHPAD_FMA_LATENCY, 200, ASHLAR_PLAN_DEPTH) >
               depth * 3 / 2);
    }
    expect_equal(ashlar_set_option(context, ASHLAR_OPTION_KERNELS, ASHLAR_AUTO), ASHLAR_SUCCESS);
    ashlar_scratchpad_destroy(pad);
}

static void cached_blocks_follow_the_caches(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("direct"), ASHLAR_AUTO);
    set_pad(pad, ASHLAR_SCRATCHPAD_L2_BYTES, 32 << 10);
    int64_t depth = figure_with(pad, ASHLAR_SCRATCHPAD_L1_BYTES, 2048, ASHLAR_PLAN_DEPTH);
    expect(figure_with(pad, ASHLAR_SCRATCHPAD_L1_BYTES, 8192, ASHLAR_PLAN_DEPTH) > 2 * depth);
    int64_t bytes = figure_with(pad, ASHLAR_SCRATCHPAD_L2_BYTES, 64 << 10, ASHLAR_PLAN_BYTES);
    expect(figure_with(pad, ASHLAR_SCRATCHPAD_L2_BYTES, 512 << 10, ASHLAR_PLAN_BYTES) > 2 * bytes);
    expect(figure_with(pad, ASHLAR_SCRATCHPAD_L1_BYTES, 2048, ASHLAR_PLAN_DEPTH) > 2 * depth);
    expect(figure_with(pad, ASHLAR_SCRATCHPAD_L3_BYTES, 128 << 10, ASHLAR_PLAN_COLS) < N);
    ashlar_scratchpad_destroy(pad);
}

static void helpers_are_as_many_as_the_moves_need_and_the_memory_can_feed(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("memcpy"), 1 << 20);
    set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, 12);
    set_pad(pad, ASHLAR_SCRATCHPAD_TOTAL_BANDWIDTH, INT32_MAX);
    expect_equal(figure_with(pad, ASHLAR_SCRATCHPAD_THREAD_BANDWIDTH, 1000000, ASHLAR_PLAN_HELPERS),
                 1);
    int64_t some = figure_with(pad, ASHLAR_SCRATCHPAD_THREAD_BANDWIDTH, 1000, ASHLAR_PLAN_HELPERS);
    int64_t many = figure_with(pad, ASHLAR_SCRATCHPAD_THREAD_BANDWIDTH, 100, ASHLAR_PLAN_HELPERS);
    expect(some > 1 && many > some && many <= planned(pad, ASHLAR_PLAN_THREADS));
    expect_equal(figure_with(pad, ASHLAR_SCRATCHPAD_TOTAL_BANDWIDTH, 300, ASHLAR_PLAN_HELPERS), 3);
    expect_equal(figure_with(pad, ASHLAR_SCRATCHPAD_HELPERS, 2, ASHLAR_PLAN_HELPERS), 2);
    ashlar_scratchpad_destroy(pad);
}

static int64_t gets;

static const char *counted_get(void *state, const ashlar_region *from, const ashlar_region *to,
                               ashlar_event *event)
{
    __atomic_fetch_add(&gets, 1, __ATOMIC_RELAXED);
    return ashlar_dma_named("memcpy")->get(state, from, to, event);
}

/* C is not loaded, since beta is 0. */
static void only_cores_that_read_global_memory_move_by_packing(void **state)
{
    (void)state;
    for (int number = 0; number < 4; number++) {
        ashlar_dma dma = *ashlar_dma_named("memcpy");
        dma.get = counted_get;
        ashlar_scratchpad *pad = new_pad(context, &dma, number < 2 ? 128 << 10 : 2 << 20);
        set_pad(pad, ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL, number % 2 ? ASHLAR_AUTO : 1);
        gets = 0;
        int64_t helpers = figure_with(pad, ASHLAR_SCRATCHPAD_THREADS, 2, ASHLAR_PLAN_HELPERS);
        expect_equal(gets > 0, number % 2);
        expect_equal(helpers, number == 2 ? 2 : 1);
        ashlar_scratchpad_destroy(pad);
    }
}

/* Threads that work apart are all helpers. */
static void those_of_memcpy_do_unless_told_otherwise(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named("memcpy"), 2 << 20);
    expect_equal(figure_with(pad, ASHLAR_SCRATCHPAD_THREADS, 2, ASHLAR_PLAN_HELPERS), 2);
    expect_equal(figure_with(pad, ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL, 0, ASHLAR_PLAN_HELPERS), 1);
    ashlar_scratchpad_destroy(pad);
}

/* A program that copies a built-in table copies its `size` too, whatever its own header says. */
_Static_assert(sizeof(ashlar_dma) == 8 + 13 * sizeof(void *), "the table must not grow");

static ashlar_scratchpad *fickle;

static const char *put_and_change_options(void *state, const ashlar_region *from,
                                          const ashlar_region *to, ashlar_event *event)
{
    static int puts;
    set_pad(fickle, ASHLAR_SCRATCHPAD_SCHEDULE, ++puts % 2);
    set_pad(fickle, ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL, 0);
    return ashlar_dma_named("strict")->put(state, from, to, event);
}

static void an_option_that_is_set_during_a_call_does_not_spoil_it(void **state)
{
    (void)state;
    ashlar_dma dma = *ashlar_dma_named("strict");
    dma.put = put_and_change_options;
    fickle = new_pad(context, &dma, 48 << 10);
    set_pad(fickle, ASHLAR_SCRATCHPAD_THREADS, 1);
    for (int number = 0; number < ROUTINES; number++) {
        struct level3_case c = square_case(number, 150);
        set_pad(fickle, ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL, 1);
        expect_right(fickle, &c);
    }
    ashlar_scratchpad_destroy(fickle);
}

static void a_back_end_may_supply_the_threads(void **state)
{
    (void)state;
    ashlar_dma dma = *ashlar_dma_named("strict");
    dma.parallel = last_to_first;
    ashlar_scratchpad *pad = new_pad(context, &dma, 1 << 20);
    set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, 3);
    struct level3_case c = square_case(ROUTINES + GEMM, 200);
    expect_right(pad, &c);
    expect_equal(launched.threads, 3);
    ashlar_scratchpad_destroy(pad);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_fill_the_scratchpad),
        cmocka_unit_test(slow_transfers_give_wider_blocks),
        cmocka_unit_test(a_long_latency_gives_deeper_blocks_with_every_tile_size),
        cmocka_unit_test(cached_blocks_follow_the_caches),
        cmocka_unit_test(helpers_are_as_many_as_the_moves_need_and_the_memory_can_feed),
        cmocka_unit_test(only_cores_that_read_global_memory_move_by_packing),
        cmocka_unit_test(those_of_memcpy_do_unless_told_otherwise),
        cmocka_unit_test(an_option_that_is_set_during_a_call_does_not_spoil_it),
        cmocka_unit_test(a_back_end_may_supply_the_threads),
    };
    return run_with_context(tests, COUNT(tests), &context);
}
