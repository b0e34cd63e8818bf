/* The six kernels against textbook loops, and what each kind of buffer moves and overlaps. Their
 * data are small whole numbers, so sums are exact in any order. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"
#include "support/testing.h"

static float product_at(const struct example *e, int64_t i, int64_t j, float sum)
{
    const float *a = e->arrays[0].data, *b = e->arrays[1].data;
    for (int64_t k = 0, n = e->n; k < n; k++)
        sum += (strcmp(e->name, "syrk") == 0 ? a[k * n + i] : a[i * n + k]) * b[k * n + j];
    return sum;
}

static float stencil_at(const struct example *e, int64_t i, int64_t j, float old)
{
    int64_t n = e->n;
    const float *a = (float *)e->arrays[0].data + i * n + j;
    if (j == 0 || j == n - 1 || (e->points > 3 && (i == 0 || i == n - 1)))
        return old;
    float sum = a[-1] + a[0] + a[1];
    if (e->points > 3)
        sum += a[-n] + a[n];
    if (e->points > 5)
        sum += a[-n - 1] + a[-n + 1] + a[n - 1] + a[n + 1];
    return sum * (1 / (float)e->points);
}

static float spmv_at(const struct example *e, int64_t row, float old)
{
    const float *val = e->arrays[0].data, *x = e->arrays[3].data;
    const int32_t *col = e->arrays[1].data, *ptr = e->arrays[2].data;
    float sum = 0;
    for (int32_t i = ptr[row]; i < ptr[row + 1]; i++)
        sum += val[i] * x[col[i]];
    return 2 * sum + old / 2;
}

static void check_example(ashlar_scratchpad *pad, struct example *e, const char *mapping)
{
    int64_t output = e->nest.array_count - 1, count = e->elements[output], n = e->n;
    float *got = e->arrays[output].data, *want = allocate(count, sizeof *want);
    for (int64_t i = 0; i < count; i++)
        want[i] = e->points     ? stencil_at(e, i / n, i % n, got[i])
                  : output == 2 ? product_at(e, i / n, i % n, got[i])
                                : spmv_at(e, i, got[i]);
    ashlar_status status = ashlar_stream(pad, &e->nest, mapping);
    describe_case("%s, n = %d, %s: %s", e->name, (int)n, mapping, ashlar_last_error());
    expect_equal(status, ASHLAR_SUCCESS);
    int64_t wrong = 0;
    for (int64_t i = 0; i < count; i++)
        wrong += got[i] != want[i];
    expect_equal(wrong, 0);
    free(want);
    example_free(e);
}

static void every_kernel_matches_its_textbook_loop(void **state)
{
    (void)state;
    static const struct {
        void (*make)(struct example *e, int64_t n);
        int64_t largest;
    } kernels[] = {{make_matmul, 40},    {make_syrk, 40},      {make_jacobi_1d, 3000},
                   {make_jacobi_2d, 90}, {make_stencil_9, 90}, {make_spmv, 3000}};
    static const char *const homes[] = {"cached", "local:single", "shared:double",
                                        "local:circular"};
    ashlar_scratchpad *strict;
    expect(!ashlar_scratchpad_create(NULL, ashlar_dma_named("strict"), NULL, 1 << 20, &strict));
    expect(!ashlar_scratchpad_set(strict, ASHLAR_SCRATCHPAD_THREADS, 3));
    seed_random(1);
    for (int trial = 0; trial < repeats(60) * COUNT(kernels); trial++) {
        int k = trial % COUNT(kernels);
        int64_t kind = random_between(0, COUNT(homes) + 1);
        char mapping[64] = "";
        struct example e;
        kernels[k].make(&e, random_between(1, kernels[k].largest));
        if (kind < COUNT(homes))
            snprintf(mapping, sizeof mapping, "*=%s,tile=%d", homes[kind],
                     (int)random_between(2, kernels[k].largest / 4));
        check_example(kind > COUNT(homes) ? NULL : strict, &e, mapping);
    }
    ashlar_scratchpad_destroy(strict);
}

/* What the strict back end is asked for, by one thread. */
static struct {
    int64_t got, put, in_flight, most_beside_a_kernel;
} seen;

static const char *count_get(void *state, const ashlar_region *global, const ashlar_region *local,
                             ashlar_event *event)
{
    seen.got += global->width * global->lines;
    seen.in_flight++;
    return ashlar_dma_named("strict")->get(state, global, local, event);
}

static const char *count_put(void *state, const ashlar_region *local, const ashlar_region *global,
                             ashlar_event *event)
{
    seen.put += global->width * global->lines;
    seen.in_flight++;
    return ashlar_dma_named("strict")->put(state, local, global, event);
}

static const char *count_wait(void *state, ashlar_event event)
{
    seen.in_flight--;
    return ashlar_dma_named("strict")->wait(state, event);
}

static const char *count_watch(void *state, ashlar_access access, const ashlar_region *region)
{
    if (seen.in_flight > seen.most_beside_a_kernel)
        seen.most_beside_a_kernel = seen.in_flight;
    return ashlar_dma_named("strict")->watch(state, access, region);
}

static void observe(void (*make)(struct example *e, int64_t n), int64_t n, const char *mapping)
{
    ashlar_dma dma = *ashlar_dma_named("strict");
    dma.get = count_get;
    dma.put = count_put;
    dma.wait = count_wait;
    dma.watch = count_watch;
    ashlar_scratchpad *pad;
    struct example e;
    memset(&seen, 0, sizeof seen);
    expect(!ashlar_scratchpad_create(NULL, &dma, NULL, 1 << 16, &pad));
    expect(!ashlar_scratchpad_set(pad, ASHLAR_SCRATCHPAD_THREADS, 1));
    make(&e, n);
    check_example(pad, &e, mapping);
    expect_equal(seen.in_flight, 0);
    ashlar_scratchpad_destroy(pad);
}

static void only_single_buffers_leave_the_engine_idle_during_a_kernel(void **state)
{
    (void)state;
    observe(make_jacobi_2d, 26, "*=local:single,tile=8");
    expect_equal(seen.most_beside_a_kernel, 0);
    observe(make_jacobi_2d, 26, "*=local:double,tile=8");
    expect_equal(seen.most_beside_a_kernel, 2);
}

static void a_circular_buffer_fetches_a_shared_halo_once(void **state)
{
    (void)state;
    const int64_t bytes = sizeof(float);
    observe(make_jacobi_1d, 402, "*=local:double,tile=100");
    expect_equal(seen.got, 4 * bytes * 102);
    observe(make_jacobi_1d, 402, "*=local:circular,tile=100");
    expect_equal(seen.got, bytes * 402);
    expect_equal(seen.put, bytes * 400);
    observe(make_jacobi_2d, 18, "*=local:circular,tile=8");
    expect_equal(seen.got, 2 * bytes * 18 * 10);
}

static void a_rectangle_that_the_next_tile_uses_stays_in_its_buffer(void **state)
{
    (void)state;
    observe(make_matmul, 32, "A=cached,B=cached,C=shared:single,tile=8");
    expect_equal(seen.got, sizeof(float[32][32]));
    expect_equal(seen.put, sizeof(float[32][32]));
}

struct caller {
    ashlar_scratchpad *pad;
    struct example e;
    int64_t failures, threads;
};

static void *stream_often(void *caller)
{
    struct caller *c = caller;
    for (int i = 0; i < 20; i++)
        c->failures += ashlar_stream(c->pad, &c->e.nest, "*=shared:double,tile=16") != 0;
    ashlar_last_statistic(ASHLAR_STATISTIC_THREADS, &c->threads);
    return NULL;
}

/* One call's buffers take more than half of the scratchpad. */
static void callers_take_turns_and_use_the_scratchpads_context(void **state)
{
    (void)state;
    ashlar_context *context;
    ashlar_scratchpad *pad;
    expect(!ashlar_context_create(&context));
    expect(!ashlar_set_option(context, ASHLAR_OPTION_NUM_THREADS, 5));
    expect(!ashlar_scratchpad_create(context, ashlar_dma_named("strict"), NULL, 32 << 10, &pad));
    struct caller callers[2] = {{.pad = pad}, {.pad = pad}};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        make_jacobi_2d(&callers[i].e, 130);
    for (int i = 0; i < 2; i++)
        expect(!pthread_create(&threads[i], NULL, stream_often, &callers[i]));
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        expect_equal(callers[i].failures, 0);
        expect_equal(callers[i].threads, 5);
        example_free(&callers[i].e);
    }
    ashlar_scratchpad_destroy(pad);
    ashlar_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_matches_its_textbook_loop),
        cmocka_unit_test(only_single_buffers_leave_the_engine_idle_during_a_kernel),
        cmocka_unit_test(callers_take_turns_and_use_the_scratchpads_context),
        cmocka_unit_test(a_circular_buffer_fetches_a_shared_halo_once),
        cmocka_unit_test(a_rectangle_that_the_next_tile_uses_stays_in_its_buffer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
