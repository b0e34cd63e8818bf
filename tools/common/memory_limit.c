#include "tools/common/memory_limit.h"

#include "base/cgroup.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* `key` starts the line of /proc/self/status that has the KiB in use. */
static double left_by_rlimit(int resource, const char *key)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    double used = 0;
    FILE *file = fopen("/proc/self/status", "re");
    for (char line[256]; file && fgets(line, sizeof line, file);)
        if (strncmp(line, key, strlen(key)) == 0)
            used = 1024 * strtod(line + strlen(key), NULL);
    if (file)
        fclose(file);
    return (double)limit.rlim_cur - used;
}

struct memory_limit memory_limit(void)
{
    const struct memory_limit limits[] = {
        {(double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), "in this machine"},
        {ashlar_private_cgroup_bytes(""), "that the job's cgroup allows"},
        {left_by_rlimit(RLIMIT_AS, "VmSize:"), "that ulimit -v leaves"},
        {left_by_rlimit(RLIMIT_DATA, "VmData:"), "that ulimit -d leaves"},
    };
    struct memory_limit least = limits[0];
    for (size_t k = 1; k < sizeof limits / sizeof *limits; k++)
        if (limits[k].bytes < least.bytes)
            least = limits[k];
    return least;
}
