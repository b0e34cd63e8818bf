/* The devices, memory, streams and events of a plug-in, real or simulated. */
#include "kernels_gpu/rig.h"

#include <pthread.h>
#include <string.h>

static void every_card_is_described(void **state)
{
    (void)state;
    for (int device = 0; device < driver->count(); device++) {
        struct device_info info;
        assert_true(driver->describe(device, &info));
        assert_true(info.name[0] != '\0');
        assert_in_range(driver->free_bytes(device), 1, info.memory_bytes);
        assert_true(info.double_rate > 1e9 && info.double_rate <= info.single_rate);
        assert_true(info.single_rate < 1e15);
    }
}

static void a_card_that_is_not_there_gives_a_cause(void **state)
{
    (void)state;
    int absent = driver->count();
    struct device_info info;
    assert_false(driver->describe(absent, &info));
    assert_non_null(strstr(driver->why(), "cudaGetDeviceProperties"));
    assert_null(driver->open_stream(absent, STREAM_UPDATE));
    assert_non_null(strstr(driver->why(), "cuDeviceGet"));
    assert_null(driver->allocate(absent, 8));
    assert_int_equal(driver->free_bytes(absent), 0);
}

static void running_out_of_memory_does_no_lasting_harm(void **state)
{
    (void)state;
    assert_null(driver->allocate(0, (int64_t)1 << 50));
    assert_non_null(strstr(driver->why(), "out of memory"));
    void *memory = driver->allocate(0, 1024);
    assert_non_null(memory);
    driver->release(0, memory);
}

/* Sends a 3 x 2 matrix to a device array with the leading dimension, and back. */
static void check_round_trip(int64_t ld)
{
    struct stream *stream = stream_on(0, STREAM_UPLOAD);
    double *pinned = driver->allocate_pinned(0, 12 * sizeof(double));
    void *memory = driver->allocate(0, (ld + 3) * (int64_t)sizeof(double));
    assert_non_null(pinned);
    assert_non_null(memory);
    for (int i = 0; i < 12; i++)
        pinned[i] = i;
    struct view there = view_of(PRECISION_D, memory, 3, 2, ld);
    driver->upload(stream, view_of(PRECISION_D, pinned, 3, 2, 3), there);
    driver->download(stream, there, view_of(PRECISION_D, pinned + 6, 3, 2, 3));
    assert_int_equal(await(stream), EVENT_FIRED);
    assert_memory_equal(pinned, pinned + 6, 6 * sizeof(double));
    driver->close_stream(stream);
    driver->release(0, memory);
    driver->release_pinned(0, pinned);
}

static void copies_take_a_pitch_that_is_tight_odd_or_over_the_limit(void **state)
{
    (void)state;
    check_round_trip(3);
    check_round_trip(5);
    check_round_trip(((int64_t)1 << 28) + 1);
}

enum { ORDER = 48, ELEMENTS = ORDER * ORDER, ROUNDS = 20 };

/* Doubles a matrix by way of three streams, many times. Gives a non-null pointer if all was right.
 */
static void *pipeline(void *argument)
{
    int device = *(const int *)argument;
    struct stream *up = driver->open_stream(device, STREAM_UPLOAD);
    struct stream *work = driver->open_stream(device, STREAM_UPDATE);
    struct stream *down = driver->open_stream(device, STREAM_DOWNLOAD);
    double *pinned = driver->allocate_pinned(device, ELEMENTS * sizeof(double));
    double *memory = driver->allocate(device, sizeof(double) * 2 * ELEMENTS);
    bool right = up && work && down && pinned && memory;
    for (int round = 0; right && round < ROUNDS; round++) {
        struct executor x = {.ops = &driver->primitives, .stream = work};
        struct view host = view_of(PRECISION_D, pinned, ORDER, ORDER, ORDER);
        struct view a = view_of(PRECISION_D, memory, ORDER, ORDER, ORDER);
        struct view b = view_cols(a, ORDER, ORDER);
        for (int i = 0; i < ELEMENTS; i++)
            pinned[i] = i + round;
        driver->attach(up);
        driver->upload(up, host, a);
        driver->record(up, 0);
        driver->wait(work, up, 0);
        x.ops->clear(&x, b);
        x.ops->add(&x, 2, a, b);
        driver->record(work, 1);
        driver->wait(down, work, 1);
        driver->download(down, b, host);
        right = await(down) == EVENT_FIRED;
        for (int i = 0; right && i < ELEMENTS; i++)
            right = pinned[i] == 2 * (i + round);
    }
    driver->close_stream(up);
    driver->close_stream(work);
    driver->close_stream(down);
    driver->release(device, memory);
    driver->release_pinned(device, pinned);
    return right ? argument : NULL;
}

static void events_order_the_streams_of_several_threads_and_cards(void **state)
{
    (void)state;
    enum { THREADS = 4 };
    pthread_t threads[THREADS];
    int devices[THREADS];
    void *results[THREADS];
    for (int t = 0; t < THREADS; t++) {
        devices[t] = t % driver->count();
        assert_int_equal(pthread_create(&threads[t], NULL, pipeline, &devices[t]), 0);
    }
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], &results[t]);
    for (int t = 0; t < THREADS; t++)
        assert_non_null(results[t]);
}

static void a_failure_sticks_to_its_stream_and_to_one_that_awaits_it(void **state)
{
    (void)state;
    struct stream *update = stream_on(0, STREAM_UPDATE), *down = stream_on(0, STREAM_DOWNLOAD);
    struct executor x = {.ops = &driver->primitives, .stream = update};
    struct matrix a = matrix_new(PRECISION_D, 4, 4, false);
    assert_null(driver->failure(update));
    x.ops->potrf(&x, a.device);
    x.ops->clear(&x, view_adjoint(a.device));
    assert_string_equal(driver->failure(update), "potrf: this is not a solver stream");
    assert_false(driver->record(update, 0));
    assert_int_equal(driver->poll(update, 0), EVENT_FAILED);

    assert_int_equal(await(down), EVENT_FIRED);
    driver->wait(down, update, 0);
    assert_int_equal(await(down), EVENT_FAILED);
    driver->close_stream(update);
    driver->close_stream(down);
    matrix_free(a);
}

static void reserved_workspace_only_grows_and_serves_smaller_calls(void **state)
{
    (void)state;
    struct stream *stream = stream_on(0, STREAM_SOLVER);
    struct executor x = {.ops = &driver->primitives, .stream = stream};
    struct matrix a = matrix_new(PRECISION_Z, 200, 50, false);
    struct matrix t = matrix_new(PRECISION_Z, 50, 50, false);
    int64_t held = driver->reserve_solver(stream, PRECISION_Z, 300, 64, false);
    assert_true(held > 0);
    assert_true(driver->reserve_solver(stream, PRECISION_S, 0, 8, false) >= held);

    int64_t creations = sim ? sim->counts(0).creations : 0;
    matrix_upload(stream, a);
    x.ops->geqrf(&x, a.device, t.device);
    x.ops->potrf(&x, view_rows(a.device, 0, 50));
    assert_int_equal(await(stream), EVENT_FIRED);
    if (sim)
        assert_int_equal(sim->counts(0).creations, creations);
    driver->close_stream(stream);
    matrix_free(a);
    matrix_free(t);
}

static void workspace_grows_under_queued_work_and_closing_waits_for_it(void **state)
{
    (void)state;
    struct stream *stream = stream_on(0, STREAM_SOLVER);
    struct executor x = {.ops = &driver->primitives, .stream = stream};
    struct matrix a = matrix_new(PRECISION_D, 16, 16, false);
    struct matrix t = matrix_new(PRECISION_D, 16, 16, false);
    matrix_upload(stream, a);
    for (int64_t n = 1; n <= 16; n++)
        x.ops->geqrf(&x, view_cols(a.device, 0, n), t.device);
    x.ops->clear(&x, t.device);
    driver->download(stream, t.device, t.input);
    assert_null(driver->failure(stream));
    driver->close_stream(stream);
    assert_true(element_get(t.input, 15, 15) == 0);
    matrix_free(a);
    matrix_free(t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_card_is_described),
        cmocka_unit_test(a_card_that_is_not_there_gives_a_cause),
        cmocka_unit_test(running_out_of_memory_does_no_lasting_harm),
        cmocka_unit_test(copies_take_a_pitch_that_is_tight_odd_or_over_the_limit),
        cmocka_unit_test(events_order_the_streams_of_several_threads_and_cards),
        cmocka_unit_test(a_failure_sticks_to_its_stream_and_to_one_that_awaits_it),
        cmocka_unit_test(reserved_workspace_only_grows_and_serves_smaller_calls),
        cmocka_unit_test(workspace_grows_under_queued_work_and_closing_waits_for_it),
    };
    return cmocka_run_group_tests(tests, load_plugin, NULL);
}
