/* Finds the callers whose BLAS and LAPACK take 64-bit integers. */
#include "compat/real_library.h"

#include <dlfcn.h>
#include <string.h>

#include "base/process.h"
#include "kernels_cpu/lapack_library.h"

/* The program's, if it was linked with a BLAS. */
extern idamax_function idamax_ __attribute__((weak, visibility("default")));

_Atomic(const void *) narrow_callers[KNOWN_CALLERS];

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

/* A module, as under Python, may bring a BLAS that only it sees. dlopen waits for any library's
 * constructor, which may be waiting for this thread. So it is called only when some library has 64
 * in its name, as libopenblas64 and libmkl_intel_ilp64 have. */
static bool module_has_wide_integers(const void *caller, void **scope)
{
    struct scan scan = {.caller = (uintptr_t)caller};
    ashlar_private_scan_objects(scan_object, &scan);
    if (!scan.may_be_wide)
        return false;
    idamax_function *idamax;
    *scope = RTLD_DEFAULT;
    if ((*(void **)&idamax = dlsym(*scope, "idamax_")))
        return takes_64_bit_integers(idamax);
    if (!scan.callers_file || !(*scope = dlopen(scan.callers_file, RTLD_LAZY | RTLD_NOLOAD)))
        return false;
    *(void **)&idamax = dlsym(*scope, "idamax_");
    dlclose(*scope); /* the caller's own is still open */
    return takes_64_bit_integers(idamax);
}

bool has_wide_integers(const void *caller, void **scope)
{
    if (is_known_narrow(caller) || ashlar_private_inside())
        return false;
    *scope = RTLD_DEFAULT;
    if (idamax_ ? takes_64_bit_integers(idamax_) : module_has_wide_integers(caller, scope))
        return true;
    narrow_callers[(uintptr_t)caller % KNOWN_CALLERS] = caller;
    return false;
}
