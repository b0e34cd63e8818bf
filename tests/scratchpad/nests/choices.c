/* The model is asked once for a shape. It alone calls a nest's trace on a real back end. */
#include <pthread.h>
#include <stdatomic.h>

#include "kernels.h"
#include "support/testing.h"

enum { BYTES = 16 << 10, STEPS = 20, CALLERS = 4 };

static atomic_int traces, footprints;
static int64_t halo = 1;

static void count_trace(void *user, const int64_t *begin, const int64_t *end,
                        const ashlar_window *windows, ashlar_probe *probe)
{
    (void)user, (void)begin, (void)end, (void)windows, (void)probe;
    traces++;
}

/* A's rectangle has `halo` more elements at each end where they exist. */
static void wide_footprint(void *user, const int64_t *begin, const int64_t *end,
                           ashlar_rectangle *r)
{
    const int64_t n = ((struct example *)user)->n;
    footprints++;
    r[1] = r[0] = (ashlar_rectangle){0, begin[0], 1, end[0] - begin[0]};
    r[0].col = begin[0] > halo ? begin[0] - halo : 0;
    r[0].cols = (end[0] + halo < n ? end[0] + halo : n) - r[0].col;
}

/* Whether the calls succeed, and the last sweep is right. */
static bool sweeps(const char *back_end, int64_t bytes, int64_t n, const char *mapping, int steps)
{
    struct example e;
    ashlar_scratchpad *pad;
    make_jacobi_1d(&e, n);
    e.nest.footprint = wide_footprint;
    e.nest.trace = count_trace;
    bool right = !ashlar_scratchpad_create(NULL, ashlar_dma_named(back_end), NULL, bytes, &pad) &&
                 !ashlar_scratchpad_set(pad, ASHLAR_SCRATCHPAD_THREADS, 1);
    for (int step = 0; right && step < steps; step++)
        right = !ashlar_stream(pad, &e.nest, mapping);
    const float *a = e.arrays[0].data, *c = e.arrays[1].data;
    for (int64_t j = 1; j < n - 1; j++)
        right &= c[j] == (a[j] + a[j - 1] + a[j + 1]) * (1 / 3.0F);
    ashlar_scratchpad_destroy(pad);
    example_free(&e);
    return right;
}

static bool asks_the_model(int64_t bytes, int64_t n, const char *mapping)
{
    traces = 0;
    expect(sweeps("strict", bytes, n, mapping, 1));
    const int at_first = traces;
    expect(sweeps("strict", bytes, n, mapping, STEPS));
    expect_equal(traces, at_first);
    return at_first > 0;
}

static void each_shape_is_mapped_once(void **state)
{
    (void)state;
    expect(asks_the_model(BYTES, 1000, NULL));
    expect(!asks_the_model(BYTES, 900, NULL));
    expect(asks_the_model(BYTES, 4000, NULL));
    expect(asks_the_model(BYTES / 4, 1000, NULL));
    expect(asks_the_model(BYTES, 1000, "A=cached"));
    expect(!asks_the_model(BYTES, 1000, NULL));
}

static void so_is_one_with_no_buffers(void **state)
{
    (void)state;
    footprints = 0;
    expect(sweeps("direct", ASHLAR_AUTO, 1000, NULL, 1));
    const int with_the_choice = atomic_exchange(&footprints, 0);
    expect(sweeps("direct", ASHLAR_AUTO, 1000, NULL, 1));
    expect(footprints < with_the_choice);
}

static void a_choice_that_no_longer_fits_is_made_again(void **state)
{
    (void)state;
    expect(asks_the_model(BYTES, 1 << 16, NULL));
    halo = BYTES / 8 - 100;
    expect(asks_the_model(BYTES, 1 << 16, NULL));
    halo = 1;
}

static void *sweep_some_shapes(void *right)
{
    for (int64_t n = 20; n < 400; n *= 2)
        *(bool *)right &= sweeps("strict", 2 * (int64_t)BYTES, n, NULL, 3);
    return NULL;
}

static void threads_share_their_choices(void **state)
{
    (void)state;
    pthread_t threads[CALLERS];
    bool right[CALLERS];
    for (int i = 0; i < CALLERS; i++) {
        right[i] = true;
        expect(!pthread_create(&threads[i], NULL, sweep_some_shapes, &right[i]));
    }
    for (int i = 0; i < CALLERS; i++)
        expect(!pthread_join(threads[i], NULL) && right[i]);
    expect(!asks_the_model(2 * (int64_t)BYTES, 80, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_shape_is_mapped_once),
                                       cmocka_unit_test(so_is_one_with_no_buffers),
                                       cmocka_unit_test(a_choice_that_no_longer_fits_is_made_again),
                                       cmocka_unit_test(threads_share_their_choices)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
