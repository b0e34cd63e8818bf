/* Bad input is refused before anything is written, and a failing back end is left in order. */
#include <string.h>

#include "kernels.h"
#include "support/testing.h"

enum { N = 20 };

static void expect_refusal(struct example *e, const char *mapping, ashlar_status status,
                           const char *message)
{
    float before[N * N];
    ashlar_scratchpad *pad;
    const void *output = e->arrays[1].data;
    memcpy(before, output, sizeof before);
    expect(!ashlar_scratchpad_create(NULL, ashlar_dma_named("strict"), NULL, 1024, &pad));
    expect(!ashlar_scratchpad_set(pad, ASHLAR_SCRATCHPAD_THREADS, 1));
    ashlar_status got = ashlar_stream(pad, &e->nest, mapping);
    describe_case("\"%s\" in \"%s\"", message, ashlar_last_error());
    expect_equal(got, status);
    expect(strstr(ashlar_last_error(), message));
    expect(memcmp((void *)before, output, sizeof before) == 0);
    ashlar_scratchpad_destroy(pad);
}

static void a_bad_mapping_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"A", "\"A\" in the mapping must be NAME=HOME"},
        {"A=local,,C=local", "\"\" in the mapping must be"},
        {"A=local,Z=cached", "\"Z=cached\" in the mapping names no"},
        {"A=near", "must give cached, local or shared"},
        {"A=cached:double", "must give cached"},
        {"A=local:triple", "must give cached"},
        {"tile=0", "positive whole number"},
        {"tile=8x", "positive whole number"}};
    struct example e;
    make_jacobi_2d(&e, N);
    for (int i = 0; i < COUNT(cases); i++)
        expect_refusal(&e, cases[i][0], ASHLAR_ERROR_ARGUMENT, cases[i][1]);
    expect_refusal(&e, "*=shared:double,tile=8", ASHLAR_ERROR_SCRATCHPAD, "1408 shared bytes");
    expect_refusal(&e, "tile=16", ASHLAR_ERROR_SCRATCHPAD, "no mapping fits");
    expect(!ashlar_stream(NULL, &e.nest, "tile=99999999999999999999"));
    example_free(&e);
}

static void a_bad_nest_is_named(void **state)
{
    (void)state;
    struct example e, good;
    make_jacobi_2d(&e, N);
    good = e;
#define REFUSED(change, message) \
    ((change), expect_refusal(&e, NULL, ASHLAR_ERROR_ARGUMENT, message), e = good)
    REFUSED(e.nest.size = 8, "nest->size is 8");
    REFUSED(e.nest.loop_count = 9, "loop_count is 9");
    REFUSED(e.nest.array_count = 0, "array_count is 0");
    REFUSED(e.nest.loops = NULL, "loops is NULL");
    REFUSED(e.nest.kernel = NULL, "kernel is NULL");
    REFUSED(e.nest.cycles_per_access = -1, "cycles_per_access is -1");
    REFUSED(e.loops[1].tile = 0, "loop 1 has tile 0");
    REFUSED(e.loops[0].end = INT64_MAX, "beyond 2^60");
    REFUSED(e.loops[0].end = e.loops[1].end = INT64_C(1) << 40, "2^63 iterations");
    REFUSED(e.arrays[0].name = "a b", "the name of array 0");
    REFUSED(e.arrays[0].element_bytes = 0, "A has element_bytes 0");
    REFUSED(e.arrays[0].use = (ashlar_use)3, "A has use 3");
    REFUSED(e.arrays[0].data = NULL, "data is NULL");
    REFUSED(e.arrays[0].ld = 5, "wider than the array's ld");
    REFUSED(e.arrays[0].ld = INT64_MAX, "beyond 2^52 bytes");
    REFUSED(e.arrays[0].data = e.arrays[1].data, "rectangle of A meets that of C");
    expect_equal(ashlar_stream(NULL, NULL, NULL), ASHLAR_ERROR_ARGUMENT);
    expect_equal(ashlar_stream_rank(NULL, &e.nest, NULL, NULL, NULL), ASHLAR_ERROR_ARGUMENT);
    expect_equal(ashlar_stream_simulate(NULL, &e.nest, NULL, NULL), ASHLAR_ERROR_ARGUMENT);
    example_free(&e);
}

static int calls_left, in_flight;

static const char *flaky_get(void *state, const ashlar_region *global, const ashlar_region *local,
                             ashlar_event *event)
{
    if (calls_left-- == 0)
        return "bus error";
    in_flight++;
    return ashlar_dma_named("strict")->get(state, global, local, event);
}

static const char *flaky_put(void *state, const ashlar_region *local, const ashlar_region *global,
                             ashlar_event *event)
{
    if (calls_left-- == 0)
        return "bus error";
    in_flight++;
    return ashlar_dma_named("strict")->put(state, local, global, event);
}

static const char *flaky_wait(void *state, ashlar_event event)
{
    const char *cause = ashlar_dma_named("strict")->wait(state, event);
    in_flight--;
    return calls_left-- == 0 ? "bus error" : cause;
}

static const char *flaky_watch(void *state, ashlar_access access, const ashlar_region *region)
{
    if (access != ASHLAR_ACCESS_DONE && calls_left-- == 0)
        return "bus error";
    return ashlar_dma_named("strict")->watch(state, access, region);
}

static void every_failing_call_is_reported_and_leaves_nothing_behind(void **state)
{
    (void)state;
    enum { BYTES = 1 << 14 };
    ashlar_dma flaky = *ashlar_dma_named("strict");
    flaky.get = flaky_get;
    flaky.put = flaky_put;
    flaky.wait = flaky_wait;
    flaky.watch = flaky_watch;
    ashlar_scratchpad *pad;
    const ashlar_dma *dma;
    void *back_end;
    struct example e;
    make_matmul(&e, N);
    expect(!ashlar_scratchpad_create(NULL, &flaky, NULL, BYTES, &pad));
    expect(!ashlar_scratchpad_set(pad, ASHLAR_SCRATCHPAD_THREADS, 1));
    expect(!ashlar_scratchpad_back_end(pad, &dma, &back_end));
    int failing = 0;
    do {
        calls_left = failing++;
        ashlar_status status =
            ashlar_stream(pad, &e.nest, "A=local:single,B=shared:double,C=local:circular,tile=8");
        describe_case("call %d: %s", failing, ashlar_last_error());
        expect_equal(status, calls_left < 0 ? ASHLAR_ERROR_BACK_END : ASHLAR_SUCCESS);
        expect(strstr(ashlar_last_error(), "the strict back end failed: bus error"));
        expect_equal(in_flight, 0);
        expect_equal(dma->capacity(back_end, ASHLAR_MEMORY_SCRATCHPAD), BYTES);
    } while (calls_left < 0);
    expect(failing > 200);
    ashlar_scratchpad_destroy(pad);
    example_free(&e);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_mapping_is_named), cmocka_unit_test(a_bad_nest_is_named),
        cmocka_unit_test(every_failing_call_is_reported_and_leaves_nothing_behind)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
