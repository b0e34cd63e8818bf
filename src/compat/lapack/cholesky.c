/* Cholesky, and triangular solves. */
#include "compat/lapack/routines.h"

static PART_OF_ITS_CALLER void on_triangle(const char *symbol, __typeof__(ASHLAR(potrf)) *routine,
                                           const char *uplo, const integer *n, scalar *a,
                                           const integer *lda, integer *info)
{
    struct fortran_call call = {
        symbol,
        info,
        ARGUMENTS(uplo, n, a, lda, info),
        .illegal = {[1] = !is_among(*uplo, "UL"), [2] = (*n < 0), [4] = too_small(*lda, *n)},
        OUTPUTS(triangle(uplo, a, *n, *lda)),
    };
    while (is_for_ashlar(&call))
        call.status = routine(call.context, ASHLAR_COL_MAJOR, *uplo, *n, a, *lda, &call.pivot);
}

void FORTRAN(potrf)(const char *uplo, const integer *n, scalar *a, const integer *lda,
                    integer *info)
{
    on_triangle(__func__, ASHLAR(potrf), uplo, n, a, lda, info);
}

void FORTRAN(potri)(const char *uplo, const integer *n, scalar *a, const integer *lda,
                    integer *info)
{
    on_triangle(__func__, ASHLAR(potri), uplo, n, a, lda, info);
}

/* The first seven arguments of potrs, posv and the mixed-precision posv. */
INLINE void check_system(struct fortran_call *call, const char *uplo, integer n, integer nrhs,
                         integer lda, integer ldb)
{
    call->illegal[1] = !is_among(*uplo, "UL");
    call->illegal[2] = n < 0;
    call->illegal[3] = nrhs < 0;
    call->illegal[5] = too_small(lda, n);
    call->illegal[7] = too_small(ldb, n);
}

void FORTRAN(potrs)(const char *uplo, const integer *n, const integer *nrhs, const scalar *a,
                    const integer *lda, scalar *b, const integer *ldb, integer *info)
{
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(uplo, n, nrhs, a, lda, b, ldb, info),
        OUTPUTS(whole(b, *n, *nrhs, *ldb)),
    };
    check_system(&call, uplo, *n, *nrhs, *lda, *ldb);
    while (is_for_ashlar(&call))
        call.status =
            ASHLAR(potrs)(call.context, ASHLAR_COL_MAJOR, *uplo, *n, *nrhs, a, *lda, b, *ldb);
}

void FORTRAN(posv)(const char *uplo, const integer *n, const integer *nrhs, scalar *a,
                   const integer *lda, scalar *b, const integer *ldb, integer *info)
{
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(uplo, n, nrhs, a, lda, b, ldb, info),
        OUTPUTS(triangle(uplo, a, *n, *lda), whole(b, *n, *nrhs, *ldb)),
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

void FORTRAN(MIXED_POSV)(const char *uplo, const integer *n, const integer *nrhs, scalar *a,
                         const integer *lda, const scalar *b, const integer *ldb, scalar *x,
                         const integer *ldx, MIXED_WORK_PARAMETERS, integer *iter, integer *info)
{
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(uplo, n, nrhs, a, lda, b, ldb, x, ldx, MIXED_WORK, iter, info),
        .illegal = {[9] = too_small(*ldx, *n)},
        OUTPUTS(whole(x, *n, *nrhs, *ldx)),
        .pass_on = (*n < SMALLEST_REFINED),
    };
    check_system(&call, uplo, *n, *nrhs, *lda, *ldb);
    bool is_accepted = accept_call(&call);
    if (!call.naming.is_misfit)
        *iter = 0;
    while (is_accepted && dispatch(&call)) {
        int64_t steps;
        call.status = ASHLAR(MIXED_POSV)(call.context, ASHLAR_COL_MAJOR, *uplo, *n, *nrhs, a, *lda,
                                         b, *ldb, x, *ldx, &steps, &call.pivot);
        *iter = (integer)steps;
        if (steps < 0)
            call.outputs[1] = triangle(uplo, a, *n, *lda);
    }
}
#endif

void FORTRAN(trtrs)(const char *uplo, const char *trans, const char *diag, const integer *n,
                    const integer *nrhs, const scalar *a, const integer *lda, scalar *b,
                    const integer *ldb, integer *info)
{
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(uplo, trans, diag, n, nrhs, a, lda, b, ldb, info),
        .illegal = {[1] = !is_among(*uplo, "UL"),
                    [2] = !is_among(*trans, "NTC"),
                    [3] = !is_among(*diag, "NU"),
                    [4] = (*n < 0),
                    [5] = (*nrhs < 0),
                    [7] = too_small(*lda, *n),
                    [9] = too_small(*ldb, *n)},
        OUTPUTS(whole(b, *n, *nrhs, *ldb)),
    };
    while (is_for_ashlar(&call))
        call.status = ASHLAR(trtrs)(call.context, ASHLAR_COL_MAJOR, *uplo, *trans, *diag, *n, *nrhs,
                                    a, *lda, b, *ldb, &call.pivot);
}

static bool diagonal_exceeds(const scalar *a, integer n, integer lda, real tol)
{
    for (int64_t i = 0; i < n; i++)
        if (isgreater(creal(a[i + i * lda]), tol))
            return true;
    return false;
}

void FORTRAN(pstrf)(const char *uplo, const integer *n, scalar *a, const integer *lda, integer *piv,
                    integer *rank, const real *tol, real *work, integer *info)
{
    struct indices indices;
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(uplo, n, a, lda, piv, rank, tol, work, info),
        .illegal = {[1] = !is_among(*uplo, "UL"), [2] = (*n < 0), [4] = too_small(*lda, *n)},
        OUTPUTS(triangle(uplo, a, *n, *lda)),
        .indices = indices_of(&indices, NULL, piv, *n),
    };
    if (!accept_call(&call) || *n == 0)
        return;
    /* LAPACK takes its first step whatever the tolerance is. */
    call.pass_on = !diagonal_exceeds(a, *n, *lda, *tol);
    while (dispatch(&call)) {
        int64_t steps = *n; /* so that a NaN factor is all read */
        call.status = ASHLAR(pstrf)(call.context, ASHLAR_COL_MAJOR, *uplo, *n, a, *lda,
                                    indices.copy, &steps, *tol);
        *rank = (integer)steps;
        call.pivot = steps < *n;
    }
}
