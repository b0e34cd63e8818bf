#include "base/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The file's first or second number; 0 if it is missing, or is "max". */
static double read_number(const char *folder, const char *name, int index)
{
    char path[PATH_MAX], words[2][32];
    bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX;
    FILE *file = fits ? fopen(path, "re") : NULL;
    if (!file)
        return 0;
    int count = fscanf(file, "%31s %31s", words[0], words[1]);
    fclose(file);
    return count > index ? (double)strtoll(words[index], NULL, 10) : 0;
}

static double cpu_limit(const char *folder, int version)
{
    double quota = read_number(folder, version == 2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    double period = version == 2 ? read_number(folder, "cpu.max", 1)
                                 : read_number(folder, "cpu.cfs_period_us", 0);
    return quota > 0 && period > 0 ? quota / period : INFINITY;
}

static double memory_limit(const char *folder, int version)
{
    double bytes = read_number(folder, version == 2 ? "memory.max" : "memory.limit_in_bytes", 0);
    return bytes > 0 ? bytes : INFINITY;
}

/* Version 2 names no controllers, and 0 means that the group is another controller's. */
static int version_of(char *controllers, const char *controller)
{
    if (!*controllers)
        return 2;
    while (controllers)
        if (strcmp(strsep(&controllers, ","), controller) == 0)
            return 1;
    return 0;
}

/* A line is "id:controllers:/path". A container may see its own group at the top of the hierarchy,
 * where the climb ends. */
static double lowest_limit(const char *root, const char *controller,
                           double (*limit)(const char *folder, int version))
{
    char line[PATH_MAX], folder[PATH_MAX];
    double lowest = INFINITY;
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file)
        return lowest;
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        int version = group ? version_of(controllers, controller) : 0;
        for (char *end = version ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
            *end = '\0';
            snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root,
                     version == 1 ? controller : "", group);
            lowest = fmin(lowest, limit(folder, version));
        }
    }
    fclose(file);
    return lowest;
}

double cgroup_cpus(const char *root)
{
    return lowest_limit(root, "cpu", cpu_limit);
}

double ashlar_private_cgroup_bytes(const char *root)
{
    return lowest_limit(root, "memory", memory_limit);
}
