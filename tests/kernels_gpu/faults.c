/* The plug-in when CUDA fails or is absent, and what it leaves behind in the calling thread. */
#include "kernels_gpu/rig.h"

#include <cuda_runtime_api.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ORDER = 6, MATRIX_BYTES = sizeof(double) * ORDER * ORDER };

/* Uses every primitive to turn 4 I into -2 I. The solver's buffers have to grow on the way. */
static bool compute(struct stream *stream, struct view host, char *memory)
{
    struct view a = view_of(PRECISION_D, memory, ORDER, ORDER, ORDER);
    struct view b = view_cols(a, ORDER, ORDER);
    struct executor x = {&driver->primitives, stream, .scratch = view_cols(b, ORDER, ORDER).data};
    for (int j = 0; j < ORDER; j++)
        for (int i = 0; i < ORDER; i++)
            element_set(host, i, j, 4 * (i == j));

    driver->attach(stream);
    driver->upload(stream, host, a);
    x.ops->potrf(&x, a); /* A = 2 I */
    x.ops->geqrf(&x, a, b);
    x.ops->clear(&x, view_unit(b, SHAPE_FULL));
    x.ops->herk(&x, 1, a, 0, view_shaped(b, SHAPE_LOWER)); /* B = 4 I */
    x.ops->trsm(&x, view_shaped(a, SHAPE_LOWER), b);       /* B = 2 I */
    x.ops->add(&x, -2, a, b);                              /* B = -2 I */
    x.ops->gemm(&x, 1, b, b, 0, a);
    x.ops->copy(&x, view_shaped(b, SHAPE_UPPER), a);
    driver->download(stream, a, host);
    if (await(stream) != EVENT_FIRED) {
        assert_non_null(driver->failure(stream));
        return false;
    }
    assert_int_equal(driver->pivot(stream), 0);
    for (int j = 0; j < ORDER; j++)
        for (int i = 0; i < ORDER; i++)
            assert_true(element_get(host, i, j) == -2 * (i == j));
    return true;
}

/* The whole life of a device. A result must be right, and a failure must have a cause. */
static bool use_device(int device)
{
    struct device_info info;
    struct stream *stream = NULL;
    void *pinned = NULL, *memory = NULL;
    bool ready = driver->count() > 0 && driver->describe(device, &info) &&
                 driver->free_bytes(device) > 0 &&
                 (stream = driver->open_stream(device, STREAM_SOLVER)) != NULL &&
                 driver->reserve_solver(stream, PRECISION_S, 2, 2, false) > 0 &&
                 (pinned = driver->allocate_pinned(device, MATRIX_BYTES)) != NULL &&
                 (memory = driver->allocate(device, (int64_t)3 * MATRIX_BYTES)) != NULL;
    if (!ready)
        assert_non_null(strstr(driver->why(), "(error "));
    bool done = ready && compute(stream, view_of(PRECISION_D, pinned, ORDER, ORDER, ORDER), memory);
    driver->close_stream(stream);
    driver->release(device, memory);
    driver->release_pinned(device, pinned);
    return done;
}

static void assert_nothing_left(int device)
{
    struct sim_device_counts counts = sim->counts(device);
    assert_int_equal(counts.allocations + counts.pinned_allocations + counts.handles, 0);
    assert_int_equal(counts.bytes_held, 0);
    assert_int_equal(sim->violations(), 0);
}

static void any_call_may_fail_with_no_leak_and_no_wrong_result(void **state)
{
    (void)state;
    int failures = 0;
    for (int call = 1, struck = true; struck; call++) {
        cudaSetDevice(0);
        sim->reseed(1);
        sim->fail_call(call);
        bool done = use_device(1);
        struck = sim->faulted() != 0;
        assert_true(done || struck);
        failures += !done;
        sim->clear_faults();
        assert_nothing_left(1);
    }
    assert_true(failures > 50);
}

static void a_fault_sticks_to_one_device(void **state)
{
    (void)state;
    cudaSetDevice(0);
    sim->fail_call(1);
    assert_int_equal(driver->count(), 0);
    assert_int_equal(sim->faulted(), 1);
    assert_true(use_device(1));
    assert_false(use_device(0));
    sim->clear_faults();
    assert_true(use_device(0));
}

static void a_small_card_fails_cleanly_at_every_size(void **state)
{
    (void)state;
    int64_t bytes = 0;
    do {
        sim->set_memory(0, bytes += 64);
        assert_nothing_left(0);
    } while (!use_device(0) && bytes < 1 << 20);
    sim->set_memory(0, 0);
    assert_in_range(bytes, 3 * MATRIX_BYTES, (1 << 20) - 1);
}

static void the_current_device_stays_and_no_error_lingers(void **state)
{
    (void)state;
    assert_int_equal(cudaSetDevice(1), cudaSuccess);
    struct stream *stream = driver->open_stream(0, STREAM_SOLVER);
    assert_true(driver->reserve_solver(stream, PRECISION_D, 8, 8, false) > 0);
    driver->close_stream(stream);
    driver->release(0, driver->allocate(0, 8));
    driver->release_pinned(0, driver->allocate_pinned(0, 8));
    assert_null(driver->allocate(0, driver->free_bytes(0) + 1));

    int current;
    assert_int_equal(cudaGetLastError(), cudaSuccess);
    assert_int_equal(cudaGetDevice(&current), cudaSuccess);
    assert_int_equal(current, 1);
}

static void traffic_is_counted_for_each_device(void **state)
{
    (void)state;
    struct stream *stream = stream_on(0, STREAM_UPLOAD);
    struct matrix a = matrix_new(PRECISION_C, 5, 3, false);
    struct sim_device_counts before = sim->counts(0), other = sim->counts(1);
    driver->upload(stream, a.input, a.device);
    driver->download(stream, view_cols(a.device, 0, 1), view_cols(a.output, 0, 1));
    assert_int_equal(sim->counts(0).bytes_up - before.bytes_up, 5 * 3 * 8);
    assert_int_equal(sim->counts(0).bytes_down - before.bytes_down, 5 * 8);
    assert_int_equal(sim->counts(1).bytes_up, other.bytes_up);
    driver->close_stream(stream);
    matrix_free(a);
}

static void with_no_driver_there_is_no_gpu_and_a_cause(void **state)
{
    (void)state;
    int gpus = driver->count();
    sim->set_gpus(0);
    assert_int_equal(driver->count(), 0);
    assert_non_null(strstr(driver->why(), "(error 35)"));
    sim->set_gpus(gpus);
}

static void a_forked_child_has_no_gpu(void **state)
{
    (void)state;
    assert_int_equal(driver->count(), 2);
    pid_t child = fork();
    if (child == 0)
        _exit(driver->count());
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_call_may_fail_with_no_leak_and_no_wrong_result),
        cmocka_unit_test(a_fault_sticks_to_one_device),
        cmocka_unit_test(a_small_card_fails_cleanly_at_every_size),
        cmocka_unit_test(the_current_device_stays_and_no_error_lingers),
        cmocka_unit_test(traffic_is_counted_for_each_device),
        cmocka_unit_test(with_no_driver_there_is_no_gpu_and_a_cause),
        cmocka_unit_test(a_forked_child_has_no_gpu),
    };
    return cmocka_run_group_tests(tests, load_plugin, NULL);
}
