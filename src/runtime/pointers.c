#include "runtime/pointers.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/plugin.h"
#include "runtime/threads.h"

/* cuPointerGetAttributes and its constants, from cuda.h. */
typedef int (*pointer_query)(unsigned count, int *attributes, void **answers, uint64_t address);
enum { ATTRIBUTE_MEMORY_TYPE = 2, ATTRIBUTE_IS_MANAGED = 8 };
enum { MEMORY_TYPE_DEVICE = 2, ERROR_NOT_INITIALIZED = 3 };

static _Atomic(pointer_query) query;
static atomic_ullong loads_seen;

static int count_loads(struct dl_phdr_info *object, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = object->dlpi_adds;
    return 1;
}

/* A library that has it is never let go. */
static pointer_query query_of(const char *library)
{
    void *handle = library ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    pointer_query found = handle ? (pointer_query)dlsym(handle, "cuPointerGetAttributes") : NULL;
    if (handle && !found)
        dlclose(handle);
    (void)dlerror();
    return found;
}

/* It looks again only when the process has loaded something. The process lock keeps a fork from
 * finding the loader's lock held. A plug-in may bring a driver of its own. */
bool cuda_is_loaded(void)
{
    if (query)
        return true;
    unsigned long long loads = 0;
    process_lock();
    dl_iterate_phdr(count_loads, &loads);
    process_unlock();
    if (loads != loads_seen) {
        pointer_query found = query_of(named_plugin());
        if (found || (found = query_of("libcuda.so.1")))
            query = found;
        loads_seen = loads;
    }
    return query;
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
