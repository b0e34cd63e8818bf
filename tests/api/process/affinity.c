/* The job's CPUs, as the program changes them. */
#include <ashlar/scratchpad.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "api/process/probes.h"

static cpu_set_t all, first, last;

static int find_cpus(void **state)
{
    (void)state;
    sched_getaffinity(0, sizeof all, &all);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &all))
            continue;
        if (CPU_COUNT(&first) == 0)
            CPU_SET(cpu, &first);
        CPU_ZERO(&last);
        CPU_SET(cpu, &last);
    }
    return 0;
}

static void expect_with_several_cpus(bool (*holds)(void))
{
    if (CPU_COUNT(&all) < 2)
        skip();
    expect_in_child(holds);
}

static bool move_to(const cpu_set_t *cpus)
{
    return sched_setaffinity(0, sizeof *cpus, cpus) == 0;
}

static bool threads_are_on(const cpu_set_t *cpus, int count)
{
    int ids[CPU_SETSIZE], found = ashlar_threads(ids, CPU_SETSIZE);
    for (int i = 0; i < found; i++) {
        cpu_set_t its;
        if (sched_getaffinity(ids[i], sizeof its, &its) != 0 || !CPU_EQUAL(&its, cpus))
            return false;
    }
    return found >= count;
}

static int64_t threads_of_a_call(void)
{
    return factors_exactly(NULL, 600) ? statistic(ASHLAR_STATISTIC_THREADS) : -1;
}

static bool the_default_follows(void)
{
    int64_t cores = threads_of_a_call();
    return cores >= 1 && move_to(&first) && threads_of_a_call() == 1 &&
           threads_are_on(&first, (int)cores - 1) && move_to(&all) && threads_of_a_call() == cores;
}

static bool multiplies(ashlar_scratchpad *pad)
{
    enum { N = 200 };
    static double a[N * N], c[N * N];
    return !ashlar_dgemm(pad, ASHLAR_COL_MAJOR, 'N', 'N', N, N, N, 1, a, N, a, N, 0, c, N);
}

/* There are two workers, and the back end has two threads. */
static bool every_thread_follows(void)
{
    ashlar_scratchpad *pad;
    ashlar_set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 3);
    return !ashlar_scratchpad_create(NULL, ashlar_dma_named("threads"), NULL, ASHLAR_AUTO, &pad) &&
           threads_of_a_call() == 3 && move_to(&first) && threads_of_a_call() == 3 &&
           threads_are_on(&first, 4) && move_to(&last) && multiplies(pad) &&
           threads_are_on(&last, 4);
}

static void threads_and_their_count_follow_sched_setaffinity(void **state)
{
    (void)state;
    expect_with_several_cpus(the_default_follows);
    expect_with_several_cpus(every_thread_follows);
}

static bool stays_on_one_cpu(void)
{
    return move_to(&last) && threads_of_a_call() == 1 &&
           !ashlar_set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 2) && threads_of_a_call() == 2 &&
           threads_are_on(&last, 1);
}

static bool a_child_has_its_own(void)
{
    return threads_of_a_call() >= 1 && holds_in_child(stays_on_one_cpu);
}

static void a_forked_child_has_its_own_cpus(void **state)
{
    (void)state;
    expect_with_several_cpus(a_child_has_its_own);
}

/* As HWLOC_XMLFILE does, this tells hwloc to describe some other machine. */
static bool stays_there_whatever_hwloc_is_told(void)
{
    setenv("HWLOC_SYNTHETIC", "package:2 core:8 pu:1", 1);
    return stays_on_one_cpu();
}

static bool counts_one_core(void)
{
    cpu_set_t two;
    CPU_OR(&two, &first, &last);
    setenv("HWLOC_SYNTHETIC", "package:1 core:1 pu:1024", 1);
    return move_to(&two) && threads_of_a_call() == 1;
}

static void cpus_that_share_a_core_count_once(void **state)
{
    (void)state;
    expect_with_several_cpus(counts_one_core);
}

static void hwlocs_variables_widen_nothing(void **state)
{
    (void)state;
    expect_with_several_cpus(stays_there_whatever_hwloc_is_told);
}

static void *call_from_the_last_cpu(void *threads)
{
    *(int64_t *)threads = move_to(&last) ? threads_of_a_call() : -1;
    return NULL;
}

static bool a_pinned_thread_gets_them_all(void)
{
    int64_t threads;
    pthread_t thread;
    return !pthread_create(&thread, NULL, call_from_the_last_cpu, &threads) &&
           !pthread_join(thread, NULL) && threads >= 1 && threads == threads_of_a_call();
}

static void pinning_another_thread_does_not_narrow_the_job(void **state)
{
    (void)state;
    expect_with_several_cpus(a_pinned_thread_gets_them_all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_and_their_count_follow_sched_setaffinity),
        cmocka_unit_test(a_forked_child_has_its_own_cpus),
        cmocka_unit_test(cpus_that_share_a_core_count_once),
        cmocka_unit_test(hwlocs_variables_widen_nothing),
        cmocka_unit_test(pinning_another_thread_does_not_narrow_the_job),
    };
    unsetenv("OMP_NUM_THREADS");
    return cmocka_run_group_tests(tests, find_cpus, NULL);
}
