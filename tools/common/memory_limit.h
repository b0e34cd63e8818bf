/* How much memory this job may use. */
#ifndef ASHLAR_TOOLS_COMMON_MEMORY_LIMIT_H
#define ASHLAR_TOOLS_COMMON_MEMORY_LIMIT_H

struct memory_limit {
    double bytes;
    const char *source; /* completes "more than the 2 GB ..." */
};

/* The least of physical memory, the cgroup's limit, and what the resource limits leave. */
struct memory_limit memory_limit(void);

#endif
