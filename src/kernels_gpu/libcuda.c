#include "kernels_gpu/libcuda.h"

#include <dlfcn.h>
#include <pthread.h>

static struct libcuda calls;

static void find_calls(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
#define FIND(name) calls.name = (__typeof__(name) *)dlsym(library, #name);
    LIBCUDA_CALLS(FIND)
}

const struct libcuda *libcuda(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_calls);
    return &calls;
}
