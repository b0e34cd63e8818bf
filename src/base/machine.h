/* The CPUs that this job may use, and Ashlar's threads on them. They are those of the process's
 * first thread, and of any other that has called since that one's last changed. */
#ifndef ASHLAR_BASE_MACHINE_H
#define ASHLAR_BASE_MACHINE_H

#include <pthread.h>

/* The most that Linux can be built for. */
enum { MOST_CPUS = 8192 };

/* Looks at the job's CPUs, which takes a few system calls. If they have changed, the count of cores
 * and all the adopted threads follow. */
void machine_follow(void);

/* The physical cores that the job's CPUs and cgroup quota allowed at the last look: at least 1. */
int machine_cores(void);

/* The lesser of that and `wanted`. Finding which CPUs share a core takes some 25 files for each CPU
 * of the machine, so it is put off while the count of CPUs and the quota settle the answer. */
int machine_cores_up_to(int wanted);

/* As many as the job is known to have so far. It loads no library, so Ashlar's own threads may ask
 * while their caller holds the loader's lock. */
int machine_known_cores(void);

/* The processor's name, with its family and model numbers, since virtual machines give one name to
 * several generations. */
__attribute__((visibility("default"))) const char *ashlar_private_cpu_name(void);

enum { ANY_CPU = -1 };

struct placed_thread {
    pthread_t id;
    int avoided;
    struct placed_thread *next;
};

/* From then on the thread may run on any of the job's CPUs, whatever its creator was pinned to. It
 * must be dismissed before it ends. */
void machine_adopt(struct placed_thread *thread);
void machine_dismiss(struct placed_thread *thread);

/* Keeps an adopted thread off the core that holds this CPU. One thread at a time may ask. */
void machine_avoid(struct placed_thread *thread, int cpu);

#endif
