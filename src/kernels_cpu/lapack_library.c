#include "kernels_cpu/lapack_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static struct lapack_library library;

/* OpenBLAS has one thread count for the process, and MKL one for each thread. The program may hold
 * an MKL besides the library loaded here, and then LAPACK's inner calls can land in it. */
static int (*openblas_get_threads)(void);
static void (*openblas_set_threads)(int);
static int (*mkl_set_local_threads)(int);

static pthread_mutex_t users_lock = PTHREAD_MUTEX_INITIALIZER;
static int users, saved_openblas_threads;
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

/* The count below is 2 as a 32-bit integer and negative as a 64-bit one, for which idamax is 0. */
static bool takes_64_bit_integers(void *handle)
{
    int (*idamax)(const void *n, const double *x, const void *step);
    const int32_t count[2] = {2, -1};
    const int64_t step = 1;
    const double x[2] = {1, 2};
    return resolve(handle, "idamax_", &idamax) && idamax(count, x, &step) == 0;
}

static bool load(void)
{
    library.handle = dlopen(ASHLAR_LAPACK_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!library.handle)
        return refuse(dlerror());
    for (int p = 0; p < PRECISIONS; p++) {
        struct lapack_routines *r = &library.routines[p];
        if (!resolve_routine(p, "gemm", &r->gemm) || !resolve_routine(p, "trsm", &r->trsm) ||
            !resolve_routine(p, is_complex(p) ? "herk" : "syrk", &r->herk) ||
            !resolve_routine(p, "potrf", &r->potrf) || !resolve_routine(p, "geqr2", &r->geqr2))
            return false;
    }
    if (takes_64_bit_integers(library.handle) || takes_64_bit_integers(RTLD_DEFAULT))
        return refuse("one in this process takes 64-bit integers (ILP64); Ashlar needs LP64");

    int (*openblas_parallel)(void);
    if (resolve(library.handle, "openblas_get_parallel", &openblas_parallel) &&
        openblas_parallel() == 0)
        return refuse(ASHLAR_LAPACK_LIBRARY
                      " is OpenBLAS's serial build, which has no locks; use its pthread build");

    resolve(library.handle, "openblas_get_num_threads", &openblas_get_threads);
    resolve(library.handle, "openblas_set_num_threads", &openblas_set_threads);
    if (!resolve(RTLD_DEFAULT, "MKL_Set_Num_Threads_Local", &mkl_set_local_threads))
        resolve(library.handle, "MKL_Set_Num_Threads_Local", &mkl_set_local_threads);

    const char *(*configuration)(void);
    snprintf(library.description, sizeof library.description, "%s",
             resolve(library.handle, "openblas_get_config", &configuration)
                 ? configuration()
                 : ASHLAR_LAPACK_LIBRARY);
    return true;
}

static void lock_users(void)
{
    pthread_mutex_lock(&users_lock);
}

static void unlock_users(void)
{
    pthread_mutex_unlock(&users_lock);
}

static void load_once(void)
{
    library.usable = load();
    pthread_atfork(lock_users, unlock_users, unlock_users);
}

const struct lapack_library *ashlar_private_lapack(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    return &library;
}

void ashlar_private_lapack_enter(void)
{
    if (depth++ > 0)
        return;
    ashlar_private_lapack();
    if (mkl_set_local_threads)
        saved_mkl_threads = mkl_set_local_threads(1);
    if (!openblas_set_threads)
        return;
    lock_users();
    if (users++ == 0)
        saved_openblas_threads = openblas_get_threads();
    openblas_set_threads(1); /* in every thread, since the OpenMP build keeps a count for each */
    unlock_users();
}

void ashlar_private_lapack_leave(void)
{
    if (--depth > 0)
        return;
    if (mkl_set_local_threads)
        mkl_set_local_threads(saved_mkl_threads);
    if (!openblas_set_threads)
        return;
    lock_users();
    if (--users == 0)
        openblas_set_threads(saved_openblas_threads);
    unlock_users();
}

bool ashlar_private_inside(void)
{
    return depth > 0;
}
