/* What a process's first threaded call loads and starts. Each case runs in a child, which is told
 * that it has some number of CPUs, of a machine with 192 cores. */
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "api/process/mapped.h"
#include "api/process/probes.h"

static int cpus;

__attribute__((visibility("default"))) int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set)
{
    (void)pid;
    CPU_ZERO_S(size, set);
    for (int cpu = 0; cpu < cpus; cpu++)
        CPU_SET_S(cpu, size, set);
    return 0;
}

static int64_t threads_at(int64_t n)
{
    return factors_exactly(NULL, n) ? statistic(ASHLAR_STATISTIC_THREADS) : -1;
}

/* A cgroup's quota may make them fewer than the CPUs give. */
static int64_t cores(void)
{
    int64_t count = 0;
    ashlar_get_option(NULL, ASHLAR_OPTION_NUM_THREADS, &count);
    return count;
}

static bool one_cpu_needs_no_topology(void)
{
    cpus = 1;
    return threads_at(600) == 1 && cores() == 1 && !is_mapped("libhwloc");
}

static bool a_few_threads_need_no_topology(void)
{
    cpus = 384;
    int64_t few = threads_at(400);
    return !is_mapped("libhwloc") && ashlar_threads(NULL, 0) == few - 1 && few < 96 &&
           (few >= 16 || few == cores()) && cores() <= 192 && threads_at(1600) == cores() &&
           threads_at(400) == few;
}

static void hwloc_is_left_unloaded_while_the_cpus_settle_the_thread_count(void **state)
{
    (void)state;
    expect_in_child(one_cpu_needs_no_topology);
    expect_in_child(a_few_threads_need_no_topology);
}

/* Whatever the quota, a profile needs the processor's name. */
static bool loads_hwloc(void)
{
    cpus = 2;
    return !ashlar_set_profile(NULL, PROFILES) && threads_at(600) == 1 && is_mapped("libhwloc");
}

static bool loads_no_plug_in(void)
{
    return loads_hwloc() && !getenv("HWLOC_PLUGINS_PATH") &&
           (!is_mapped("/hwloc_") || !__GLIBC_PREREQ(2, 34));
}

static bool keeps_the_users_variable(void)
{
    setenv("HWLOC_PLUGINS_PATH", "/nowhere", 1);
    const char *after = loads_hwloc() ? getenv("HWLOC_PLUGINS_PATH") : NULL;
    return after && strcmp(after, "/nowhere") == 0;
}

static void hwloc_loads_no_plug_in_and_the_environment_is_as_before(void **state)
{
    (void)state;
    expect_in_child(loads_no_plug_in);
    expect_in_child(keeps_the_users_variable);
}

static int64_t spare_kib;

static bool counts_cores_near_the_limit(void)
{
    cpus = 384;
    rlim_t bytes = (process_status("VmSize:") + spare_kib) * 1024;
    return setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0 && cores() >= 1;
}

static void hwloc_is_not_left_to_run_out_of_address_space(void **state)
{
    (void)state;
    for (spare_kib = 256; spare_kib < 20000; spare_kib += 256) {
        describe_case("%d KiB to spare", (int)spare_kib);
        expect_in_child(counts_cores_near_the_limit);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hwloc_is_left_unloaded_while_the_cpus_settle_the_thread_count),
        cmocka_unit_test(hwloc_loads_no_plug_in_and_the_environment_is_as_before),
        cmocka_unit_test(hwloc_is_not_left_to_run_out_of_address_space),
    };
    unsetenv("OMP_NUM_THREADS");
    unsetenv("HWLOC_PLUGINS_PATH");
    setenv("HWLOC_SYNTHETIC", "package:2 core:96 pu:2", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
