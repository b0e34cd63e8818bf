/* The faults that the strict back end must catch, made here on purpose. */
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "scratchpad/products/cases.h"

enum { BYTES = 4096 };

static const ashlar_dma *dma;
static void *strict;
static double *local, global[64];

static int start(void **state)
{
    (void)state;
    dma = ashlar_dma_named("strict");
    for (int i = 0; i < COUNT(global); i++)
        global[i] = i;
    return dma->init(NULL, BYTES, &strict) ||
           !(local = dma->allocate(strict, ASHLAR_MEMORY_SCRATCHPAD, 512));
}

static int stop(void **state)
{
    (void)state;
    dma->finalize(strict);
    return 0;
}

/* Rows of an 8 x 8 matrix. */
#define ROWS(first, count) (&(ashlar_region){first, (count) * sizeof(double), 8, 64})

static void expect_cause(const char *cause, const char *part)
{
    if (!cause || !strstr(cause, part))
        fail_msg("\"%s\" lacks \"%s\"", cause ? cause : "success", part);
}

static void a_transfer_happens_only_at_its_wait(void **state)
{
    (void)state;
    ashlar_event event;
    local[9] = 0;
    assert_null(dma->get(strict, ROWS(global, 4), ROWS(local, 4), &event));
    expect(isnan(local[9]));
    assert_null(dma->wait(strict, event));
    expect(local[9] == 9 && isnan(local[4]));
    assert_null(dma->put(strict, ROWS(local, 4), ROWS(global + 4, 4), &event));
    expect(global[13] == 13);
    assert_null(dma->wait(strict, event));
    expect(global[13] == 9);
    expect_cause(dma->wait(strict, event), "twice");
}

static void capacity_is_enforced(void **state)
{
    (void)state;
    ashlar_event event;
    expect_equal(dma->capacity(strict, ASHLAR_MEMORY_SCRATCHPAD), BYTES - 512);
    assert_null(dma->allocate(strict, ASHLAR_MEMORY_SCRATCHPAD, BYTES - 511));
    expect_cause(dma->get(strict, ROWS(global, 8), ROWS(local + 1, 8), &event), "not in allocated");
    expect_cause(dma->watch(strict, ASHLAR_ACCESS_WRITE, ROWS(local + 1, 8)), "not allocated");
    assert_non_null(dma->allocate(strict, ASHLAR_MEMORY_SCRATCHPAD, BYTES - 512));
}

static void a_read_before_the_wait_is_caught(void **state)
{
    (void)state;
    ashlar_event event, other;
    assert_null(dma->get(strict, ROWS(global, 4), ROWS(local + 2, 4), &event));
    expect_cause(dma->watch(strict, ASHLAR_ACCESS_READ, ROWS(local + 5, 1)), "before the wait");
    expect_cause(dma->put(strict, ROWS(local, 3), ROWS(global + 4, 3), &other), "before the wait");
    assert_null(dma->watch(strict, ASHLAR_ACCESS_READ, ROWS(local + 6, 2)));
    assert_null(dma->put(strict, ROWS(local, 2), ROWS(global + 4, 2), &other));
}

static void *write_from_another_thread(void *region)
{
    return (void *)dma->watch(strict, ASHLAR_ACCESS_WRITE, region);
}

static void a_reused_buffer_is_caught(void **state)
{
    (void)state;
    ashlar_event event, other;
    assert_null(dma->put(strict, ROWS(local, 4), ROWS(global, 4), &event));
    expect_cause(dma->get(strict, ROWS(global + 4, 1), ROWS(local + 3, 1), &other), "reused");
    expect_cause(dma->watch(strict, ASHLAR_ACCESS_WRITE, ROWS(local, 1)), "reused");
    assert_null(dma->wait(strict, event));

    assert_null(dma->watch(strict, ASHLAR_ACCESS_READ, ROWS(local, 4)));
    expect_cause(dma->get(strict, ROWS(global, 4), ROWS(local, 4), &event), "while a kernel");
    pthread_t thread;
    void *cause;
    expect_equal(pthread_create(&thread, NULL, write_from_another_thread, ROWS(local + 3, 2)), 0);
    pthread_join(thread, &cause);
    expect_cause(cause, "while a kernel");
    assert_null(dma->watch(strict, ASHLAR_ACCESS_DONE, ROWS(local, 4)));

    assert_null(dma->get(strict, ROWS(global, 4), ROWS(local, 4), &event));
    expect_cause(dma->release(strict, ASHLAR_MEMORY_SCRATCHPAD, local), "in use");
}

static void the_wrong_memory_is_caught(void **state)
{
    (void)state;
    ashlar_event event;
    expect_cause(dma->watch(strict, ASHLAR_ACCESS_READ, ROWS(global, 4)), "global memory");
    expect_cause(dma->get(strict, ROWS(local, 4), ROWS(local + 4, 4), &event), "global side");
    expect_cause(dma->put(strict, ROWS(global, 4), ROWS(global + 4, 4), &event), "local side");
    expect_cause(dma->get(strict, ROWS(global, 4), ROWS(local, 3), &event), "differ in size");
}

static const char *forget_to_wait(void *state, ashlar_event event)
{
    (void)state, (void)event;
    return NULL;
}

static int nothing_is_global(void *state, const void *address)
{
    (void)state, (void)address;
    return 0;
}

/* This shows too that the routines tell the back end of their kernels' accesses. */
static void a_faulty_port_fails_every_routine(void **state)
{
    (void)state;
    for (int number = 0; number < 2 * ROUTINES; number++) {
        ashlar_dma faulty = *dma;
        if (number < ROUTINES)
            faulty.wait = forget_to_wait;
        else
            faulty.is_global = nothing_is_global;
        ashlar_scratchpad *pad = new_pad(NULL, &faulty, 64 << 10);
        struct level3_case c = square_case(number, 60);
        expect_equal(run_case(pad, &c), ASHLAR_ERROR_BACK_END);
        expect_message(number < ROUTINES ? "before the wait" : "a kernel touched global memory");
        ashlar_scratchpad_destroy(pad);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_transfer_happens_only_at_its_wait), TEST(capacity_is_enforced),
        TEST(a_read_before_the_wait_is_caught),    TEST(a_reused_buffer_is_caught),
        TEST(the_wrong_memory_is_caught),          TEST(a_faulty_port_fails_every_routine),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free_kept();
    return failures;
}
