#include "base/machine.h"

#include <dlfcn.h>
#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/process.h"
#include "base/topology.h"
#include "base/view.h"

struct cpus {
    cpu_set_t set[MOST_CPUS / CPU_SETSIZE];
};

/* The process lock guards these. */
static struct {
    unsigned generation;
    struct cpus first_thread, cpus;
    int end; /* no CPU of the job has this number, or a higher one */
    double quota;
    const short *core_of; /* NULL until the topology is needed */
    struct placed_thread *threads;
} job;

#ifdef __x86_64__
enum { MOST_CPUS_IN_A_CORE = 2 };
#else
enum { MOST_CPUS_IN_A_CORE = 8 };
#endif

/* The bounds need no topology. The count is 0 without one. */
static struct {
    atomic_int least, most, counted;
} cores;

static bool are_equal(const struct cpus *a, const struct cpus *b)
{
    return CPU_EQUAL_S(sizeof *a, a->set, b->set);
}

static void add_cpus(struct cpus *to, const struct cpus *more)
{
    CPU_OR_S(sizeof *to, to->set, to->set, more->set);
}

/* With OMP_PROC_BIND, OpenMP pins the first thread to its first place, and only its list of places
 * still tells which CPUs the job was given. A thread that is elsewhere was put there on purpose. */
static void add_openmp_places(void *openmp, const struct cpus *first_thread, struct cpus *cpus)
{
    int (*places)(void), (*place_size)(int);
    void (*place_cpus)(int, int *);
    *(void **)&places = dlsym(openmp, "omp_get_num_places");
    *(void **)&place_size = dlsym(openmp, "omp_get_place_num_procs");
    *(void **)&place_cpus = dlsym(openmp, "omp_get_place_proc_ids");
    struct cpus listed = {0};
    for (int place = 0; places && place_size && place_cpus && place < places(); place++) {
        int ids[MOST_CPUS], size = place_size(place);
        if (size > MOST_CPUS)
            return;
        place_cpus(place, ids);
        for (int i = 0; i < size; i++)
            CPU_SET_S(ids[i], sizeof listed, listed.set);
        if (place == 0 && !are_equal(&listed, first_thread))
            return;
    }
    add_cpus(cpus, &listed);
}

static void add_places_of_any_openmp(const struct cpus *first_thread, struct cpus *cpus)
{
    static const char *const private_ones[] = {"libgomp.so.1", "libomp.so.5", "libiomp5.so"};
    add_openmp_places(RTLD_DEFAULT, first_thread, cpus);
    for (size_t i = 0; i < sizeof private_ones / sizeof *private_ones; i++) {
        void *openmp = dlopen(private_ones[i], RTLD_LAZY | RTLD_NOLOAD);
        if (openmp) {
            add_openmp_places(openmp, first_thread, cpus);
            dlclose(openmp);
        }
    }
    (void)dlerror();
}

static bool is_jobs(int cpu)
{
    return cpu >= 0 && CPU_ISSET_S(cpu, sizeof job.cpus, job.cpus.set);
}

static int core_of(int cpu)
{
    return job.core_of ? job.core_of[cpu] : cpu;
}

static int within_quota(double count)
{
    return (int)fmax(1, ceil(fmin(count, job.quota)));
}

static void count_cores(void)
{
    struct cpus lowest = {0};
    for (int cpu = 0; cpu < MOST_CPUS; cpu++) {
        if (is_jobs(cpu)) {
            job.end = cpu + 1;
            CPU_SET_S(core_of(cpu), sizeof lowest, lowest.set);
        }
    }
    double cpus = CPU_COUNT_S(sizeof job.cpus, job.cpus.set);
    cores.counted = job.core_of ? within_quota(CPU_COUNT_S(sizeof lowest, lowest.set)) : 0;
    cores.most = within_quota(cpus);
    cores.least = within_quota(cpus / MOST_CPUS_IN_A_CORE);
}

static void place(const struct placed_thread *thread)
{
    struct cpus cpus = job.cpus;
    for (int cpu = 0; machine_known_cores() > 1 && is_jobs(thread->avoided) && cpu < job.end; cpu++)
        if (core_of(cpu) == core_of(thread->avoided))
            CPU_CLR_S(cpu, sizeof cpus, cpus.set);
    pthread_setaffinity_np(thread->id, sizeof cpus, cpus.set);
}

static void count_and_place(void)
{
    count_cores();
    for (const struct placed_thread *thread = job.threads; thread; thread = thread->next)
        place(thread);
}

/* A forked child has none of its parent's threads. */
static void lock_job(void)
{
    process_lock();
    if (job.generation == process_generation())
        return;
    job.generation = process_generation();
    job.first_thread = (struct cpus){0};
    job.threads = NULL;
}

struct look {
    struct cpus first_thread, with_callers;
};

static void take_up(void *argument)
{
    struct look *look = argument;
    add_places_of_any_openmp(&look->first_thread, &look->with_callers);
    lock_job();
    job.quota = cgroup_cpus("");
    if (!are_equal(&job.first_thread, &look->first_thread))
        job.cpus = job.first_thread = look->first_thread;
    add_cpus(&job.cpus, &look->with_callers);
    count_and_place();
    process_unlock();
}

static void take_up_topology(void *unused)
{
    (void)unused;
    const struct topology *topology = topology_get();
    lock_job();
    job.core_of = topology->core_of;
    count_and_place();
    process_unlock();
}

/* If Linux refuses to tell, the sets stay empty: there is one core, and no thread is moved. */
void machine_follow(void)
{
    struct look look = {0};
    sched_getaffinity(getpid(), sizeof look.first_thread, look.first_thread.set);
    sched_getaffinity(0, sizeof look.with_callers, look.with_callers.set);
    pthread_mutex_t *lock = process_lock_to_read();
    bool same = cores.least && job.generation == process_generation() &&
                are_equal(&job.first_thread, &look.first_thread);
    if (same)
        add_cpus(&look.with_callers, &job.cpus);
    same = same && are_equal(&job.cpus, &look.with_callers);
    pthread_mutex_unlock(lock);
    if (!same)
        process_set_up(take_up, &look);
}

int machine_cores_up_to(int wanted)
{
    if (!cores.least)
        machine_follow();
    wanted = (int)min64(wanted, cores.most);
    if (wanted <= cores.least)
        return wanted;
    if (!cores.counted)
        process_set_up(take_up_topology, NULL);
    return (int)min64(wanted, cores.counted);
}

int machine_cores(void)
{
    return machine_cores_up_to(MOST_CPUS);
}

int machine_known_cores(void)
{
    return cores.counted ? cores.counted : cores.least;
}

const char *ashlar_private_cpu_name(void)
{
    return topology_get()->cpu_name;
}

void machine_adopt(struct placed_thread *thread)
{
    machine_cores_up_to(1);
    lock_job();
    thread->avoided = ANY_CPU;
    thread->next = job.threads;
    job.threads = thread;
    place(thread);
    process_unlock();
}

void machine_dismiss(struct placed_thread *thread)
{
    lock_job();
    struct placed_thread **link = &job.threads;
    while (*link && *link != thread)
        link = &(*link)->next;
    if (*link)
        *link = thread->next;
    process_unlock();
}

void machine_avoid(struct placed_thread *thread, int cpu)
{
    if (thread->avoided == cpu)
        return;
    lock_job();
    thread->avoided = cpu;
    place(thread);
    process_unlock();
}
