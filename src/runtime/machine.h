/* The CPUs that this job may use. They are looked up once, on first need. */
#ifndef ASHLAR_RUNTIME_MACHINE_H
#define ASHLAR_RUNTIME_MACHINE_H

#include <pthread.h>

/* The physical cores that the job's CPU set and cgroup quota allow: at least 1. */
int machine_cores(void);

/* Lets the thread run on any of the job's CPUs, whatever its creator was pinned to. */
void machine_unpin(pthread_t thread);

#endif
