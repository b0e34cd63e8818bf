/* LAPACK's Fortran symbols, with the argument checks of LAPACK 3.11. This file is compiled once for
 * each precision. The letters' hidden lengths are not declared, since C callers may omit them. */
#include "compat/fortran.h"

#if IS_COMPLEX
#define ormqr unmqr
#define orgqr ungqr
#define TRANS_LETTERS "NC"
#else
#define TRANS_LETTERS "NT"
#endif

/* Ashlar needs no workspace. A query asks for LAPACK's own blocks, in case the call goes there. */
enum { QUERY = -1, BLOCK = 32, T_FACTOR = 65 * 64, MOST_WORK = 1 << 30 };

static bool too_little_work(int lwork, int64_t least)
{
    return lwork != QUERY && too_small(lwork, least);
}

/* For work(1): it fits an int, and is not below `least` after rounding to this precision. */
static scalar work_size(int64_t least, int64_t best)
{
    int64_t size = max64(max64(least, 1), min64(best, MOST_WORK));
    real rounded = (real)size;
    return (int64_t)rounded < size ? REAL_MATH(nextafter)(rounded, INFINITY) : rounded;
}

static PART_OF_ITS_CALLER void on_triangle(const char *symbol, __typeof__(ASHLAR(potrf)) *routine,
                                           const char *uplo, const int *n, scalar *a,
                                           const int *lda, int *info)
{
    struct fortran_call call = {
        symbol,
        info,
        .arguments = {uplo, n, a, lda, info},
        .illegal = {[1] = !is_among(*uplo, "UL"), [2] = (*n < 0), [4] = too_small(*lda, *n)},
        .outputs = {triangle(uplo, a, *n, *lda)},
    };
    while (is_for_ashlar(&call))
        call.status = routine(call.context, ASHLAR_COL_MAJOR, *uplo, *n, a, *lda, &call.pivot);
}

void FORTRAN(potrf)(const char *uplo, const int *n, scalar *a, const int *lda, int *info)
{
    on_triangle(__func__, ASHLAR(potrf), uplo, n, a, lda, info);
}

void FORTRAN(potri)(const char *uplo, const int *n, scalar *a, const int *lda, int *info)
{
    on_triangle(__func__, ASHLAR(potri), uplo, n, a, lda, info);
}

/* The first seven arguments of potrs, posv and the mixed-precision posv. */
static void check_system(struct fortran_call *call, const char *uplo, int n, int nrhs, int lda,
                         int ldb)
{
    call->illegal[1] = !is_among(*uplo, "UL");
    call->illegal[2] = n < 0;
    call->illegal[3] = nrhs < 0;
    call->illegal[5] = too_small(lda, n);
    call->illegal[7] = too_small(ldb, n);
}

void FORTRAN(potrs)(const char *uplo, const int *n, const int *nrhs, const scalar *a,
                    const int *lda, scalar *b, const int *ldb, int *info)
{
    struct fortran_call call = {
        __func__,
        info,
        .arguments = {uplo, n, nrhs, a, lda, b, ldb, info},
        .outputs = {whole(b, *n, *nrhs, *ldb)},
    };
    check_system(&call, uplo, *n, *nrhs, *lda, *ldb);
    while (is_for_ashlar(&call))
        call.status =
            ASHLAR(potrs)(call.context, ASHLAR_COL_MAJOR, *uplo, *n, *nrhs, a, *lda, b, *ldb);
}

void FORTRAN(posv)(const char *uplo, const int *n, const int *nrhs, scalar *a, const int *lda,
                   scalar *b, const int *ldb, int *info)
{
    struct fortran_call call = {
        __func__,
        info,
        .arguments = {uplo, n, nrhs, a, lda, b, ldb, info},
        .outputs = {triangle(uplo, a, *n, *lda), whole(b, *n, *nrhs, *ldb)},
    };
    check_system(&call, uplo, *n, *nrhs, *lda, *ldb);
    while (is_for_ashlar(&call))
        call.status = ASHLAR(posv)(call.context, ASHLAR_COL_MAJOR, *uplo, *n, *nrhs, a, *lda, b,
                                   *ldb, &call.pivot);
}

#if !IS_SINGLE
#if IS_COMPLEX
#define MIXED_POSV cposv
#define MIXED_WORK_PARAMETERS void *work, void *swork, void *rwork
#define MIXED_WORK work, swork, rwork
#else
#define MIXED_POSV sposv
#define MIXED_WORK_PARAMETERS void *work, void *swork
#define MIXED_WORK work, swork
#endif

/* LAPACK promises a residual under sqrt(n) eps as its own BLAS rounds it. For a smaller n that is
 * the size of the rounding itself, so only the real library can keep the promise. */
enum { SMALLEST_REFINED = 8 };

void FORTRAN(MIXED_POSV)(const char *uplo, const int *n, const int *nrhs, scalar *a, const int *lda,
                         const scalar *b, const int *ldb, scalar *x, const int *ldx,
                         MIXED_WORK_PARAMETERS, int *iter, int *info)
{
    struct fortran_call call = {
        __func__,
        info,
        .arguments = {uplo, n, nrhs, a, lda, b, ldb, x, ldx, MIXED_WORK, iter, info},
        .illegal = {[9] = too_small(*ldx, *n)},
        .outputs = {whole(x, *n, *nrhs, *ldx)},
        .pass_on = (*n < SMALLEST_REFINED),
    };
    *iter = 0;
    check_system(&call, uplo, *n, *nrhs, *lda, *ldb);
    while (is_for_ashlar(&call)) {
        int64_t steps;
        call.status = ASHLAR(MIXED_POSV)(call.context, ASHLAR_COL_MAJOR, *uplo, *n, *nrhs, a, *lda,
                                         b, *ldb, x, *ldx, &steps, &call.pivot);
        *iter = (int)steps;
        if (steps < 0)
            call.outputs[1] = triangle(uplo, a, *n, *lda);
    }
}
#endif

void FORTRAN(trtrs)(const char *uplo, const char *trans, const char *diag, const int *n,
                    const int *nrhs, const scalar *a, const int *lda, scalar *b, const int *ldb,
                    int *info)
{
    struct fortran_call call = {
        __func__,
        info,
        .arguments = {uplo, trans, diag, n, nrhs, a, lda, b, ldb, info},
        .illegal = {[1] = !is_among(*uplo, "UL"),
                    [2] = !is_among(*trans, "NTC"),
                    [3] = !is_among(*diag, "NU"),
                    [4] = (*n < 0),
                    [5] = (*nrhs < 0),
                    [7] = too_small(*lda, *n),
                    [9] = too_small(*ldb, *n)},
        .outputs = {whole(b, *n, *nrhs, *ldb)},
    };
    while (is_for_ashlar(&call))
        call.status = ASHLAR(trtrs)(call.context, ASHLAR_COL_MAJOR, *uplo, *trans, *diag, *n, *nrhs,
                                    a, *lda, b, *ldb, &call.pivot);
}

void FORTRAN(geqrf)(const int *m, const int *n, scalar *a, const int *lda, scalar *tau,
                    scalar *work, const int *lwork, int *info)
{
    int64_t least = *m > 0 ? *n : 0;
    int k = (int)min64(*m, *n);
    struct fortran_call call = {
        __func__,
        info,
        .arguments = {m, n, a, lda, tau, work, lwork, info},
        .illegal = {[1] = (*m < 0),
                    [2] = (*n < 0),
                    [4] = too_small(*lda, *m),
                    [7] = too_little_work(*lwork, least)},
        .outputs = {whole(a, *m, *n, *lda), whole(tau, k, 1, k)},
    };
    if (!accept_call(&call))
        return;
    while (*lwork != QUERY && dispatch(&call))
        call.status = ASHLAR(geqrf)(call.context, ASHLAR_COL_MAJOR, *m, *n, a, *lda, tau);
    *work = work_size(least, least * BLOCK);
}

void FORTRAN(ormqr)(const char *side, const char *trans, const int *m, const int *n, const int *k,
                    const scalar *a, const int *lda, const scalar *tau, scalar *c, const int *ldc,
                    scalar *work, const int *lwork, int *info)
{
    bool from_left = capital(*side) == 'L';
    int64_t order = from_left ? *m : *n, least = max64(from_left ? *n : *m, 1);
    struct fortran_call call = {
        __func__,
        info,
        .arguments = {side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork, info},
        .illegal = {[1] = !is_among(*side, "LR"),
                    [2] = !is_among(*trans, TRANS_LETTERS),
                    [3] = (*m < 0),
                    [4] = (*n < 0),
                    [5] = (*k < 0) || *k > order,
                    [7] = too_small(*lda, order),
                    [10] = too_small(*ldc, *m),
                    [12] = too_little_work(*lwork, least)},
        .outputs = {whole(c, *m, *n, *ldc)},
    };
    if (!accept_call(&call))
        return;
    while (*lwork != QUERY && dispatch(&call))
        call.status = ASHLAR(ormqr)(call.context, ASHLAR_COL_MAJOR, *side, *trans, *m, *n, *k, a,
                                    *lda, tau, c, *ldc);
    bool did_nothing = *lwork != QUERY && (*m == 0 || *n == 0 || *k == 0);
    *work = did_nothing ? 1 : work_size(least, least * BLOCK + T_FACTOR);
}

void FORTRAN(orgqr)(const int *m, const int *n, const int *k, scalar *a, const int *lda,
                    const scalar *tau, scalar *work, const int *lwork, int *info)
{
    struct fortran_call call = {
        __func__,
        info,
        .arguments = {m, n, k, a, lda, tau, work, lwork, info},
        .illegal = {[1] = (*m < 0),
                    [2] = (*n < 0) || *n > *m,
                    [3] = (*k < 0) || *k > *n,
                    [5] = too_small(*lda, *m),
                    [8] = too_little_work(*lwork, *n)},
        .outputs = {whole(a, *m, *n, *lda)},
    };
    if (!accept_call(&call))
        return;
    while (*lwork != QUERY && dispatch(&call))
        call.status = ASHLAR(orgqr)(call.context, ASHLAR_COL_MAJOR, *m, *n, *k, a, *lda, tau);
    *work = work_size(*n, (int64_t)*n * BLOCK);
}

void FORTRAN(gels)(const char *trans, const int *m, const int *n, const int *nrhs, scalar *a,
                   const int *lda, scalar *b, const int *ldb, scalar *work, const int *lwork,
                   int *info)
{
    int64_t k = min64(*m, *n), widest = max64(k, *nrhs);
    int rows = (int)max64(*m, *n);
    struct fortran_call call = {
        __func__,
        info,
        .arguments = {trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info},
        .illegal = {[1] = !is_among(*trans, TRANS_LETTERS),
                    [2] = (*m < 0),
                    [3] = (*n < 0),
                    [4] = (*nrhs < 0),
                    [6] = too_small(*lda, *m),
                    [8] = too_small(*ldb, rows),
                    [10] = too_little_work(*lwork, k + widest)},
        .outputs = {whole(a, *m, *n, *lda), whole(b, rows, *nrhs, *ldb)},
    };
    /* Too little workspace is told how much to bring. */
    if (!accept_call(&call) && (call.wide || *info != -10))
        return;
    while (*info == 0 && *lwork != QUERY && dispatch(&call))
        call.status = ASHLAR(gels)(call.context, ASHLAR_COL_MAJOR, *trans, *m, *n, *nrhs, a, *lda,
                                   b, *ldb, &call.pivot);
    *work = work_size(k + widest, k + widest * BLOCK);
}
