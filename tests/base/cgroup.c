/* The limits of a control group. */
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cgroup.h"
#include "support/testing.h"

#define MEMBERSHIP "/proc/self/cgroup"
#define GROUPS "/sys/fs/cgroup"

static char root[32];

static int make_root(void **state)
{
    (void)state;
    return !mkdtemp(strcpy(root, "cgroups-XXXXXX"));
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file, (void)type, (void)place;
    return remove(path);
}

static int remove_root(void **state)
{
    (void)state;
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* Under the root, with any folders that it lacks. */
static void write_file(const char *name, const char *text)
{
    char path[128];
    for (const char *end = name; (end = strchr(end + 1, '/'));) {
        snprintf(path, sizeof path, "%s%.*s", root, (int)(end - name), name);
        mkdir(path, 0700);
    }
    snprintf(path, sizeof path, "%s%s", root, name);
    FILE *file = fopen(path, "w");
    expect(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void the_lowest_quota_of_a_cgroup_and_its_ancestors_holds(void **state)
{
    (void)state;
    write_file(GROUPS "/job/cpu.max", "250000 100000\n");
    write_file(GROUPS "/job/step/cpu.max", "max 100000\n");
    write_file(GROUPS "/cpu/cpu.cfs_quota_us", "150000\n");
    write_file(GROUPS "/cpu/cpu.cfs_period_us", "100000\n");

    write_file(MEMBERSHIP, "0::/job/step\n");
    expect(cgroup_cpus(root) == 2.5);
    write_file(MEMBERSHIP, "3:cpuset:/\n2:cpu,cpuacct:/not/mounted/here\n");
    expect(cgroup_cpus(root) == 1.5);
    write_file(GROUPS "/cpu/cpu.cfs_quota_us", "-1\n");
    expect(isinf(cgroup_cpus(root)));
}

static void the_least_memory_of_a_cgroup_and_its_ancestors_holds(void **state)
{
    (void)state;
    expect(isinf(ashlar_private_cgroup_bytes(root)));
    write_file(MEMBERSHIP, "0::/job/step\n");
    write_file(GROUPS "/job/step/memory.max", "max\n");
    expect(isinf(ashlar_private_cgroup_bytes(root)));
    write_file(GROUPS "/job/memory.max", "5000\n");
    write_file(GROUPS "/memory.max", "6000\n");
    expect(ashlar_private_cgroup_bytes(root) == 5000);

    write_file(GROUPS "/memory/job/memory.limit_in_bytes", "3000\n");
    write_file(GROUPS "/memory/memory.limit_in_bytes", "4000\n");
    write_file(MEMBERSHIP, "5:cpu:/other\n4:memory:/job\n0::/\n");
    expect(ashlar_private_cgroup_bytes(root) == 3000);
    write_file(MEMBERSHIP, "4:memory:/seen/from/the/host\n");
    expect(ashlar_private_cgroup_bytes(root) == 4000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_lowest_quota_of_a_cgroup_and_its_ancestors_holds,
                                        make_root, remove_root),
        cmocka_unit_test_setup_teardown(the_least_memory_of_a_cgroup_and_its_ancestors_holds,
                                        make_root, remove_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
