/* The CPUs that this job may use. They are looked up once, on first need. */
#ifndef ASHLAR_RUNTIME_MACHINE_H
#define ASHLAR_RUNTIME_MACHINE_H

#include <pthread.h>

/* The physical cores that the job's CPU set and cgroup quota allow: at least 1. */
int machine_cores(void);

/* The processor's name, with its family and model numbers, since virtual machines give one name to
 * several generations. */
const char *machine_cpu_name(void);

enum { ANY_CPU = -1 };

/* Lets the thread run on any of the job's CPUs, whatever its creator was pinned to, except those of
 * the core that holds CPU `avoided`. */
void machine_place(pthread_t thread, int avoided);

#endif
