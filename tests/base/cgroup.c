/* The limits of a control group. */
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/cgroup.h"
#include "support/testing.h"

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    expect(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void the_lowest_quota_of_a_cgroup_and_its_ancestors_holds(void **state)
{
    (void)state;
    const char *folders[] = {"cgroups", "cgroups/job", "cgroups/job/step", "cgroups/cpu"};
    for (int i = 0; i < COUNT(folders); i++)
        mkdir(folders[i], 0700);
    write_file("cgroups/job/cpu.max", "250000 100000\n");
    write_file("cgroups/job/step/cpu.max", "max 100000\n");
    write_file("cgroups/cpu/cpu.cfs_quota_us", "150000\n");
    write_file("cgroups/cpu/cpu.cfs_period_us", "100000\n");

    write_file("cgroups/self", "0::/job/step\n");
    expect(cgroup_cpu_quota("cgroups/self", "cgroups") == 2.5);
    write_file("cgroups/self", "3:cpuset:/\n2:cpu,cpuacct:/not/mounted/here\n");
    expect(cgroup_cpu_quota("cgroups/self", "cgroups") == 1.5);
    write_file("cgroups/cpu/cpu.cfs_quota_us", "-1\n");
    expect(isinf(cgroup_cpu_quota("cgroups/self", "cgroups")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lowest_quota_of_a_cgroup_and_its_ancestors_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
