/* What happens once in a process, or to all of it: a card's first use, contexts and resets. Each
 * test has simulated GPUs that no other has used. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dirent.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <ashlar/scratchpad.h>

#include "api/experiment.h"
#include "runtime/device/job_runs.h"
#include "runtime/device/suites.h"

enum {
    NEVER_USED,
    OF_THE_CALLER,
    FOR_CONTEXTS,
    WRONG_KERNELS,
    WRONG_INT8,
    WRONG_GEMM,
    NO_KERNELS,
    INTERRUPTED,
    WEAK,
    SOUND,
    RESET = 10, /* and its peer */
    WRONG_BATCHES = 12,
    GPUS = 13,
};

static struct run run_on(uint64_t gpus)
{
    struct run run = {setup_number(0), 70, 5, .device = __builtin_ctzll(gpus)};
    expect_equal(ashlar_context_release(run.s.context), 0);
    set_option(run.s.context, ASHLAR_OPTION_GPUS, (int64_t)gpus);
    set_option(run.s.context, ASHLAR_OPTION_GPU_PRODUCTS, ASHLAR_PRODUCTS_INTEGER);
    set_tiles(run.s, 16, 0, 16);
    return run;
}

static void run_every_job(struct run *run)
{
    for (int job = 0; job < JOBS; job++)
        expect_equal(run_job(job, run), 0);
}

/* What the job prints with ASHLAR_VERBOSE. */
static const char *verbose_text(int job, struct run *run)
{
    static char text[1000];
    FILE *file = tmpfile();
    int saved = dup(STDERR_FILENO);
    set_option(run->s.context, ASHLAR_OPTION_VERBOSE, 1);
    dup2(fileno(file), STDERR_FILENO);
    ashlar_status status = run_job(job, run);
    dup2(saved, STDERR_FILENO);
    close(saved);
    set_option(run->s.context, ASHLAR_OPTION_VERBOSE, 0);
    rewind(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    expect_equal(status, 0);
    return text;
}

static void a_method_that_miscomputes_or_cannot_run_is_left_off(void **state)
{
    (void)state;
    const struct {
        int gpu;
        unsigned flaws, methods;
    } cases[] = {{WRONG_KERNELS, SIM_WRONG_KERNELS, 0},
                 {WRONG_INT8, SIM_WRONG_INT8, ALL_FAST_METHODS & ~FAST_INTEGERS},
                 {NO_KERNELS, SIM_NO_KERNELS, 0}};
    for (int i = 0; i < COUNT(cases); i++) {
        struct run run = run_on(1U << cases[i].gpu);
        simulator()->set_flaws(cases[i].flaws);
        expect(strstr(verbose_text(JOB_POTRF, &run), " integer_tasks=0 left_off=integers "));
        expect(statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0 &&
               !statistic(ASHLAR_STATISTIC_GPU_FAULTS));
        expect_equal(!strstr(verbose_text(JOB_GEQRF, &run), "left_off=panels"),
                     cases[i].methods != 0);
        expect_equal(ashlar_private_gpu_proof(cases[i].gpu)->methods, cases[i].methods);
        run_every_job(&run);
        run.kinds[0] = run.kinds[1] = run.kinds[2] = ARRAY_DEVICE;
        run_every_job(&run);
        simulator()->set_flaws(0);
    }
}

static void batched_routines_that_miscompute_leave_batches_to_the_host(void **state)
{
    (void)state;
    struct run run = run_on(1U << WRONG_BATCHES);
    run.kinds[0] = ARRAY_DEVICE;
    set_tiles(run.s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
    struct stored a = store('d', ASHLAR_COL_MAJOR, scaled(identity(2, 2), 4));
    void *data = place(&run, a);
    simulator()->set_flaws(SIM_WRONG_BATCHES);
    ashlar_status status =
        ashlar_dpotrf_batch(run.s.context, a.layout, 'L', 2, data, a.ld, 0, 1, NULL);
    simulator()->set_flaws(0);
    expect(succeeded(&run, status) && norm(difference(load(a), scaled(identity(2, 2), 2))) == 0);
    expect_equal(ashlar_private_gpu_proof(WRONG_BATCHES)->methods,
                 ALL_FAST_METHODS & ~FAST_BATCHES);
}

static void a_card_whose_basics_are_wrong_is_left_out(void **state)
{
    (void)state;
    struct run run = run_on(1U << WRONG_GEMM | 1U << SOUND);
    simulator()->set_flaws(SIM_WRONG_GEMM);
    expect(!ashlar_private_gpu_proof(WRONG_GEMM)->sound);
    simulator()->set_flaws(0);
    expect(strstr(verbose_text(JOB_POTRF, &run), "GPU 5: a wrong answer from cuBLAS"));
    expect_equal(statistic(ASHLAR_STATISTIC_GPUS), 1 << SOUND);
    run.kinds[0] = ARRAY_DEVICE;
    expect_equal(run_job(JOB_POTRF, &run), ASHLAR_ERROR_DEVICE);
}

/* A fault says nothing about the card's arithmetic. */
static void a_first_use_that_a_fault_ends_is_tried_again(void **state)
{
    (void)state;
    struct run run = run_on(1U << INTERRUPTED);
    int64_t held = total_counts().allocations, tries = 0;
    run.struck = true;
    for (run.failing_call = 5; run.struck; run.failing_call += 17, tries++) {
        expect_equal(run_job(JOB_POTRF, &run), 0);
        expect(run.struck || statistic(ASHLAR_STATISTIC_INTEGER_TASKS) > 0);
        expect_equal(ashlar_context_release(run.s.context), 0);
        expect_equal(total_counts().allocations, held);
    }
    expect(tries > 10);
    expect_equal(ashlar_private_gpu_proof(INTERRUPTED)->methods, ALL_FAST_METHODS);
}

static int64_t integer_tasks_unasked(int gpu, int64_t n)
{
    struct setup s = run_on(1U << gpu).s;
    double *a = keep(n * n, sizeof *a);
    for (int64_t i = 0; i < n; i++)
        a[i + i * n] = 4;
    set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
    set_option(s.context, ASHLAR_OPTION_GPU_PRODUCTS, ASHLAR_AUTO);
    expect_equal(ashlar_dpotrf(s.context, ASHLAR_COL_MAJOR, 'L', n, a, n, NULL), 0);
    expect(a[n * n - 1] == 2);
    return statistic(ASHLAR_STATISTIC_INTEGER_TASKS);
}

static void integers_are_chosen_for_weak_doubles_and_large_orders(void **state)
{
    (void)state;
    if (ASHLAR_SANITIZED)
        skip(); /* minutes */
    expect(integer_tasks_unasked(WEAK, 2048) > 0);
    expect_equal(integer_tasks_unasked(WEAK, 1000), 0);
    expect_equal(integer_tasks_unasked(SOUND, 2048), 0);
}

static CUcontext current_context(void)
{
    CUcontext context = NULL;
    expect_equal(cuCtxGetCurrent(&context), CUDA_SUCCESS);
    return context;
}

static void the_callers_context_or_lack_of_one_is_left_as_found(void **state)
{
    (void)state;
    const CUcontext contexts[] = {NULL, simulator()->foreign_context(OF_THE_CALLER)};
    for (int i = 0; i < 4; i++) {
        struct run run = run_on(1U << FOR_CONTEXTS);
        expect_equal(cuCtxSetCurrent(contexts[i % 2]), CUDA_SUCCESS);
        run.s.context = streamed_context(NULL);
        set_option(run.s.context, ASHLAR_OPTION_GPUS, 1 << FOR_CONTEXTS);
        for (int k = 0; k < JOB_ARRAYS; k++)
            run.kinds[k] = i < 2 ? ARRAY_DEVICE : k % 2;
        run_every_job(&run);
        ashlar_context_destroy(run.s.context);
        expect(current_context() == contexts[i % 2]);
    }
    expect_equal(cuCtxSetCurrent(NULL), CUDA_SUCCESS);
    int device = -1;
    expect_equal(cudaGetDevice(&device), cudaSuccess);
    expect_equal(device, 0);
    expect_equal(simulator()->counts(NEVER_USED).contexts, 0);
    expect_equal(simulator()->counts(OF_THE_CALLER).contexts, 0);
}

static void reset(int gpu)
{
    expect_equal(cudaSetDevice(gpu), cudaSuccess);
    expect_equal(cudaDeviceReset(), cudaSuccess);
    expect_equal(cuCtxSetCurrent(NULL), CUDA_SUCCESS);
}

/* The program's new stream and memory may have the addresses that Ashlar's had. */
static void a_reset_between_calls_does_no_harm(void **state)
{
    (void)state;
    struct run run = run_on(3U << RESET);
    void *pinned = NULL;
    expect_equal(ashlar_pinned_allocate(run.s.context, 100, &pinned), 0);
    for (int job = 0; job < JOBS; job++) {
        expect_equal(run_job(job, &run), 0);
        reset(RESET + job % 2);
        struct stream *theirs = driver()->open_stream(RESET + job % 2, STREAM_UPDATE);
        expect_equal(run_job(job, &run), 0);
        expect_equal(statistic(ASHLAR_STATISTIC_GPU_FAULTS), 0);
        driver()->close_stream(theirs);
    }
    reset(RESET);
    ashlar_pinned_free(pinned);
    expect_equal(ashlar_context_release(run.s.context), 0);
    expect_equal(simulator()->violations(), 0);
    expect_equal(simulator()->counts(RESET + 1).handles, 0);
}

static void a_scratchpad_on_a_gpu_outlasts_a_reset(void **state)
{
    (void)state;
    struct setup s = run_on(1U << RESET).s;
    ashlar_scratchpad *pad = NULL;
    double a = 3, b = 5, c = 0;
    expect_equal(ashlar_scratchpad_create(s.context, ashlar_dma_named("cuda"), NULL, 1 << 20, &pad),
                 0);
    for (int call = 1; call <= 3; call++) {
        expect_equal(
            ashlar_dgemm(pad, ASHLAR_COL_MAJOR, 'N', 'N', 1, 1, 1, 1, &a, 1, &b, 1, 1, &c, 1), 0);
        expect(c == 15 * call);
        reset(RESET);
    }
    ashlar_scratchpad_destroy(pad);
    expect_equal(simulator()->violations(), 0);
}

/* The GPUs that a solve takes, with a managed A, and a B that is managed too or else on `holder`.
 */
static int64_t gpus_for_managed(struct setup s, int holder)
{
    enum { N = 40 };
    struct dense a = dominant_matrix('d', N), b = random_matrix('d', N, N);
    struct stored f = {'d', ASHLAR_COL_MAJOR, N, N, N, NULL}, x = f;
    CUcontext before = current_context();
    expect_equal(cudaSetDevice(WRONG_GEMM), cudaSuccess);
    expect_equal(cudaMallocManaged(&f.data, bytes_of(f), cudaMemAttachGlobal), cudaSuccess);
    expect_equal(cudaSetDevice(FOR_CONTEXTS), cudaSuccess);
    expect_equal(cudaMallocManaged(&x.data, bytes_of(x), cudaMemAttachGlobal), cudaSuccess);
    store_into(f, a);
    store_into(x, b);
    struct view from = view_of(PRECISION_D, x.data, N, N, N), to = from;
    if (holder != HOST) {
        to.data = driver()->allocate(holder, (int64_t)bytes_of(x));
        expect(driver()->copy_now(holder, from, to, true));
    }
    expect_equal(cuCtxSetCurrent(before), CUDA_SUCCESS);
    expect_equal(
        ashlar_dposv(s.context, f.layout, 'L', N, N, f.data, N, (double *)to.data, N, NULL), 0);
    if (holder != HOST) {
        expect(driver()->copy_now(holder, to, from, false));
        driver()->release(holder, to.data);
    }
    expect_small(solve_ratio('d', a, load(x), b));
    driver()->release(SOUND, f.data);
    driver()->release(SOUND, x.data);
    return statistic(ASHLAR_STATISTIC_GPUS);
}

static void managed_memory_has_no_one_home(void **state)
{
    (void)state;
    const int64_t both = 1 << SOUND | 1 << RESET;
    struct setup s = run_on(both).s;
    expect_equal(gpus_for_managed(s, HOST), both);
    s.context = streamed_context(NULL);
    set_option(s.context, ASHLAR_OPTION_GPUS, both);
    expect_equal(gpus_for_managed(s, HOST), 1 << SOUND);
    expect_equal(gpus_for_managed(s, RESET), 1 << RESET);
    expect_equal(cudaSetDevice(RESET), cudaSuccess);
    expect_equal(gpus_for_managed(s, HOST), 1 << RESET);
    expect_equal(cuCtxSetCurrent(NULL), CUDA_SUCCESS);
    set_option(s.context, ASHLAR_OPTION_GPUS, 0);
    expect_equal(gpus_for_managed(s, HOST), 0);
    ashlar_context_destroy(s.context);
}

static void a_thread_with_no_context_waits_for_the_arrays_device(void **state)
{
    (void)state;
    ashlar_context *context = streamed_context(NULL);
    double *arrays[2];
    set_option(context, ASHLAR_OPTION_GPUS, 0);
    expect_equal(cudaSetDevice(SOUND), cudaSuccess);
    expect_equal(cudaMallocManaged((void **)&arrays[0], 8, cudaMemAttachGlobal), cudaSuccess);
    arrays[1] = driver()->allocate_pinned(SOUND, 8);
    expect_equal(cuCtxSetCurrent(NULL), CUDA_SUCCESS);
    for (int i = 0; i < 2; i++) {
        int64_t before = simulator()->counts(SOUND).synchronizations;
        *arrays[i] = 4;
        expect_equal(ashlar_dpotrf(context, ASHLAR_COL_MAJOR, 'L', 1, arrays[i], 1, NULL), 0);
        expect_equal(simulator()->counts(SOUND).synchronizations, before + 1);
    }
    driver()->release(SOUND, arrays[0]);
    driver()->release_pinned(SOUND, arrays[1]);
    ashlar_context_destroy(context);
}

/* CUDA no longer says where an array is. */
static void after_an_error_that_takes_every_gpu_a_device_pointer_is_still_known(void **state)
{
    (void)state;
    struct setup s = run_on(1U << SOUND).s;
    double *a = driver()->allocate(SOUND, 8);
    simulator()->set_flaws(SIM_FAULTS_SPREAD);
    simulator()->fail_call(1);
    expect_equal(driver()->free_bytes(SOUND), 0);
    expect_equal(ashlar_dpotrf(s.context, ASHLAR_COL_MAJOR, 'L', 1, a, 1, NULL),
                 ASHLAR_ERROR_DEVICE);
    check_potrf(s, dominant_matrix('d', 40));
    simulator()->set_flaws(0);
    simulator()->clear_faults();
    driver()->release(SOUND, a);
}

static int64_t sum_of_thread_ids(void)
{
    int64_t sum = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; (task = readdir(tasks));)
        sum += strtol(task->d_name, NULL, 10);
    closedir(tasks);
    return sum;
}

static int note_threads(void *sum, double fraction)
{
    (void)fraction;
    *(int64_t *)sum = sum_of_thread_ids();
    return 0;
}

static void gpu_threads_last_from_call_to_call(void **state)
{
    (void)state;
    struct run run = run_on(1U << SOUND);
    int64_t during[2] = {0};
    set_option(run.s.context, ASHLAR_OPTION_NUM_THREADS, 1);
    for (int call = 0; call < 3; call++) {
        expect_equal(ashlar_set_progress(run.s.context, note_threads, &during[call % 2]), 0);
        expect_equal(run_job(JOB_POTRF, &run), 0);
    }
    expect_equal(ashlar_set_progress(run.s.context, NULL, NULL), 0);
    expect(during[0] == during[1] && during[0] == sum_of_thread_ids());
}

static atomic_bool refuse_next_buffer;

#if !ASHLAR_SANITIZED
/* Ashlar's buffers all come from here. */
__attribute__((visibility("default"))) void *aligned_alloc(size_t alignment, size_t size)
{
    return atomic_exchange(&refuse_next_buffer, false) ? NULL : memalign(alignment, size);
}
#endif

/* A warm context has every other buffer. */
static void without_room_to_keep_their_input_potri_and_orgqr_stay_on_the_host(void **state)
{
    (void)state;
    if (ASHLAR_SANITIZED)
        skip();
    const int chosen[] = {JOB_POTRI, JOB_ORGQR, JOB_GETRI};
    for (int i = 0; i < COUNT(chosen); i++) {
        struct run run = run_on(1 << SOUND);
        expect_equal(run_job(chosen[i], &run), 0);
        expect_equal(statistic(ASHLAR_STATISTIC_GPUS), 1 << SOUND);
        refuse_next_buffer = true;
        expect_equal(run_job(chosen[i], &run), 0);
        expect_equal(statistic(ASHLAR_STATISTIC_GPUS), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callers_context_or_lack_of_one_is_left_as_found),
        cmocka_unit_test(a_method_that_miscomputes_or_cannot_run_is_left_off),
        cmocka_unit_test(batched_routines_that_miscompute_leave_batches_to_the_host),
        cmocka_unit_test(a_card_whose_basics_are_wrong_is_left_out),
        cmocka_unit_test(a_first_use_that_a_fault_ends_is_tried_again),
        cmocka_unit_test(integers_are_chosen_for_weak_doubles_and_large_orders),
        cmocka_unit_test(a_reset_between_calls_does_no_harm),
        cmocka_unit_test(a_scratchpad_on_a_gpu_outlasts_a_reset),
        cmocka_unit_test(managed_memory_has_no_one_home),
        cmocka_unit_test(a_thread_with_no_context_waits_for_the_arrays_device),
        cmocka_unit_test(after_an_error_that_takes_every_gpu_a_device_pointer_is_still_known),
        cmocka_unit_test(gpu_threads_last_from_call_to_call),
        cmocka_unit_test(without_room_to_keep_their_input_potri_and_orgqr_stay_on_the_host),
    };
    ashlar_sim_control.set_gpus(GPUS);
    ashlar_sim_control.set_double_slowdown(WEAK, 64);
    if (!setups_begin(true))
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    setups_end();
    return failed != 0;
}
