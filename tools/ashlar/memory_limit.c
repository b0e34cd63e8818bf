#include "memory_limit.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The number after `key` at the start of one of the file's lines. */
static double read_number(const char *path, const char *key, double otherwise)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return otherwise;
    char line[256], *start = line + strlen(key), *end = start;
    double number = 0;
    while (end == start && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            number = strtod(start, &end);
    fclose(file);
    return end == start ? otherwise : number;
}

/* A container may see its own group at the top of the hierarchy, where the climb ends. */
static double least_up_the_hierarchy(const char *root, const char *hierarchy, char *group,
                                     const char *name)
{
    double least = INFINITY;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        char path[2 * PATH_MAX];
        *end = '\0';
        snprintf(path, sizeof path, "%s/sys/fs/cgroup%s%s/%s", root, hierarchy, group, name);
        least = fmin(least, read_number(path, "", INFINITY));
    }
    return least;
}

double cgroup_memory_limit(const char *root)
{
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "r");
    if (!file)
        return INFINITY;
    double least = INFINITY;
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        if (group && *controllers == '\0')
            least = fmin(least, least_up_the_hierarchy(root, "", group, "memory.max"));
        else if (group && strstr(controllers, "memory"))
            least = fmin(least,
                         least_up_the_hierarchy(root, "/memory", group, "memory.limit_in_bytes"));
    }
    fclose(file);
    return least;
}

static double left_by_rlimit(int resource, const char *usage_key)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    return (double)limit.rlim_cur - 1024 * read_number("/proc/self/status", usage_key, 0);
}

struct memory_limit memory_limit(void)
{
    const struct memory_limit limits[] = {
        {(double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), "in this machine"},
        {cgroup_memory_limit(""), "that the job's cgroup allows"},
        {left_by_rlimit(RLIMIT_AS, "VmSize:"), "that ulimit -v leaves"},
        {left_by_rlimit(RLIMIT_DATA, "VmData:"), "that ulimit -d leaves"},
    };
    struct memory_limit least = limits[0];
    for (size_t k = 1; k < sizeof limits / sizeof *limits; k++)
        if (limits[k].bytes < least.bytes)
            least = limits[k];
    return least;
}
