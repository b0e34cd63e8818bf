#include "runtime/device/pointers.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/process.h"
#include "runtime/device/plugin.h"

/* cuPointerGetAttributes and its constants, from cuda.h. */
typedef int (*pointer_query)(unsigned count, int *attributes, void **answers, uint64_t address);
enum { ATTRIBUTE_MEMORY_TYPE = 2, ATTRIBUTE_IS_MANAGED = 8 };
enum { MEMORY_TYPE_DEVICE = 2, ERROR_NOT_INITIALIZED = 3 };

static _Thread_local int64_t looked_at;
static _Atomic(pointer_query) query;
static atomic_ullong loads_seen;

struct scan {
    unsigned long long loads;
    bool has_plugin, has_driver;
};

static int scan_object(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct scan *scan = argument;
    scan->loads = object->dlpi_adds;
    if (scan->loads == loads_seen)
        return 1;
    const char *name = basename(object->dlpi_name), *plugin = named_plugin();
    scan->has_plugin |= plugin && strcmp(name, basename(plugin)) == 0;
    scan->has_driver |= strncmp(name, "libcuda.so", strlen("libcuda.so")) == 0;
    return 0;
}

/* A library that has it is never let go. */
static pointer_query query_of(const char *library)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    pointer_query found = handle ? (pointer_query)dlsym(handle, "cuPointerGetAttributes") : NULL;
    if (handle && !found)
        dlclose(handle);
    (void)dlerror();
    return found;
}

/* It looks again only when the process has loaded something, and opens only what it has seen:
 * dlopen waits for any library's constructor, which may be waiting for this thread. A plug-in may
 * bring a driver of its own. */
bool cuda_is_loaded(void)
{
    if (query)
        return true;
    int64_t now = coarse_tick();
    if (now == looked_at)
        return false;
    looked_at = named_plugin() ? 0 : now;
    struct scan scan = {0};
    ashlar_private_scan_objects(scan_object, &scan);
    pointer_query found = scan.has_plugin ? query_of(named_plugin()) : NULL;
    if (found || (scan.has_driver && (found = query_of("libcuda.so.1"))))
        query = found;
    if (loads_seen != scan.loads)
        loads_seen = scan.loads;
    return query;
}

int64_t tick_without_cuda(void)
{
    return query ? 0 : looked_at;
}

static bool is_unreadable(const void *address)
{
    char byte;
    struct iovec to = {&byte, 1}, from = {(void *)address, 1};
    return process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT;
}

/* After an error that sticks, CUDA may answer nothing. */
enum memory_owner owner_of_memory(const void *address)
{
    int attributes[] = {ATTRIBUTE_MEMORY_TYPE, ATTRIBUTE_IS_MANAGED};
    unsigned type = 0, managed = 0;
    int error = query(2, attributes, (void *[]){&type, &managed}, (uintptr_t)address);
    if (error)
        return error != ERROR_NOT_INITIALIZED && is_unreadable(address) ? OWNER_DEVICE : OWNER_HOST;
    return managed ? OWNER_EITHER : type == MEMORY_TYPE_DEVICE ? OWNER_DEVICE : OWNER_HOST;
}
