/* Arrays in device memory and in pinned memory. */
#include <math.h>
#include <string.h>

#include "api/experiment.h"
#include "runtime/device/suites.h"

/* The few CUDA calls that these tests make, as the plug-in has them. 0 is success. */
static struct {
    int (*get_device)(int *device);
    int (*set_device)(int device);
    int (*create_stream)(void **stream, unsigned flags, int priority);
    int (*destroy_stream)(void *stream);
    int (*copy)(void *to, const void *from, size_t bytes, int direction, void *stream);
} cuda;

enum { NON_BLOCKING = 1, HOST_TO_DEVICE = 1 };

static int find_cuda(void **state)
{
    (void)state;
    *(void **)&cuda.get_device = plugin_symbol("cudaGetDevice");
    *(void **)&cuda.set_device = plugin_symbol("cudaSetDevice");
    *(void **)&cuda.create_stream = plugin_symbol("cudaStreamCreateWithPriority");
    *(void **)&cuda.destroy_stream = plugin_symbol("cudaStreamDestroy");
    *(void **)&cuda.copy = plugin_symbol("cudaMemcpyAsync");
    return !cuda.copy;
}

static int last_gpu(void)
{
    int64_t count = 0;
    expect_equal(ashlar_gpu_count(&count), 0);
    return (int)count - 1;
}

static int current_device(void)
{
    int device = -1;
    expect_equal(cuda.get_device(&device), 0);
    return device;
}

/* In even rounds every array is on the device, and in odd ones each is anywhere. One context in
 * three names a stream. */
static void every_routine_takes_device_arrays(void **state)
{
    (void)state;
    ashlar_context *streamed = streamed_context(NULL), *plain = NULL;
    expect_equal(ashlar_context_create(&plain), 0);
    FOR_SETUPS (s, 1) {
        struct run run = {s, random_between(1, 50), random_between(1, 30), .device = last_gpu()};
        int64_t tile = random_between(4, 20);
        run.s.context = s.number % 3 ? plain : streamed;
        set_tiles(run.s, s.number % 8 ? tile : ASHLAR_AUTO, random_between(0, 3), 3);
        expect_equal(cuda.set_device(s.number % (last_gpu() + 1)), 0);
        for (int job = s.number % 4 / 2; job < JOBS; job += 2) {
            for (int i = 0; i < JOB_ARRAYS; i++)
                run.kinds[i] = s.number % 2 ? random_between(0, ARRAY_DEVICE) : ARRAY_DEVICE;
            expect_equal(run_job(job, &run), 0);
            expect_equal(current_device(), s.number % (last_gpu() + 1));
        }
    }
    expect_equal(cuda.set_device(0), 0);
    ashlar_context_destroy(streamed);
    ashlar_context_destroy(plain);
}

static void every_routine_takes_pinned_arrays(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        struct run run = {s, random_between(1, 90), random_between(1, 40),
                          .kinds = {ARRAY_PINNED, ARRAY_PINNED, ARRAY_PINNED}};
        set_option(s.context, ASHLAR_OPTION_DIRECT_DOWNLOAD, random_between(0, 1));
        for (int job = s.number % 3; job < JOBS; job += 3)
            expect_equal(run_job(job, &run), 0);
    }
}

/* The array holds NaN until the caller's copy has run. */
static void a_call_follows_the_work_on_the_callers_stream(void **state)
{
    (void)state;
    enum { N = 300 };
    const size_t bytes = sizeof(double) * N * N;
    void *stream = NULL, *pinned = NULL, *resident = driver()->allocate(0, (int64_t)bytes);
    expect_equal(cuda.create_stream(&stream, NON_BLOCKING, 0), 0);
    ashlar_context *context = streamed_context(stream);
    expect_equal(ashlar_pinned_allocate(context, (int64_t)bytes, &pinned), 0);
    struct stored f = {'d', ASHLAR_COL_MAJOR, N, N, N, pinned};
    struct view host = view_of(PRECISION_D, pinned, N, N, N),
                device = view_of(PRECISION_D, resident, N, N, N);
    for (int round = 0; round < 4; round++) {
        struct dense a = dominant_matrix('d', N);
        store_into(f, scaled(a, NAN));
        expect(driver()->copy_now(0, host, device, true));
        store_into(f, a);
        for (int i = 0; i < 200; i++) /* a column in each, and then the rest */
            expect_equal(
                cuda.copy((double *)resident + (size_t)i * N, (double *)pinned + (size_t)i * N,
                          sizeof(double) * N * (i < 199 ? 1 : N - i), HOST_TO_DEVICE, stream),
                0);
        expect_equal(round % 2
                         ? ashlar_dpotrf_batch(context, f.layout, 'L', N, resident, N, 0, 1, NULL)
                         : ashlar_dpotrf(context, f.layout, 'L', N, resident, N, NULL),
                     0);
        expect(driver()->copy_now(0, device, host, false));
        expect_small(cholesky_ratio('d', 'L', a, load(f)));
    }
    ashlar_context_destroy(context);
    ashlar_pinned_free(pinned);
    driver()->release(0, resident);
    expect_equal(cuda.destroy_stream(stream), 0);
}

static void a_device_array_that_cannot_be_used_is_refused(void **state)
{
    (void)state;
    struct setup s = setup_number(0);
    const int64_t bytes = INT64_C(64) * 64 * 8;
    double *a = driver()->allocate(0, bytes), *b = driver()->allocate(last_gpu(), bytes);
    expect_equal(ashlar_context_create(&s.context), 0);
    if (last_gpu() > 0) {
        expect_equal(ashlar_dpotrs(s.context, s.layout, 'L', 64, 1, a, 64, b, 64),
                     ASHLAR_ERROR_ARGUMENT);
        expect(strstr(ashlar_last_error(), "b is on GPU") != NULL);
    }
    set_option(s.context, ASHLAR_OPTION_GPU_MEMORY, 100);
    expect_equal(ashlar_dpotrf(s.context, s.layout, 'L', 64, a, 64, NULL),
                 ASHLAR_ERROR_OUT_OF_MEMORY);
    expect(strstr(ashlar_last_error(), "on the GPU") != NULL);
    set_option(s.context, ASHLAR_OPTION_GPUS, 0);
    expect_equal(ashlar_dpotrf(s.context, s.layout, 'L', 64, a, 64, NULL), ASHLAR_ERROR_SETTING);
    expect(strstr(ashlar_last_error(), "ASHLAR_GPUS") != NULL);
    ashlar_context_destroy(s.context);
    driver()->release(0, a);
    driver()->release(last_gpu(), b);
}

static void a_partly_pinned_array_is_staged(void **state)
{
    (void)state;
    struct setup s = setup_number(0);
    struct dense a = dominant_matrix('d', 100);
    struct stored f = store('d', s.layout, a);
    expect(driver()->pin(0, f.data, (int64_t)bytes_of(f) / 2));
    expect_equal(ashlar_dpotrf(s.context, s.layout, 'L', 100, f.data, f.ld, NULL), 0);
    driver()->unpin(0, f.data);
    expect_equal(statistic(ASHLAR_STATISTIC_GPU_FAULTS), 0);
    expect_small(cholesky_ratio('d', 'L', a, load(f)));
}

/* Only the pivots come down, and in QR the records. In place, the GPU holds no copy. */
static void a_device_matrix_stays_on_the_device(void **state)
{
    (void)state;
    struct run run = {setup_number(0), 256, .kinds = {ARRAY_DEVICE}, .device = 1};
    const int64_t matrix_bytes = run.n * run.n * 8;
    run.s.context = streamed_context(NULL);
    set_tiles(run.s, 16, ASHLAR_AUTO, ASHLAR_AUTO);
    for (int i = 0; i < 4; i++) {
        bool in_place = i < 2;
        run.s.layout = in_place ? ASHLAR_COL_MAJOR : ASHLAR_ROW_MAJOR;
        run.s.uplo = 'L';
        set_option(run.s.context, ASHLAR_OPTION_GPU_MEMORY, matrix_bytes / (in_place ? 4 : 1));
        for (int again = 0; again < 2; again++)
            expect_equal(run_job(i % 2 ? JOB_GEQRF : JOB_POTRF, &run), 0);
        expect_equal(statistic(ASHLAR_STATISTIC_GPUS), 2);
        expect_equal(statistic(ASHLAR_STATISTIC_HOST_TASKS), 0);
        expect(run.counts.bytes_up + run.counts.bytes_down <=
               (i % 2 ? matrix_bytes / 2 : 16 * run.n));
    }
    ashlar_context_destroy(run.s.context);
}

/* Only what the guards, the pivots and the tests of convergence need comes down, and QR's records.
 * Only the vector that tries the rank goes up, once or twice.
 */
static void gels_and_mixed_posv_keep_device_arrays_there(void **state)
{
    (void)state;
    for (int number = 0; number < 32; number += 4) {
        struct run run = {
            setup_number(number), 256, 64, {ARRAY_DEVICE, ARRAY_DEVICE, ARRAY_DEVICE}, .device = 3};
        const int64_t rhs_bytes = run.n * run.nrhs * (is_complex_type(run.s.type) ? 16 : 8);
        set_tiles(run.s, 16, ASHLAR_AUTO, ASHLAR_AUTO);
        for (int again = 0; again < 2; again++)
            expect_equal(run_job(JOB_MIXED_POSV, &run), 0);
        expect(run.counts.bytes_up == 0 && run.counts.bytes_down < rhs_bytes / 8);
        expect_equal(run.counts.creations, 0);
        expect_equal(run_job(JOB_GELS, &run), 0);
        expect(run.counts.bytes_up <= 2 * rhs_bytes / run.nrhs &&
               run.counts.bytes_down < rhs_bytes * 3 / 4);
        expect_equal(statistic(ASHLAR_STATISTIC_HOST_TASKS), 0);
    }
}

/* With too little room on their GPU, or none allowed, they go through the host. */
static void routines_that_make_passes_take_device_arrays_under_any_cap(void **state)
{
    (void)state;
    struct run run = {
        setup_number(0), 60, 9, {[1] = ARRAY_DEVICE, ARRAY_DEVICE}, .device = last_gpu()};
    run.s.type = 'z';
    set_tiles(run.s, 32, ASHLAR_AUTO, ASHLAR_AUTO);
    for (int64_t cap = 600000; cap > 0; cap -= cap / 3 + 500) {
        set_option(run.s.context, ASHLAR_OPTION_GPU_MEMORY, cap);
        if (cap < 1500)
            set_option(run.s.context, ASHLAR_OPTION_GPUS, 0);
        for (int job = JOB_MIXED_POSV; job <= JOB_TRANSPOSED_TRTRS; job++) {
            run.kinds[0] = job == JOB_TRANSPOSED_TRTRS ? ARRAY_PAGEABLE : ARRAY_DEVICE;
            expect_equal(run_job(job, &run), 0);
        }
    }
}

static void mixed_posv_uploads_a_once_if_it_fits(void **state)
{
    (void)state;
    for (int number = 0; number < 4; number++) {
        struct run run = {setup_number(number), .n = 256, .nrhs = 3};
        const int64_t triangle = run.n * (run.n + 16) / 2 * 8, rhs = run.n * run.nrhs * 8;
        set_tiles(run.s, 16, ASHLAR_AUTO, ASHLAR_AUTO);
        for (int again = 0; again < 2; again++)
            expect_equal(run_job(JOB_MIXED_POSV, &run), 0);
        expect_equal(run.counts.bytes_up, triangle + rhs);
        set_option(run.s.context, ASHLAR_OPTION_GPU_MEMORY, triangle);
        expect_equal(run_job(JOB_MIXED_POSV, &run), 0);
        expect(run.counts.bytes_up > 2 * triangle);
    }
}

static int64_t host_copies(struct run *run, int job)
{
    set_option(run->s.context, ASHLAR_OPTION_TIMING, 1);
    expect_equal(run_job(job, run), 0);
    set_option(run->s.context, ASHLAR_OPTION_TIMING, ASHLAR_AUTO);
    return (int64_t)ashlar_private_totals()->host_work[WORK_COPY].amount;
}

static void pinned_arrays_skip_staging_and_direct_downloads_skip_landing(void **state)
{
    (void)state;
    for (int number = 0; number <= 4; number += 4) {
        struct run run = {setup_number(number), .n = 96};
        run.s.type = 'd';
        set_tiles(run.s, 16, 0, 16);
        const int64_t matrix = INT64_C(128) * 96 * 8, records = INT64_C(32) * 96 * 8;
        expect_equal(host_copies(&run, JOB_GEQRF), 2 * matrix + records);
        run.kinds[0] = ARRAY_PINNED;
        expect_equal(host_copies(&run, JOB_GEQRF), matrix + records);
        set_option(run.s.context, ASHLAR_OPTION_DIRECT_DOWNLOAD, 1);
        expect_equal(host_copies(&run, JOB_GEQRF), records);
    }
}

int array_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_routine_takes_device_arrays),
        cmocka_unit_test(every_routine_takes_pinned_arrays),
        cmocka_unit_test(a_call_follows_the_work_on_the_callers_stream),
        cmocka_unit_test(a_device_array_that_cannot_be_used_is_refused),
        cmocka_unit_test(routines_that_make_passes_take_device_arrays_under_any_cap),
        cmocka_unit_test(a_partly_pinned_array_is_staged),
        cmocka_unit_test(pinned_arrays_skip_staging_and_direct_downloads_skip_landing),
    };
    const struct CMUnitTest simulated[] = {
        cmocka_unit_test(a_device_matrix_stays_on_the_device),
        cmocka_unit_test(gels_and_mixed_posv_keep_device_arrays_there),
        cmocka_unit_test(mixed_posv_uploads_a_once_if_it_fits),
    };
    int failed = cmocka_run_group_tests_name("device arrays", tests, find_cuda, NULL);
    if (simulator())
        failed += cmocka_run_group_tests_name("simulated device arrays", simulated, NULL, NULL);
    return failed;
}
