#include "kernels_cpu/lapack_library.h"

#include <dlfcn.h>
#include <stdio.h>

#include "base/process.h"
#include "kernels_cpu/lapack_gate.h"
#include "kernels_cpu/openblas.h"

static struct lapack_library library;

/* MKL has a thread count for each thread. The program may hold an MKL besides the library loaded
 * here, and then LAPACK's inner calls can land in it. */
static int (*mkl_set_local_threads)(int);

static _Thread_local int depth, saved_mkl_threads;

static bool refuse(const char *cause)
{
    snprintf(library.description, sizeof library.description, "cannot use the BLAS: %s", cause);
    return false;
}

/* POSIX's way to store an object pointer in a function pointer. */
static bool resolve(void *handle, const char *name, void *function)
{
    return (*(void **)function = dlsym(handle, name)) != NULL;
}

static bool resolve_routine(enum precision precision, const char *stem, void *function)
{
    char name[16];
    snprintf(name, sizeof name, "%c%s_", "sdcz"[precision], stem);
    return resolve(library.handle, name, function) || refuse(dlerror());
}

static bool is_ilp64(void *handle)
{
    idamax_function *idamax;
    return resolve(handle, "idamax_", &idamax) && takes_64_bit_integers(idamax);
}

static bool load(void)
{
    library.handle = openblas_open(ASHLAR_LAPACK_LIBRARY);
    if (!library.handle)
        return refuse(dlerror());
    for (int p = 0; p < PRECISIONS; p++) {
        struct lapack_routines *r = &library.routines[p];
        if (!resolve_routine(p, "gemm", &r->gemm) || !resolve_routine(p, "trsm", &r->trsm) ||
            !resolve_routine(p, is_complex(p) ? "herk" : "syrk", &r->herk) ||
            !resolve_routine(p, "potrf", &r->potrf) || !resolve_routine(p, "getf2", &r->getf2) ||
            !resolve_routine(p, "geqr2", &r->geqr2))
            return false;
    }
    if (is_ilp64(library.handle) || is_ilp64(RTLD_DEFAULT))
        return refuse("one in this process takes 64-bit integers (ILP64); Ashlar needs LP64");

    int (*openblas_parallel)(void);
    if (resolve(library.handle, "openblas_get_parallel", &openblas_parallel) &&
        openblas_parallel() == 0)
        return refuse(ASHLAR_LAPACK_LIBRARY
                      " is OpenBLAS's serial build, which has no locks; use its pthread build");

    if (!resolve(RTLD_DEFAULT, "MKL_Set_Num_Threads_Local", &mkl_set_local_threads))
        resolve(library.handle, "MKL_Set_Num_Threads_Local", &mkl_set_local_threads);

    const char *(*configuration)(void);
    snprintf(library.description, sizeof library.description, "%s",
             resolve(library.handle, "openblas_get_config", &configuration)
                 ? configuration()
                 : ASHLAR_LAPACK_LIBRARY);
    return true;
}

static void load_once(void)
{
    library.usable = load();
}

static struct once loading = {.function = load_once};

const struct lapack_library *ashlar_private_lapack(void)
{
    if (!loading.done)
        lapack_gate_load(&loading);
    return &library;
}

const char *lapack_prepare(void)
{
    static const char no_room[] =
        "cannot use the BLAS: there is no room for OpenBLAS's buffers of 128 MiB";
    if (!loading.done && !openblas_has_room_to_load(ASHLAR_LAPACK_LIBRARY))
        return no_room;
    if (!ashlar_private_lapack()->usable)
        return library.description;
    return lapack_gate_prepare() ? NULL : no_room;
}

void ashlar_private_lapack_enter(void)
{
    if (depth++ > 0)
        return;
    ashlar_private_lapack();
    lapack_gate_enter();
    if (mkl_set_local_threads)
        saved_mkl_threads = mkl_set_local_threads(1);
}

void ashlar_private_lapack_leave(void)
{
    if (--depth > 0)
        return;
    if (mkl_set_local_threads)
        mkl_set_local_threads(saved_mkl_threads);
    lapack_gate_leave();
}

bool ashlar_private_inside(void)
{
    return loading.done && depth > 0; /* the first is cheaper to read */
}
