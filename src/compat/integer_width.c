/* Finds which integers a caller's BLAS and LAPACK take under the plain names. */
#include "compat/real_library.h"

#include <dlfcn.h>
#include <string.h>

#include "base/process.h"
#include "kernels_cpu/lapack_library.h"

/* The program's, if it was linked with a BLAS. */
extern idamax_function idamax_ __attribute__((weak, visibility("default")));

_Atomic(const void *) fitting_callers[KNOWN_CALLERS];

struct scan {
    uintptr_t caller;
    const char *callers_file;
    bool may_be_wide;
};

static int scan_object(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct scan *scan = argument;
    const char *name = basename(object->dlpi_name);
    scan->may_be_wide |= strstr(name, "64") && strncmp(name, "lib", 3) == 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            scan->caller - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            scan->callers_file = object->dlpi_name;
    }
    return 0;
}

enum width { UNKNOWN, NARROW, WIDE };

static enum width width_of(idamax_function *idamax)
{
    return !idamax ? UNKNOWN : takes_64_bit_integers(idamax) ? WIDE : NARROW;
}

static enum width width_in(void *scope)
{
    idamax_function *idamax;
    *(void **)&idamax = dlsym(scope, "lbt_forward") ? NULL : dlsym(scope, "idamax_");
    return width_of(idamax);
}

/* A module, as under Python, may bring a BLAS that only it sees. dlopen waits for any library's
 * constructor, which may be waiting for this thread. So it is called only when some library has 64
 * in its name, as libopenblas64 and libmkl_intel_ilp64 have. */
static enum width modules_width(const void *caller)
{
    struct scan scan = {.caller = (uintptr_t)caller};
    ashlar_private_scan_objects(scan_object, &scan);
    if (!scan.may_be_wide)
        return UNKNOWN;
    enum width width = width_in(RTLD_DEFAULT);
    void *scope;
    if (!width && scan.callers_file &&
        (scope = dlopen(scan.callers_file, RTLD_LAZY | RTLD_NOLOAD))) {
        width = width_in(scope);
        dlclose(scope);
    }
    return width;
}

bool is_misfit(const void *caller, bool is_wide)
{
    if (ashlar_private_inside())
        return is_wide;
    if (is_known_to_fit(caller))
        return false;
    enum width width = idamax_ && !lbt_forward ? width_of(idamax_) : modules_width(caller);
    if (width == (is_wide ? NARROW : WIDE))
        return true;
    fitting_callers[(uintptr_t)caller % KNOWN_CALLERS] = caller;
    return false;
}
