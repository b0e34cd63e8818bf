#include "runtime/machine.h"

#include <dlfcn.h>
#include <hwloc.h>
#include <math.h>
#include <stdio.h>

#include "runtime/cgroup.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static hwloc_topology_t topology;
static hwloc_cpuset_t job_cpus;
static int cores = 1;
static char cpu_name[256] = "unknown";

/* With OMP_PROC_BIND, OpenMP pins the first thread before main, and only its list of places still
 * tells which CPUs the job was given. */
static void add_openmp_places(void *openmp, hwloc_cpuset_t cpus)
{
    int (*places)(void), (*place_size)(int);
    void (*place_cpus)(int, int *);
    *(void **)&places = dlsym(openmp, "omp_get_num_places");
    *(void **)&place_size = dlsym(openmp, "omp_get_place_num_procs");
    *(void **)&place_cpus = dlsym(openmp, "omp_get_place_proc_ids");
    for (int place = 0; places && place_size && place_cpus && place < places(); place++) {
        int ids[CPU_SETSIZE];
        int size = place_size(place);
        if (size > CPU_SETSIZE)
            continue;
        place_cpus(place, ids);
        for (int i = 0; i < size; i++)
            hwloc_bitmap_set(cpus, ids[i]);
    }
}

static hwloc_cpuset_t find_job_cpus(void)
{
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    if (!cpus || hwloc_get_cpubind(topology, cpus, HWLOC_CPUBIND_PROCESS) != 0) {
        hwloc_bitmap_free(cpus);
        return NULL;
    }
    add_openmp_places(RTLD_DEFAULT, cpus);
    void *private_openmp = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (private_openmp) {
        add_openmp_places(private_openmp, cpus);
        dlclose(private_openmp);
    }
    return cpus;
}

static void name_cpu(void)
{
    static const char *const keys[][2] = {{"CPUModel", ""},
                                          {"CPUFamilyNumber", " family "},
                                          {"CPUModelNumber", " model "},
                                          {"CPUImplementer", " implementer "},
                                          {"CPUPart", " part "}};
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    size_t length = 0;
    for (size_t k = 0; k < sizeof keys / sizeof *keys && length < sizeof cpu_name; k++) {
        const char *value = hwloc_obj_get_info_by_name(
            package ? package : hwloc_get_root_obj(topology), keys[k][0]);
        int end = value ? (int)strlen(value) : 0;
        while (end > 0 && value[end - 1] == ' ')
            end--;
        if (end > 0)
            length += snprintf(cpu_name + length, sizeof cpu_name - length, "%s%.*s", keys[k][1],
                               end, value);
    }
}

static void look_up(void)
{
    if (hwloc_topology_init(&topology) != 0)
        return;
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(topology) != 0 || !(job_cpus = find_job_cpus()))
        return;
    name_cpu();
    int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    int count = 0;
    for (hwloc_obj_t core = NULL;
         (core = hwloc_get_next_obj_covering_cpuset_by_depth(topology, job_cpus, depth, core));)
        count++;
    cores =
        (int)fmax(1, fmin(count, ceil(cgroup_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup"))));
}

int machine_cores(void)
{
    pthread_once(&once, look_up);
    return cores;
}

const char *machine_cpu_name(void)
{
    pthread_once(&once, look_up);
    return cpu_name;
}

void machine_place(pthread_t thread, int avoided)
{
    pthread_once(&once, look_up);
    hwloc_cpuset_t cpus = job_cpus ? hwloc_bitmap_dup(job_cpus) : NULL;
    if (!cpus)
        return;
    hwloc_obj_t cpu = avoided == ANY_CPU ? NULL : hwloc_get_pu_obj_by_os_index(topology, avoided);
    if (cpu && cores > 1)
        hwloc_bitmap_andnot(cpus, cpus,
                            (cpu->parent->type == HWLOC_OBJ_CORE ? cpu->parent : cpu)->cpuset);
    hwloc_set_thread_cpubind(topology, thread, cpus, 0);
    hwloc_bitmap_free(cpus);
}
