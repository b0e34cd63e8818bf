#include "base/shared_library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static bool find_functions(void *handle, const char *names, void *pointers)
{
    for (void **pointer = pointers; handle && *names; names += strlen(names) + 1)
        if (!(*pointer++ = dlsym(handle, names)))
            return false;
    return handle != NULL;
}

/* RTLD_DEEPBIND would part the library from the program's malloc, and sanitizers refuse it. */
bool shared_library_open(const char *file, const char *names, void *pointers)
{
    return find_functions(dlopen(file, RTLD_NOW | RTLD_LOCAL), names, pointers);
}

/* Before glibc 2.34, a second libpthread would replace the first one's signal handlers. Valgrind
 * takes a second C library's string functions for errors. */
static bool may_load_libc_again(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return __GLIBC_PREREQ(2, 34) && !(preloaded && strstr(preloaded, "vgpreload"));
}

/* The two C libraries start with one array of variables. setenv copies it to add a variable, but
 * would write to it to replace a value. It fails if there is no room for a second heap. */
bool shared_library_open_apart(const char *file, const char *variable, const char *value,
                               const char *names, void *pointers)
{
    void *handle = may_load_libc_again() ? dlmopen(LM_ID_NEWLM, file, RTLD_NOW) : NULL;
    __typeof__(setenv) *its_setenv;
    if (handle && (*(void **)&its_setenv = dlsym(handle, "setenv")) &&
        its_setenv(variable, value, 0) == 0)
        return find_functions(handle, names, pointers);
    return shared_library_open(file, names, pointers);
}
