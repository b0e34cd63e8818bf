/* Forks and exits while other threads are in calls. This process makes none itself, so each child
 * starts afresh. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/process/probes.h"
#include "kernels_cpu/lapack_library.h"

static pthread_t other;
static atomic_bool has_begun, has_ended, must_end;
static int delay_us;

static void start_other(void *(*main)(void *))
{
    pthread_create(&other, NULL, main, NULL);
    while (!has_begun)
        sched_yield();
}

static bool factors(void)
{
    return factors_exactly(NULL, 400);
}

static void *factor_until_told(void *unused)
{
    has_begun = true;
    do {
        if (!factors())
            _exit(1);
    } while (!must_end);
    return unused;
}

static void end_other(void)
{
    must_end = true;
    pthread_join(other, NULL);
}

static bool both_factor(void)
{
    setenv("ASHLAR_NUM_THREADS", "2", 1);
    setenv("ASHLAR_TRACE", "/dev/null", 1);
    setenv("ASHLAR_PROFILE", PROFILES, 1);
    start_other(factor_until_told);
    usleep(delay_us);
    bool child_did = holds_in_child(factors);
    end_other();
    return child_did;
}

static void a_fork_during_the_first_call_leaves_both_working(void **state)
{
    (void)state;
    for (int blas = 0; blas <= 1; blas++) {
        setenv("ASHLAR_KERNELS", blas ? "blas" : "auto", 1);
        for (delay_us = 0; delay_us < 20000; delay_us += 50 + delay_us / 4) {
            describe_case("kernels %s, after %d us", getenv("ASHLAR_KERNELS"), delay_us);
            expect_in_child(both_factor);
        }
    }
    unsetenv("ASHLAR_KERNELS");
}

static void *count_gpus(void *unused)
{
    int64_t count;
    ashlar_gpu_count(&count);
    return unused;
}

static bool has_whole_module(void)
{
    return getenv("SLOW_MODULE_HAS_LOADED") && factors();
}

static bool forks_while_the_plugin_loads(void)
{
    sigset_t loading;
    sigemptyset(&loading);
    sigaddset(&loading, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &loading, NULL);
    setenv("ASHLAR_CUDA_PLUGIN", SLOW_MODULE, 1);
    pthread_create(&other, NULL, count_gpus, NULL);
    return sigwaitinfo(&loading, NULL) == SIGUSR1 && holds_in_child(has_whole_module);
}

static void a_fork_waits_for_a_library_that_is_loading(void **state)
{
    (void)state;
    expect_in_child(forks_while_the_plugin_loads);
}

/* As one long kernel, and then another. */
static void *stay_in_the_blas(void *unused)
{
    ashlar_private_lapack_enter();
    has_begun = true;
    usleep(100000);
    has_ended = true;
    ashlar_private_lapack_leave();
    usleep(20000);
    ashlar_private_lapack_enter();
    has_ended = false;
    ashlar_private_lapack_leave();
    return unused;
}

static bool the_kernel_has_ended(void)
{
    return has_ended;
}

static bool forks_during_a_kernel(void)
{
    start_other(stay_in_the_blas);
    return holds_in_child(the_kernel_has_ended);
}

/* It runs where the BLAS's own clean-up would. */
static void expect_no_kernel(void)
{
    bool had_ended = has_ended;
    usleep(200000);
    _exit(!had_ended || !has_ended);
}

static bool exits_during_a_kernel(void)
{
    atexit(expect_no_kernel);
    start_other(stay_in_the_blas);
    return true;
}

static void fork_and_exit_find_no_thread_in_the_blas(void **state)
{
    (void)state;
    expect_in_child(forks_during_a_kernel);
    expect_in_child(exits_during_a_kernel);
}

static void factor_at_exit(void)
{
    if (!factors())
        _exit(1);
}

static void (*exit_handler)(void);
static bool is_first_call;

static bool exits_while_another_factors(void)
{
    setenv("ASHLAR_KERNELS", "blas", 1);
    setenv("ASHLAR_NUM_THREADS", "3", 1);
    if (exit_handler)
        atexit(exit_handler);
    bool right = is_first_call || factors();
    start_other(factor_until_told);
    usleep(delay_us);
    return right;
}

static void exit_is_clean_while_others_compute(void **state)
{
    (void)state;
    for (delay_us = 0; delay_us < 4000; delay_us += 100)
        expect_in_child(exits_while_another_factors);
}

static void exit_is_clean_while_the_blas_loads(void **state)
{
    (void)state;
    is_first_call = true;
    for (delay_us = 0; delay_us < 12000; delay_us += 60)
        expect_in_child(exits_while_another_factors);
    is_first_call = false;
}

static void an_exit_handler_may_call_or_join_a_caller(void **state)
{
    (void)state;
    exit_handler = factor_at_exit;
    expect_in_child(exits_while_another_factors);
    exit_handler = end_other;
    expect_in_child(exits_while_another_factors);
    exit_handler = NULL;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fork_during_the_first_call_leaves_both_working),
        cmocka_unit_test(a_fork_waits_for_a_library_that_is_loading),
        cmocka_unit_test(fork_and_exit_find_no_thread_in_the_blas),
        cmocka_unit_test(exit_is_clean_while_others_compute),
        cmocka_unit_test(exit_is_clean_while_the_blas_loads),
        cmocka_unit_test(an_exit_handler_may_call_or_join_a_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
