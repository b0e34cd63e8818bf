/* The simulator catches each kind of mistake, and accepts the same code without the mistake. */
#include "kernels_gpu/stream.h" /* before cmocka, which has a `fail` too */

#include "kernels_gpu/flawed.h"
#include "kernels_gpu/rig.h"

#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ORDER = 8, SEEDS = 32 };

static struct stream *stream;
static struct matrix a;
static int64_t violations_seen;

static int set_up(void **state)
{
    (void)state;
    stream = stream_on(0, STREAM_UPDATE);
    a = matrix_new(PRECISION_D, ORDER, ORDER, false);
    violations_seen = sim->violations();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    sim->clear_faults();
    driver->close_stream(stream);
    matrix_free(a);
    return sim->violations() == violations_seen ? 0 : -1;
}

static void assert_accepted(void)
{
    assert_int_equal(await(stream), EVENT_FIRED);
    assert_int_equal(sim->violations(), violations_seen);
}

/* Asserts one new violation, whose error sticks to device 0. Then starts afresh. */
static void assert_caught(const char *message)
{
    assert_int_equal(sim->violations(), ++violations_seen);
    if (!strstr(sim->last_violation(), message))
        fail_msg("'%s' does not say '%s'", sim->last_violation(), message);
    assert_int_equal(sim->faulted(), 1);
    assert_null(driver->allocate(0, 8));
    sim->clear_faults();
    driver->close_stream(stream);
    stream = stream_on(0, STREAM_UPDATE);
}

static int wrong_results(bool waits)
{
    struct stream *up = stream_on(0, STREAM_UPLOAD);
    int wrong = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        sim->reseed(seed);
        element_set(a.input, 0, 0, seed + 100 * waits);
        matrix_upload(up, a);
        assert_true(driver->record(up, 0));
        if (waits)
            driver->wait(stream, up, 0);
        matrix_download(stream, a);
        wrong += element_get(a.output, 0, 0) != element_get(a.input, 0, 0);
        driver->drain(up);
    }
    driver->close_stream(up);
    return wrong;
}

static void a_missing_event_wait_gives_wrong_results_for_some_seeds(void **state)
{
    (void)state;
    assert_int_equal(wrong_results(true), 0);
    int wrong = wrong_results(false);
    assert_in_range(wrong, 1, SEEDS - 1);
    assert_int_equal(wrong_results(false), wrong);
}

static void an_upload_reads_its_source_late(void **state)
{
    (void)state;
    matrix_upload(stream, a);
    element_set(a.input, 0, 0, 7);
    matrix_download(stream, a);
    assert_true(element_get(a.output, 0, 0) == 7);
}

/* How a child process that reads the address ends. */
static int status_after_reading(const volatile char *address)
{
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(SIGSEGV, SIG_DFL);
        (void)*address;
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void a_host_read_of_device_memory_crashes(void **state)
{
    (void)state;
    matrix_upload(stream, a);
    matrix_download(stream, a);
    assert_int_equal(status_after_reading(a.output.data), 0);
    int status = status_after_reading(a.device.data);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

static void device_memory_starts_as_nan(void **state)
{
    (void)state;
    matrix_download(stream, a);
    assert_true(isnan(creal(element_get(a.output, ORDER - 1, ORDER - 1))));
}

static void a_wrong_current_device_is_caught(void **state)
{
    (void)state;
    struct stream *elsewhere = stream_on(1, STREAM_UPLOAD);
    driver->attach(stream);
    matrix_upload(stream, a);
    assert_accepted();

    driver->attach(elsewhere);
    matrix_upload(stream, a);
    assert_non_null(driver->failure(stream));
    assert_caught("the stream belongs to device 0, but the current device is 1");
    driver->close_stream(elsewhere);
}

static void a_wrong_kind_of_pointer_is_caught(void **state)
{
    (void)state;
    struct executor x = {.ops = &driver->primitives, .stream = stream};
    x.ops->clear(&x, a.device);
    driver->upload(stream, a.input, a.device);
    assert_accepted();

    x.ops->add(&x, 1, a.input, a.device);
    assert_caught("A is not device memory");
    driver->upload(stream, a.device, a.device);
    assert_caught("the source is not host memory");
    double pageable[ORDER * ORDER] = {0};
    driver->upload(stream, view_of(PRECISION_D, pageable, ORDER, ORDER, ORDER), a.device);
    assert_caught("the source is not pinned");

    void *foreign = driver->allocate(1, sizeof pageable);
    driver->upload(stream, a.input, view_of(PRECISION_D, foreign, ORDER, ORDER, ORDER));
    assert_caught("the target is memory of device 1");
    driver->release(1, foreign);
}

static void add_on_stream(struct view from, struct view to)
{
    struct executor x = {.ops = &driver->primitives, .stream = stream};
    x.ops->add(&x, 1, from, to);
}

static void wrong_bounds_strides_and_overlaps_are_caught(void **state)
{
    (void)state;
    void *memory = driver->allocate(0, sizeof(double) * ORDER * ORDER);
    struct view b = view_of(PRECISION_D, memory, ORDER, ORDER, ORDER);
    add_on_stream(a.device, b);
    add_on_stream(view_rows(b, 0, ORDER / 2), view_rows(b, ORDER / 2, ORDER / 2));
    assert_accepted();

    add_on_stream(a.device, view_block(b, 1, 0, ORDER, ORDER));
    assert_caught("ends 8 bytes beyond its allocation");
    add_on_stream(view_of(PRECISION_D, memory, ORDER, ORDER, ORDER - 1), a.device);
    assert_caught("A is 8 x 8 with leading dimension 7");
    add_on_stream(view_rows(b, 0, ORDER / 2), view_rows(b, ORDER / 2 - 1, ORDER / 2));
    assert_caught("the output overlaps an input");
    driver->release(0, memory);
}

static void freeing_twice_or_too_early_is_caught(void **state)
{
    (void)state;
    void *memory = driver->allocate(0, 8), *pinned = driver->allocate_pinned(0, 8);
    driver->release(0, memory);
    assert_accepted();
    driver->release(0, memory);
    assert_caught("is not a live allocation");

    driver->download(stream, view_block(a.device, 0, 0, 1, 1),
                     view_of(PRECISION_D, pinned, 1, 1, 1));
    driver->release_pinned(0, pinned);
    assert_caught("queued work still uses the memory");
}

static cusolverStatus_t potrf_with_workspace_short_by(size_t shortfall)
{
    cudaStream_t queue;
    cusolverDnHandle_t handle;
    cusolverDnParams_t params;
    size_t on_device, on_host;
    cudaStreamCreateWithPriority(&queue, cudaStreamNonBlocking, 0);
    cusolverDnCreate(&handle);
    cusolverDnSetStream(handle, queue);
    cusolverDnCreateParams(&params);
    cusolverDnXpotrf_bufferSize(handle, params, CUBLAS_FILL_MODE_LOWER, ORDER, CUDA_R_64F, NULL,
                                a.device.ld, CUDA_R_64F, &on_device, &on_host);
    void *device_work = driver->allocate(0, (int64_t)on_device);
    void *host_work = driver->allocate_pinned(0, (int64_t)on_host);
    int *info = driver->allocate(0, sizeof *info);
    cusolverStatus_t status = cusolverDnXpotrf(
        handle, params, CUBLAS_FILL_MODE_LOWER, ORDER, CUDA_R_64F, a.device.data, a.device.ld,
        CUDA_R_64F, device_work, on_device - shortfall, host_work, on_host, info);
    cudaStreamSynchronize(queue);
    driver->release(0, info);
    driver->release_pinned(0, host_work);
    driver->release(0, device_work);
    cusolverDnDestroyParams(params);
    cusolverDnDestroy(handle);
    cudaStreamDestroy(queue);
    return status;
}

static void a_short_workspace_is_caught(void **state)
{
    (void)state;
    assert_int_equal(potrf_with_workspace_short_by(0), CUSOLVER_STATUS_SUCCESS);
    assert_accepted();
    assert_int_equal(potrf_with_workspace_short_by(1), CUSOLVER_STATUS_INVALID_VALUE);
    assert_caught("a workspace is smaller");
}

static void a_failing_download_leaves_its_target_half_written(void **state)
{
    (void)state;
    sim->fail_call(1);
    driver->download(stream, a.device, a.input);
    assert_non_null(strstr(driver->failure(stream), "cudaMemcpy2DAsync"));
    assert_true(isnan(creal(element_get(a.input, 0, 0))));
    assert_false(isnan(creal(element_get(a.input, ORDER - 1, ORDER - 1))));
}

static cudaError_t launch_reverse(enum flaw flaw, dim3 grid, dim3 block)
{
    struct reverse_arguments arguments = {view_cols(a.device, 0, 1), flaw};
    return cudaLaunchKernel(own_reverse.entry, grid, block, (void *[]){&arguments}, 0,
                            stream->queue);
}

static const dim3 one = {1, 1, 1}, threads = {REVERSED, 1, 1};

static int wrong_reversals(enum flaw flaw)
{
    int wrong = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        sim->reseed(seed);
        matrix_upload(stream, a);
        assert_int_equal(launch_reverse(flaw, one, threads), cudaSuccess);
        matrix_download(stream, a);
        bool right = true;
        for (int i = 0; i < REVERSED; i++)
            right &= element_get(a.output, i, 0) == element_get(a.input, REVERSED - 1 - i, 0);
        wrong += !right;
    }
    return wrong;
}

static void a_missing_barrier_gives_wrong_results(void **state)
{
    (void)state;
    assert_int_equal(wrong_reversals(NO_FLAW), 0);
    assert_int_equal(wrong_reversals(NO_BARRIER), SEEDS);
}

static void a_kernel_that_breaks_a_rule_is_caught_as_it_runs(void **state)
{
    (void)state;
    const char *const rules[] = {[PARTIAL_BARRIER] =
                                     "only some of a block's threads reach a barrier",
                                 [PAST_THE_MATRIX] = "outside its matrix",
                                 [PAST_THE_ALLOCATION] = "outside the device's allocations"};
    for (enum flaw flaw = PARTIAL_BARRIER; flaw <= PAST_THE_ALLOCATION; flaw++) {
        for (int seed = 0; seed < 4; seed++) {
            assert_int_equal(launch_reverse(flaw, one, threads), cudaSuccess);
            assert_int_equal(await(stream), EVENT_FAILED);
            assert_caught(rules[flaw]);
        }
    }
}

static void a_launch_past_cudas_limits_is_caught(void **state)
{
    (void)state;
    const dim3 blocks[] = {{1025, 1, 1}, {33, 32, 1}, {1, 1, 65}, {0, 1, 1}};
    const dim3 grids[] = {{1U << 31, 1, 1}, {1, 65536, 1}, {1, 1, 65536}, {0, 1, 1}};
    for (int i = 0; i < 4; i++) {
        assert_int_equal(launch_reverse(NO_FLAW, one, blocks[i]), cudaErrorInvalidConfiguration);
        assert_caught("reverse has blocks of");
        assert_int_equal(launch_reverse(NO_FLAW, grids[i], threads), cudaErrorInvalidConfiguration);
        assert_caught("reverse has a grid of");
    }
}

static void a_misaligned_int8_product_is_caught(void **state)
{
    (void)state;
    enum { ROOM = 1 << 15 };
    char *memory = driver->allocate(0, INT64_C(2) * ROOM);
    const struct residues cases[] = {{memory, 16, 32, 1024},
                                     {memory + 2, 16, 32, 1024},
                                     {memory, 16, 34, 1024},
                                     {memory, 18, 32, 1024}};
    struct view column = view_cols(a.device, 0, 1);
    for (int i = 0; i < 4; i++) {
        struct executor x = {&driver->primitives, stream, memory + ROOM,
                             .scratch_end = memory + INT64_C(2) * ROOM};
        x.ops->subtract_gram(&x, column, column, cases[i], column, view_cols(a.device, 1, 2));
        if (i == 0)
            assert_accepted();
        else
            assert_caught("of an int8 product is misaligned");
    }
    driver->release(0, memory);
}

/* Of two matrices of order 1, by pointers that are on the device unless `on_host`. */
static void factor_batch(char *second, bool on_host)
{
    enum { WORDS = 2 * sizeof(char *) / sizeof(float) };
    char *pointers[] = {a.device.data, second}, *notes = driver->allocate(0, 32);
    assert_true(driver->copy_now(0, view_of(PRECISION_S, pointers, WORDS, 1, WORDS),
                                 view_of(PRECISION_S, notes, WORDS, 1, WORDS), true));
    cublasHandle_t handle;
    assert_int_equal(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
    cublasSetStream(handle, stream->queue);
    cublasDgetrfBatched(handle, 1, (void *)(on_host ? (char *)pointers : notes), 1,
                        (int *)notes + WORDS, (int *)notes + WORDS + 2, 2);
    driver->drain(stream);
    cublasDestroy(handle);
    driver->release(0, notes);
}

static void a_batchs_bad_pointers_are_caught(void **state)
{
    (void)state;
    factor_batch(a.device.data + sizeof(double), false);
    assert_accepted();
    factor_batch(a.device.data + sizeof(double), true);
    assert_caught("an array of pointers is not device memory");
    factor_batch(a.input.data, false);
    assert_caught("a pointer leads to no matrix");
    factor_batch(a.device.data, false);
    assert_caught("two matrices overlap");
}

int main(void)
{
    struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_event_wait_gives_wrong_results_for_some_seeds),
        cmocka_unit_test(an_upload_reads_its_source_late),
        cmocka_unit_test(a_host_read_of_device_memory_crashes),
        cmocka_unit_test(device_memory_starts_as_nan),
        cmocka_unit_test(a_wrong_current_device_is_caught),
        cmocka_unit_test(a_wrong_kind_of_pointer_is_caught),
        cmocka_unit_test(wrong_bounds_strides_and_overlaps_are_caught),
        cmocka_unit_test(freeing_twice_or_too_early_is_caught),
        cmocka_unit_test(a_short_workspace_is_caught),
        cmocka_unit_test(a_failing_download_leaves_its_target_half_written),
        cmocka_unit_test(a_missing_barrier_gives_wrong_results),
        cmocka_unit_test(a_kernel_that_breaks_a_rule_is_caught_as_it_runs),
        cmocka_unit_test(a_launch_past_cudas_limits_is_caught),
        cmocka_unit_test(a_misaligned_int8_product_is_caught),
        cmocka_unit_test(a_batchs_bad_pointers_are_caught),
    };
    for (size_t t = 0; t < sizeof tests / sizeof *tests; t++) {
        tests[t].setup_func = set_up;
        tests[t].teardown_func = tear_down;
    }
    return cmocka_run_group_tests(tests, load_plugin, NULL);
}
