#include "base/topology.h"

#include <hwloc.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/process.h"
#include "base/shared_library.h"
#include "base/view.h"

#define FUNCTIONS(X)                        \
    X(hwloc, topology_init)                 \
    X(hwloc, topology_set_flags)            \
    X(hwloc, topology_set_all_types_filter) \
    X(hwloc, topology_set_type_filter)      \
    X(hwloc, topology_load)                 \
    X(hwloc, topology_destroy)              \
    X(hwloc, get_type_depth)                \
    X(hwloc, get_obj_by_depth)              \
    X(hwloc, bitmap_first)

static struct {
    FUNCTIONS(LIBRARY_POINTER)
} hwloc;

/* For its libraries and its heap. It crashes if an allocation fails. */
enum { HWLOC_BYTES = 16 << 20 };

static struct topology topology = {.cpu_name = "unknown"};

static hwloc_obj_t first_of(hwloc_topology_t machine, hwloc_obj_type_t type)
{
    return hwloc.get_obj_by_depth(machine, hwloc.get_type_depth(machine, type), 0);
}

static void find_cores(hwloc_topology_t machine)
{
    for (hwloc_obj_t cpu = first_of(machine, HWLOC_OBJ_PU); cpu; cpu = cpu->next_cousin)
        if (cpu->os_index < MOST_CPUS && cpu->parent->type == HWLOC_OBJ_CORE)
            topology.core_of[cpu->os_index] = (short)hwloc.bitmap_first(cpu->parent->cpuset);
}

static void name_cpu(hwloc_topology_t machine)
{
    static const char *const keys[][2] = {{"CPUModel", ""},
                                          {"CPUFamilyNumber", " family "},
                                          {"CPUModelNumber", " model "},
                                          {"CPUImplementer", " implementer "},
                                          {"CPUPart", " part "}};
    hwloc_obj_t package = first_of(machine, HWLOC_OBJ_PACKAGE);
    size_t length = 0, bytes = sizeof topology.cpu_name;
    for (size_t k = 0; k < sizeof keys / sizeof *keys && length < bytes; k++) {
        const char *value = hwloc_obj_get_info_by_name(
            package ? package : first_of(machine, HWLOC_OBJ_MACHINE), keys[k][0]);
        int end = value ? (int)strlen(value) : 0;
        while (end > 0 && value[end - 1] == ' ')
            end--;
        if (end > 0)
            length += snprintf(topology.cpu_name + length, bytes - length, "%s%.*s", keys[k][1],
                               end, value);
    }
}

/* It includes the CPUs that the job may be given later. It leaves out caches and groups, of which
 * hwloc complains on stderr when the firmware describes them wrongly. Only a variable keeps hwloc
 * from loading its plug-ins, which find devices, and bring in twenty libraries from ICU to X11. */
static void look_up(void)
{
    for (int cpu = 0; cpu < MOST_CPUS; cpu++)
        topology.core_of[cpu] = (short)cpu;
    hwloc_topology_t machine;
    if (!memory_has_room(HWLOC_BYTES) ||
        !shared_library_open_apart(LIBRARY_FILE(ASHLAR_HWLOC_LIBRARY), "HWLOC_PLUGINS_PATH", "",
                                   FUNCTIONS(LIBRARY_NAME), &hwloc) ||
        hwloc.topology_init(&machine) != 0)
        return;
    hwloc.topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING |
                                          HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc.topology_set_all_types_filter(machine, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc.topology_set_type_filter(machine, HWLOC_OBJ_PACKAGE, HWLOC_TYPE_FILTER_KEEP_ALL);
    hwloc.topology_set_type_filter(machine, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc.topology_load(machine) == 0) {
        find_cores(machine);
        name_cpu(machine);
    }
    hwloc.topology_destroy(machine);
}

const struct topology *topology_get(void)
{
    static struct once once = {.function = look_up};
    process_once(&once);
    return &topology;
}

/* The L3 that glibc reports can be a whole socket's, of which a core has only a part. */
void topology_caches(int64_t bytes[3])
{
    bytes[0] = sysconf(_SC_LEVEL1_DCACHE_SIZE);
    bytes[1] = sysconf(_SC_LEVEL2_CACHE_SIZE);
    bytes[2] = min64(sysconf(_SC_LEVEL3_CACHE_SIZE), 32 << 20);
}
