/* How much memory this job may use. */
#ifndef ASHLAR_COMMAND_MEMORY_LIMIT_H
#define ASHLAR_COMMAND_MEMORY_LIMIT_H

struct memory_limit {
    double bytes;
    const char *source; /* completes "more than the 2 GB ..." */
};

/* The least of physical memory, the cgroup's limit, and what the resource limits leave. */
struct memory_limit memory_limit(void);

/* The least limit on this process's cgroup, v1 or v2, and on its ancestors: infinity if there is
 * none. `root` is the folder that holds proc and sys. */
double cgroup_memory_limit(const char *root);

#endif
