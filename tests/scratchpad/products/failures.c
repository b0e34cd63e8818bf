/* Bad arguments, bad tables, small scratchpads and back ends that fail. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "scratchpad/products/cases.h"

static ashlar_context *context;
static const ashlar_dma *strict;
static atomic_int countdown, in_flight;

static const char *fault(void)
{
    return --countdown == 0 ? "a bus error" : NULL;
}

static const char *counted(const char *cause)
{
    in_flight += !cause;
    return cause;
}

static const char *failing_get(void *state, const ashlar_region *from, const ashlar_region *to,
                               ashlar_event *event)
{
    const char *cause = fault();
    return cause ? cause : counted(strict->get(state, from, to, event));
}

static const char *failing_put(void *state, const ashlar_region *from, const ashlar_region *to,
                               ashlar_event *event)
{
    const char *cause = fault();
    return cause ? cause : counted(strict->put(state, from, to, event));
}

static const char *failing_wait(void *state, ashlar_event event)
{
    in_flight--;
    const char *cause = strict->wait(state, event);
    return cause ? cause : fault();
}

static const char *failing_watch(void *state, ashlar_access access, const ashlar_region *region)
{
    const char *cause = access == ASHLAR_ACCESS_DONE ? NULL : fault();
    return cause ? cause : strict->watch(state, access, region);
}

static void fail_at_random_points(bool read_global, int64_t bytes)
{
    ashlar_dma failing = *strict;
    failing.get = failing_get;
    failing.put = failing_put;
    failing.wait = failing_wait;
    failing.watch = failing_watch;
    ashlar_scratchpad *pad = new_pad(context, &failing, bytes);
    set_pad(pad, ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL, read_global);
    for (int number = 0; number < CASE_KINDS; number += 2) {
        struct level3_case c = square_case(number, 70), spoilt = c;
        spoilt.c = duplicate(c.c);
        set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, 1 + number % 3);
        set_pad(pad, ASHLAR_SCRATCHPAD_SCHEDULE, number % 8 == 0);
        countdown = 0;
        expect_equal(run_case(pad, &spoilt), ASHLAR_SUCCESS);
        int calls = -countdown;
        for (int trial = 0; trial < repeats(40); trial++) {
            countdown =
                trial == 0 ? calls : (int)random_between(1, trial % 2 || calls < 20 ? calls : 20);
            expect_equal(run_case(pad, &spoilt), ASHLAR_ERROR_BACK_END);
            expect_message("the strict back end failed: a bus error");
            expect_equal(in_flight, 0);
        }
        expect_right(pad, &c);
    }
    ashlar_scratchpad_destroy(pad);
}

static void a_failure_at_any_point_is_reported_and_leaves_nothing_in_flight(void **state)
{
    (void)state;
    fail_at_random_points(false, 48 << 10);
    fail_at_random_points(true, 600 << 10);
}

/* The size that the message asks for is enough. */
static void a_small_scratchpad_is_refused_before_anything_is_written(void **state)
{
    (void)state;
    for (int number = 0; number < 3 * CASE_KINDS; number++) {
        struct level3_case c = square_case(number, 50);
        struct stored before = duplicate(c.c);
        const ashlar_dma *dma =
            ashlar_dma_named((const char *[]){"strict", "direct", "memcpy"}[number / CASE_KINDS]);
        ashlar_scratchpad *pad = new_pad(context, dma, number % 2 ? 100 : 0);
        expect_equal(run_case(pad, &c), ASHLAR_ERROR_SCRATCHPAD);
        expect_message(number % 2 ? "offers 100 bytes" : "offers 0 bytes");
        expect(same_bits(before, c.c));
        ashlar_scratchpad_destroy(pad);
        pad = new_pad(context, dma, strtoll(strrchr(ashlar_last_error(), ' '), NULL, 10));
        expect_right(pad, &c);
        ashlar_scratchpad_destroy(pad);
    }
}

static void *no_memory(void *state, ashlar_memory memory, int64_t bytes)
{
    (void)state, (void)memory, (void)bytes;
    return NULL;
}

static void a_failed_allocation_writes_nothing(void **state)
{
    (void)state;
    ashlar_dma stingy = *strict;
    stingy.allocate = no_memory;
    ashlar_scratchpad *pad = new_pad(context, &stingy, 32 << 10);
    for (int number = 0; number < ROUTINES; number++) {
        struct level3_case c = square_case(number, 90);
        struct stored before = duplicate(c.c);
        expect_equal(run_case(pad, &c), ASHLAR_ERROR_OUT_OF_MEMORY);
        expect(same_bits(before, c.c));
    }
    ashlar_scratchpad_destroy(pad);
}

static void expect_no_pad(const ashlar_dma *dma, int64_t bytes, ashlar_status status,
                          const char *message)
{
    ashlar_scratchpad *pad = (ashlar_scratchpad *)&pad;
    expect_equal(ashlar_scratchpad_create(context, dma, NULL, bytes, &pad), status);
    expect_message(message);
    assert_null(pad);
}

static const char *no_chip(void *user, int64_t bytes, void **state)
{
    (void)user, (void)bytes, (void)state;
    return "no chip";
}

static void a_bad_table_or_setting_is_named(void **state)
{
    (void)state;
    ashlar_dma dma = *strict;
    dma.size = 8;
    expect_no_pad(&dma, ASHLAR_AUTO, ASHLAR_ERROR_ARGUMENT, "dma->size is 8");
    dma = *strict;
    dma.put = NULL;
    expect_no_pad(&dma, ASHLAR_AUTO, ASHLAR_ERROR_ARGUMENT, "dma->put is NULL");
    dma = *strict;
    dma.init = no_chip;
    expect_no_pad(&dma, ASHLAR_AUTO, ASHLAR_ERROR_BACK_END,
                  "strict back end did not start: no chip");
    expect_no_pad(strict, -2, ASHLAR_ERROR_ARGUMENT, "bytes is -2");
    expect_no_pad(strict, INT64_MAX, ASHLAR_ERROR_BACK_END, "out of memory");
    assert_null(ashlar_dma_named("dma"));

    setenv("ASHLAR_DMA", "fast", 1);
    expect_no_pad(NULL, ASHLAR_AUTO, ASHLAR_ERROR_SETTING, "ASHLAR_DMA is \"fast\"");
    setenv("ASHLAR_DMA", "Threads", 1);
    setenv("ASHLAR_SCRATCHPAD", "1.5M", 1);
    expect_no_pad(NULL, ASHLAR_AUTO, ASHLAR_ERROR_SETTING, "ASHLAR_SCRATCHPAD is \"1.5M\"");
    setenv("ASHLAR_SCRATCHPAD", "96K", 1);
    ashlar_scratchpad *pad = new_pad(context, NULL, ASHLAR_AUTO);
    unsetenv("ASHLAR_DMA");
    unsetenv("ASHLAR_SCRATCHPAD");
    const ashlar_dma *chosen;
    void *chosen_state;
    expect_equal(ashlar_scratchpad_back_end(pad, &chosen, &chosen_state), ASHLAR_SUCCESS);
    assert_string_equal(chosen->name, "threads");
    expect_equal(chosen->capacity(chosen_state, ASHLAR_MEMORY_SCRATCHPAD), 96 << 10);

    expect_equal(ashlar_scratchpad_set(pad, ASHLAR_SCRATCHPAD_HELPERS, 0), ASHLAR_ERROR_SETTING);
    expect_message("ASHLAR_SCRATCHPAD_HELPERS is 0");
    expect_equal(ashlar_scratchpad_set(pad, ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL, 2),
                 ASHLAR_ERROR_SETTING);
    expect_message("ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL is 2, but must be 0 to 1");
    expect_equal(ashlar_scratchpad_set(pad, 99, 1), ASHLAR_ERROR_ARGUMENT);
    expect_equal(ashlar_scratchpad_set(NULL, 0, 1), ASHLAR_ERROR_ARGUMENT);
    expect_equal(ashlar_scratchpad_plan(pad, 99, &(int64_t){0}), ASHLAR_ERROR_ARGUMENT);
    ashlar_scratchpad_destroy(pad);
}

static void tables_from_other_releases_work(void **state)
{
    (void)state;
    struct {
        ashlar_dma dma;
        void *later;
    } newer = {*strict, &newer};
    newer.dma.size = sizeof newer;
    ashlar_dma older = *strict;
    older.size = offsetof(ashlar_dma, watch);
    older.watch = failing_watch;
    countdown = 1;
    for (int i = 0; i < 2; i++) {
        ashlar_scratchpad *pad = new_pad(context, i ? &older : &newer.dma, ASHLAR_AUTO);
        struct level3_case c = square_case(i, 30);
        expect_right(pad, &c);
        ashlar_scratchpad_destroy(pad);
    }
}

#define EXPECT_REFUSAL(routine, change, message)                         \
    do {                                                                 \
        struct level3_case c = square_case(3 * ROUTINES + (routine), 5); \
        (change);                                                        \
        expect_refusal(&c, message);                                     \
    } while (0)

static void expect_refusal(const struct level3_case *c, const char *message)
{
    expect_equal(run_case(NULL, c), ASHLAR_ERROR_ARGUMENT);
    expect_message(message);
}

static void a_bad_argument_is_named(void **state)
{
    (void)state;
    EXPECT_REFUSAL(GEMM, c.layout = 1, "zgemm: layout is 1");
    EXPECT_REFUSAL(GEMM, c.transb = 0, "transb is '?'");
    EXPECT_REFUSAL(GEMM, c.k = INT64_MIN, "k is -9223372036854775808");
    EXPECT_REFUSAL(GEMM, c.m = INT64_C(1) << 31, "m is 2147483648");
    EXPECT_REFUSAL(GEMM, c.b.ld = 4, "ldb is 4, but must be from 5");
    EXPECT_REFUSAL(SYMM, c.side = 'U', "zsymm: side is 'U', but must be one of the letters LR");
    EXPECT_REFUSAL(HEMM, c.a.data = NULL, "zhemm: a is NULL");
    EXPECT_REFUSAL(SYRK, c.transa = 'C', "trans is 'C'");
    EXPECT_REFUSAL(HERK, c.transa = 'T', "trans is 'T'");
    EXPECT_REFUSAL(SYR2K, c.uplo = 'x', "zsyr2k: uplo is 'x'");
    EXPECT_REFUSAL(HER2K, c.c.data = NULL, "c is NULL");
    EXPECT_REFUSAL(TRMM, c.diag = 'L', "diag is 'L'");
    EXPECT_REFUSAL(TRSM, c.c.ld = -1, "ztrsm: ldb is -1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_at_any_point_is_reported_and_leaves_nothing_in_flight),
        cmocka_unit_test(a_small_scratchpad_is_refused_before_anything_is_written),
        cmocka_unit_test(a_failed_allocation_writes_nothing),
        cmocka_unit_test(a_bad_table_or_setting_is_named),
        cmocka_unit_test(tables_from_other_releases_work),
        cmocka_unit_test(a_bad_argument_is_named),
    };
    strict = ashlar_dma_named("strict");
    return run_with_context(tests, COUNT(tests), &context);
}
