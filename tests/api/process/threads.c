/* Living in someone else's process. */
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "api/process/probes.h"

static ashlar_context *context_with(int64_t threads)
{
    ashlar_context *context = NULL;
    ashlar_context_create(&context);
    ashlar_set_option(context, ASHLAR_OPTION_NUM_THREADS, threads);
    return context;
}

/* A joined thread can stay listed for a moment. */
static bool threads_fall_to(int count)
{
    for (int tries = 0; tries < 5000 && ashlar_threads(NULL, 0) != count; tries++)
        usleep(1000);
    return ashlar_threads(NULL, 0) == count;
}

static void small_calls_start_no_thread_and_load_no_library(void **state)
{
    (void)state;
    for (int i = 0; i < 1000; i++)
        expect(factors_exactly(NULL, 16));
    expect_equal(process_status("Threads:"), 1);
    expect(!dlsym(RTLD_DEFAULT, "dgemm_") && !dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_NOLOAD));
    expect(!dlopen("libashlar_cuda.so", RTLD_LAZY | RTLD_NOLOAD));
}

static void workers_persist_until_the_context_is_released(void **state)
{
    (void)state;
    ashlar_context *context = context_with(4);
    int first[3], second[3];
    expect(factors_exactly(context, 600) && ashlar_threads(first, 3) == 3);
    expect(factors_exactly(context, 600) && ashlar_threads(second, 3) == 3);
    assert_memory_equal(first, second, sizeof first);
    expect_equal(ashlar_context_release(context), 0);
    expect(threads_fall_to(0));
    expect(factors_exactly(context, 600) && ashlar_threads(NULL, 0) == 3);
    ashlar_context_destroy(context);
    expect(threads_fall_to(0));
}

static uint64_t wakeups(int thread)
{
    return thread_status(thread, "voluntary_ctxt_switches:", 10) +
           thread_status(thread, "nonvoluntary_ctxt_switches:", 10);
}

static void idle_workers_sleep_and_take_no_signals(void **state)
{
    (void)state;
    ashlar_context *context = context_with(2);
    int worker = 0;
    expect(factors_exactly(context, 600) && ashlar_threads(&worker, 1) == 1);
    const int signals[] = {SIGINT, SIGTERM, SIGALRM, SIGCHLD, SIGUSR1, SIGPIPE, SIGPROF};
    for (int i = 0; i < COUNT(signals); i++) {
        expect(thread_status(worker, "SigBlk:", 16) >> (signals[i] - 1) & 1);
        expect(!(thread_status(getpid(), "SigBlk:", 16) >> (signals[i] - 1) & 1));
    }
    /* Some window must pass with no wake-up and no CPU time: a loop or a timer would have none. */
    bool asleep = false;
    for (int tries = 0; tries < 50 && !asleep; tries++) {
        uint64_t before = wakeups(worker);
        clock_t start = clock();
        usleep(200000);
        asleep = wakeups(worker) == before && clock() - start < CLOCKS_PER_SEC / 50;
    }
    expect(asleep);
    ashlar_context_destroy(context);
}

static atomic_int yields;

__attribute__((visibility("default"))) int sched_yield(void)
{
    yields += gettid() != getpid();
    return (int)syscall(SYS_sched_yield);
}

/* A worker that came too late to serve the call does not spin. */
static void a_worker_that_spins_after_a_call_offers_its_core(void **state)
{
    (void)state;
    int64_t cores = 0;
    ashlar_context *context = context_with(ASHLAR_AUTO);
    ashlar_get_option(context, ASHLAR_OPTION_NUM_THREADS, &cores);
    set_option(context, ASHLAR_OPTION_NUM_THREADS, 2);
    yields = 0;
    for (int tries = 0; cores > 1 && tries < 1000 && !yields; tries++)
        expect(factors_exactly(context, 600));
    ashlar_context_destroy(context);
    expect(yields || cores == 1);
}

static atomic_bool keep_factoring;

static void *factor_repeatedly(void *right)
{
    while (keep_factoring)
        *(bool *)right &= factors_exactly(NULL, 400);
    return NULL;
}

/* It then exits with idle workers. */
static bool child_factors_on_its_own_workers(void)
{
    return factors_exactly(NULL, 500) && ashlar_threads(NULL, 0) == 2;
}

static void parent_and_child_both_factor_after_a_fork_at_any_moment(void **state)
{
    (void)state;
    bool right = true;
    pthread_t other;
    set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 3);
    expect(factors_exactly(NULL, 500));
    keep_factoring = true;
    pthread_create(&other, NULL, factor_repeatedly, &right);
    for (int i = 0; i < 30; i++)
        expect_in_child(child_factors_on_its_own_workers);
    keep_factoring = false;
    pthread_join(other, NULL);
    expect(right);
    expect_equal(ashlar_context_release(NULL), 0);
}

static bool many_workers_share_one_cpu(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    int64_t threads = 0;
    return sched_setaffinity(0, sizeof one, &one) == 0 &&
           !ashlar_get_option(NULL, ASHLAR_OPTION_NUM_THREADS, &threads) && threads == 1 &&
           factors_exactly(context_with(256), 1200) && statistic(ASHLAR_STATISTIC_THREADS) == 256;
}

/* It runs before anything has looked up the job's CPUs. */
static void one_allowed_cpu_gives_one_thread_and_256_still_work(void **state)
{
    (void)state;
    expect_in_child(many_workers_share_one_cpu);
}

static void the_programs_blas_thread_count_is_as_before(void **state)
{
    (void)state;
    void *openblas = dlopen("libopenblas.so.0", RTLD_LAZY);
    if (!openblas)
        skip();
    int (*get)(void);
    void (*set)(int);
    *(void **)&get = dlsym(openblas, "openblas_get_num_threads");
    *(void **)&set = dlsym(openblas, "openblas_set_num_threads");
    ashlar_context *context = context_with(3);
    set_option(context, ASHLAR_OPTION_KERNELS, ASHLAR_KERNELS_BLAS);
    for (int threads = 1; threads <= 4; threads++) {
        set(threads);
        expect(factors_exactly(context, 600));
        expect_equal(get(), threads);
    }
    ashlar_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_calls_start_no_thread_and_load_no_library),
        cmocka_unit_test(one_allowed_cpu_gives_one_thread_and_256_still_work),
        cmocka_unit_test(workers_persist_until_the_context_is_released),
        cmocka_unit_test(idle_workers_sleep_and_take_no_signals),
        cmocka_unit_test(a_worker_that_spins_after_a_call_offers_its_core),
        cmocka_unit_test(parent_and_child_both_factor_after_a_fork_at_any_moment),
        cmocka_unit_test(the_programs_blas_thread_count_is_as_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
