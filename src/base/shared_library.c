#include "base/shared_library.h"

#include <dlfcn.h>
#include <string.h>

/* RTLD_DEEPBIND would part the library from the program's malloc, and sanitizers refuse it. */
bool shared_library_open(const char *file, const char *names, void *pointers)
{
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    for (void **pointer = pointers; handle && *names; names += strlen(names) + 1)
        if (!(*pointer++ = dlsym(handle, names)))
            return false;
    return handle != NULL;
}
