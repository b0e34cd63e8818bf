/* Run with OMP_PROC_BIND=true, which pins this thread to one CPU before main. */
#include <omp.h>
#include <sched.h>

#include "api/process/probes.h"

static void a_pinned_caller_still_uses_all_the_jobs_cpus(void **state)
{
    (void)state;
    cpu_set_t mine, workers;
    int worker = 0, reached = 0;
    int64_t threads = 0;
    expect(sched_getaffinity(0, sizeof mine, &mine) == 0 && CPU_COUNT(&mine) == 1);
    expect_equal(ashlar_get_option(NULL, ASHLAR_OPTION_NUM_THREADS, &threads), 0);
    expect(threads > 1 || omp_get_num_places() <= 2); /* two CPUs may be one core */

    set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 2);
    expect(factors_exactly(NULL, 600) && ashlar_threads(&worker, 1) == 1);
    expect_equal(sched_getaffinity(worker, sizeof workers, &workers), 0);
    for (int place = 1; place < omp_get_num_places(); place++) {
        int cpu;
        omp_get_place_proc_ids(place, &cpu);
        reached += CPU_ISSET(cpu, &workers) != 0;
    }
    expect(reached >= threads - 1);
    expect(sched_getaffinity(0, sizeof mine, &mine) == 0 && CPU_COUNT(&mine) == 1);
}

static void calls_from_a_parallel_loop_share_one_set_of_workers(void **state)
{
    (void)state;
    int right = 0;
    set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 4);
#pragma omp parallel for num_threads(4) reduction(+ : right)
    for (int i = 0; i < 64; i++)
        right += factors_exactly(NULL, 300 + 5 * i);
    expect_equal(right, 64);
    expect_equal(ashlar_threads(NULL, 0), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pinned_caller_still_uses_all_the_jobs_cpus),
        cmocka_unit_test(calls_from_a_parallel_loop_share_one_set_of_workers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
