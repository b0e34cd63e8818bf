#include "base/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The file's first or second number; 0 if it is missing, or is "max". */
static double read_number(const char *mount, const char *controller, const char *group,
                          const char *name, int index)
{
    char path[2 * PATH_MAX], words[2][32];
    snprintf(path, sizeof path, "%s/%s%s/%s", mount, controller, group, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    int count = fscanf(file, "%31s %31s", words[0], words[1]);
    fclose(file);
    return count > index ? (double)strtoll(words[index], NULL, 10) : 0;
}

static double group_quota(const char *mount, const char *group, int version)
{
    double quota = version == 2 ? read_number(mount, "", group, "cpu.max", 0)
                                : read_number(mount, "cpu", group, "cpu.cfs_quota_us", 0);
    double period = version == 2 ? read_number(mount, "", group, "cpu.max", 1)
                                 : read_number(mount, "cpu", group, "cpu.cfs_period_us", 0);
    return quota > 0 && period > 0 ? quota / period : INFINITY;
}

/* A line is "id:controllers:/path". Version 2 names no controllers, and 0 means another one's. */
static int cpu_version(char *controllers)
{
    if (!*controllers)
        return 2;
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return 1;
    return 0;
}

double cgroup_cpu_quota(const char *membership, const char *mount)
{
    double lowest = INFINITY;
    FILE *file = fopen(membership, "re");
    if (!file)
        return lowest;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        int version = group ? cpu_version(controllers) : 0;
        for (char *end = version ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
            *end = '\0';
            lowest = fmin(lowest, group_quota(mount, group, version));
        }
    }
    fclose(file);
    return lowest;
}
