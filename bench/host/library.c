/* Calls a routine of Ashlar, or of a peer through its Fortran symbols. */
#include <dlfcn.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/element.h"
#include "host/case.h"
#include <ashlar/ashlar.h>

const char *const routine_names[ROUTINES] = {"potrf",    "posv",     "potri", "sposv", "pstrf",
                                             "poupdate", "triangle", "getrf", "geqrf", "tileqr",
                                             "geqp3",    "gels",     "gelsy"};

static void *peer;
static char description[300];

static fortran_routine *routines[PRECISIONS][ROUTINES];

bool library_open(const char *path)
{
    if (!path) {
        int64_t kernels;
        if (ashlar_set_option(NULL, ASHLAR_OPTION_GPUS, 0) ||
            ashlar_get_option(NULL, ASHLAR_OPTION_KERNELS, &kernels))
            return fprintf(stderr, "%s\n", ashlar_last_error()) < 0;
        snprintf(description, sizeof description, "Ashlar %s, %s", ashlar_version(),
                 ashlar_kernels_name(kernels));
        return true;
    }
    peer = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (!peer)
        return fprintf(stderr, "%s\n", dlerror()) < 0;
    for (int p = 0; p < PRECISIONS; p++) {
        for (int r = 0; r < ROUTINES; r++) {
            char name[16];
            snprintf(name, sizeof name, "%c%s_", "sdcz"[p], routine_names[r]);
            *(void **)&routines[p][r] = dlsym(peer, name);
        }
    }
    const char *(*openblas_config)(void);
    void (*mkl_version)(char *, int);
    if ((*(void **)&openblas_config = dlsym(peer, "openblas_get_config")))
        snprintf(description, sizeof description, "%s", openblas_config());
    else if ((*(void **)&mkl_version = dlsym(peer, "MKL_Get_Version_String")))
        mkl_version(description, sizeof description - 1);
    return true;
}

const char *library_description(void)
{
    return description;
}

void library_go_serial(bool serial)
{
    int64_t threads = 1;
    if (!serial)
        ashlar_get_option(NULL, ASHLAR_OPTION_NUM_THREADS, &threads);
    void (*set_threads)(int);
    if (peer && ((*(void **)&set_threads = dlsym(peer, "openblas_set_num_threads")) ||
                 (*(void **)&set_threads = dlsym(peer, "MKL_Set_Num_Threads"))))
        set_threads((int)threads);
}

bool library_is_peer(void)
{
    return peer != NULL;
}

fortran_routine *library_peer_routine(const char *name)
{
    fortran_routine *routine;
    *(void **)&routine = dlsym(peer, name);
    return routine;
}

bool library_call_peer(const char *name, const void *const arguments[FORTRAN_ARGUMENTS])
{
    fortran_routine *routine = library_peer_routine(name);
    if (routine)
        call_fortran(routine, arguments);
    return routine != NULL;
}

int64_t library_pivot(const struct operands *o, int64_t k)
{
    return (peer ? ((const int *)o->pivots)[k] : ((const int64_t *)o->pivots)[k]) - 1;
}

/* pstrf's default, or the rcond that SciPy gives gelsy. */
static double tolerance(const struct bench_case *c)
{
    return c->routine == PSTRF ? -1 : is_single(c->precision) ? FLT_EPSILON : DBL_EPSILON;
}

static bool run_peer(const struct bench_case *c, struct operands *o)
{
    int m = (int)c->m, n = (int)c->n, nrhs = (int)c->nrhs, lda = (int)o->a.ld, ldb = (int)o->b.ld;
    int info = -1, steps, rank = n;
    double limit = tolerance(c);
    const void *tol = is_single(c->precision) ? (void *)&(float){(float)limit} : &limit;
    const char *uplo = c->upper ? "U" : "L";
    const void *one = (const void *)1;
    void *a = o->a.data, *b = o->b.data;
    char *work = o->work, *single_work = work + c->n * c->nrhs * element_bytes(c->precision);
    void *rwork_or_info = is_complex(c->precision) ? o->x.data : (void *)&info;
    const void *arguments[ROUTINES][FORTRAN_ARGUMENTS] = {
        [POTRF] = {uplo, &n, a, &lda, &info, one},
        [POTRI] = {uplo, &n, a, &lda, &info, one},
        [POSV] = {uplo, &n, &nrhs, a, &lda, b, &ldb, &info, one},
        [MIXED_POSV] = {uplo, &n, &nrhs, a, &lda, b, &ldb, o->x.data, &ldb, work, single_work,
                        &steps, &info, one},
        [PSTRF] = {uplo, &n, a, &lda, o->pivots, &rank, tol, work, &info, one},
        [GETRF] = {&m, &n, a, &lda, o->pivots, &info},
        [GEQRF] = {&m, &n, a, &lda, o->tau.data, work, &o->work_size, &info},
        [GEQP3] = {&m, &n, a, &lda, o->pivots, o->tau.data, work, &o->work_size, rwork_or_info,
                   &info},
        [GELSY] = {&m, &n, &nrhs, a, &lda, b, &ldb, o->pivots, tol, &rank, work, &o->work_size,
                   rwork_or_info, &info},
        [GELS] = {"N", &m, &n, &nrhs, a, &lda, b, &ldb, work, &o->work_size, &info, one},
    };
    enum routine which = c->routine == TILE_QR ? GEQRF : c->routine;
    fortran_routine *routine = routines[c->precision][which];
    if (routine && !c->by_rows)
        call_fortran(routine, arguments[which]);
    o->rank = rank;
    return info == (c->routine == PSTRF && rank < n);
}

void library_prepare(const struct bench_case *c, struct operands *o)
{
    int64_t elements = peer && c->routine == MIXED_POSV ? c->n * (c->n + 2 * c->nrhs) : 2 * c->n;
    if (peer && c->routine >= GEQRF) {
        double answer[2] = {0};
        o->work = answer;
        o->work_size = -1;
        run_peer(c, o);
        struct view size = view_of(c->precision, answer, 1, 1, 1);
        elements = (int64_t)(1.01 * creal(element_get(size, 0, 0))) + 1;
    }
    o->work_size = (int)elements;
    o->work = malloc(elements * element_bytes(c->precision));
}

#define CALL(name, ...)                                                        \
    (c->precision == PRECISION_S   ? ashlar_s##name(NULL, layout, __VA_ARGS__) \
     : c->precision == PRECISION_D ? ashlar_d##name(NULL, layout, __VA_ARGS__) \
     : c->precision == PRECISION_C ? ashlar_c##name(NULL, layout, __VA_ARGS__) \
                                   : ashlar_z##name(NULL, layout, __VA_ARGS__))
#define ARRAY(view) (void *)o->view.data, o->view.ld

bool library_run(const struct bench_case *c, struct operands *o)
{
    if (peer)
        return run_peer(c, o);
    int layout = c->by_rows ? ASHLAR_ROW_MAJOR : ASHLAR_COL_MAJOR;
    char uplo = c->upper ? 'U' : 'L';
    switch (c->routine) {
    case POTRF:
        return !CALL(potrf, uplo, c->n, ARRAY(a), NULL);
    case POSV:
        return !CALL(posv, uplo, c->n, c->nrhs, ARRAY(a), ARRAY(b), NULL);
    case POTRI:
        return !CALL(potri, uplo, c->n, ARRAY(a), NULL);
    case MIXED_POSV:
        return !(c->precision == PRECISION_D
                     ? ashlar_dsposv(NULL, layout, uplo, c->n, c->nrhs, ARRAY(a), ARRAY(b),
                                     ARRAY(x), NULL, NULL)
                     : ashlar_zcposv(NULL, layout, uplo, c->n, c->nrhs, ARRAY(a), ARRAY(b),
                                     ARRAY(x), NULL, NULL));
    case PSTRF:
        return !CALL(pstrf, uplo, c->n, ARRAY(a), o->pivots, &o->rank, tolerance(c));
    case POUPDATE:
        return !CALL(poupdate, uplo, c->n, c->nrhs, 1, ARRAY(b), ARRAY(a), NULL);
    case TRIANGLE:
        negate_triangle(view_shaped(o->a, c->upper ? SHAPE_UPPER : SHAPE_LOWER));
        return true;
    case GETRF:
        return !CALL(getrf, c->m, c->n, ARRAY(a), o->pivots, NULL);
    case GEQRF:
        return !CALL(geqrf, c->m, c->n, ARRAY(a), (void *)o->tau.data);
    case TILE_QR:
        return !CALL(qr_factor, ASHLAR_TREE_AUTO, c->m, c->n, ARRAY(a), (ashlar_qr **)&o->factors);
    case GEQP3:
        return !CALL(geqp3, c->m, c->n, ARRAY(a), o->pivots, (void *)o->tau.data);
    case GELSY:
        return !CALL(gelsy, c->m, c->n, c->nrhs, ARRAY(a), ARRAY(b), o->pivots, tolerance(c),
                     &o->rank);
    default:
        return !CALL(gels, 'N', c->m, c->n, c->nrhs, ARRAY(a), ARRAY(b), NULL);
    }
}
