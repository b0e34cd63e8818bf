#include "kernels_cpu/openblas.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/shared_library.h"
#include "base/stack.h"
#include "base/threads.h"

/* Its buffers have 128 MiB and a page on x86-64, and no more on AArch64. */
enum { BUFFER_BYTES = 129 << 20, LIBRARY_BYTES = 64 << 20 };

static struct {
    int (*get_threads)(void);
    void (*set_threads)(int threads);
    int *threads; /* the pthread build's count, which its setter restarts the threads to change */
    void *(*take_buffer)(int position);
    void (*return_buffer)(void *buffer);
} openblas;

/* The OpenMP build maps a buffer for each of its threads, and counts all the machine's CPUs. */
static long buffers_on_loading(void)
{
#ifdef ASHLAR_LAPACK_USES_OPENMP
    const char *text = getenv("OMP_NUM_THREADS");
    long asked = text ? strtol(text, NULL, 10) : 0, cpus = sysconf(_SC_NPROCESSORS_CONF);
    return asked > 0 && asked < cpus ? asked : cpus;
#else
    return 0;
#endif
}

bool openblas_has_room_to_load(const char *name)
{
    return !strstr(name, "openblas") ||
           memory_has_room(LIBRARY_BYTES + (buffers_on_loading() + 1) * BUFFER_BYTES) ||
           dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
}

/* NULL unless this thread and *more others, with default stacks, can each hold a buffer at once. */
static void *rehearse_threads(void *more)
{
    void *buffer = memory_map(BUFFER_BYTES), *fits = buffer;
    pthread_t next;
    if (!buffer)
        return NULL;
    if ((*(long *)more)-- > 0 &&
        (pthread_create(&next, NULL, rehearse_threads, more) || pthread_join(next, &fits)))
        fits = NULL;
    munmap(buffer, BUFFER_BYTES);
    return fits;
}

/* It starts one for each CPU but the first. The one more is room for the library itself. */
static bool its_threads_would_start(long cpus)
{
    pthread_attr_t defaults;
    size_t stack_bytes = 0;
    if (pthread_getattr_default_np(&defaults) == 0) {
        pthread_attr_getstacksize(&defaults, &stack_bytes);
        pthread_attr_destroy(&defaults);
    }
    return stack_bytes >= thread_local_bytes() + DEEP_STACK_BYTES && rehearse_threads(&cpus);
}

/* It counts the loading thread's CPUs. With one it keeps one thread for good, even for the program,
 * so that is only for when it could not have them all. */
static void *open_within_limits(const char *name)
{
    cpu_set_t own[MOST_CPUS / CPU_SETSIZE] = {0}, one[MOST_CPUS / CPU_SETSIZE] = {0};
    CPU_SET_S(sched_getcpu(), sizeof one, one);
    bool narrowed = sched_getaffinity(0, sizeof own, own) == 0 &&
                    !its_threads_would_start(CPU_COUNT_S(sizeof own, own)) &&
                    sched_setaffinity(0, sizeof one, one) == 0;
    void *handle = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (narrowed)
        sched_setaffinity(0, sizeof own, own);
    return handle;
}

void *openblas_open(const char *name)
{
    void *programs = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    void *handle = programs ? programs : open_within_limits(LIBRARY_FILE(name));
    int (*parallel)(void), (*end_threads)(void);
    if (!handle || !(*(void **)&parallel = dlsym(handle, "openblas_get_parallel")))
        return handle;
    *(void **)&openblas.get_threads = dlsym(handle, "openblas_get_num_threads");
    *(void **)&openblas.set_threads = dlsym(handle, "openblas_set_num_threads");
    *(void **)&openblas.take_buffer = dlsym(handle, "blas_memory_alloc");
    *(void **)&openblas.return_buffer = dlsym(handle, "blas_memory_free");
    if (parallel() != 1)
        return handle;
    openblas.threads = dlsym(handle, "blas_cpu_number");

    /* As its own fork handler does. They start again if the program comes to use them. */
    if (!programs && (*(void **)&end_threads = dlsym(handle, "blas_thread_shutdown_")))
        end_threads();
    return handle;
}

int openblas_swap_threads(int threads)
{
    int before = openblas.get_threads ? openblas.get_threads() : 1;
    if (openblas.threads && before != threads)
        *openblas.threads = threads;
    else if (!openblas.threads && openblas.set_threads)
        openblas.set_threads(threads);
    return before;
}

bool openblas_takes_buffers(void)
{
    return openblas.take_buffer && openblas.return_buffer;
}

bool openblas_has_room_for_a_buffer(void)
{
    process_lock();
    bool has = memory_has_room(BUFFER_BYTES);
    process_unlock();
    return has;
}

/* Each buffer that is held has the address of the one before. OpenBLAS tries for ever if the room
 * has gone by the time it asks, so the lock keeps Ashlar's other threads from taking any. A
 * worker's first allocation takes 64 MiB, for an arena. */
bool openblas_keep_buffers(int count)
{
    void **held = NULL, **buffer;
    process_lock();
    for (; count > 0 && memory_has_room(BUFFER_BYTES) && (buffer = openblas.take_buffer(0));
         count--) {
        *buffer = held;
        held = buffer;
    }
    process_unlock();
    while ((buffer = held)) {
        held = *buffer;
        openblas.return_buffer(buffer);
    }
    return count == 0;
}
