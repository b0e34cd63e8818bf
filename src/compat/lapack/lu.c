/* LU, and what is done with its factors. */
#include "compat/lapack/routines.h"

/* LAPACK's latdf reads a vector that gecon leaves in its workspace. It asks with the norm 'I' and
 * an anorm of 1, at orders up to this. */
enum { LARGEST_FOR_LATDF = 8 };

void FORTRAN(getrf)(const integer *m, const integer *n, scalar *a, const integer *lda,
                    integer *ipiv, integer *info)
{
    struct indices indices;
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(m, n, a, lda, ipiv, info),
        .illegal = {[1] = (*m < 0), [2] = (*n < 0), [4] = too_small(*lda, *m)},
        OUTPUTS(whole(a, *m, *n, *lda)),
        .indices = indices_of(&indices, NULL, ipiv, min64(*m, *n)),
    };
    while (is_for_ashlar(&call))
        call.status = ASHLAR(getrf)(call.context, ASHLAR_COL_MAJOR, *m, *n, a, *lda, indices.copy,
                                    &call.pivot);
}

void FORTRAN(getrs)(const char *trans, const integer *n, const integer *nrhs, const scalar *a,
                    const integer *lda, const integer *ipiv, scalar *b, const integer *ldb,
                    integer *info)
{
    struct indices indices;
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(trans, n, nrhs, a, lda, ipiv, b, ldb, info),
        .illegal = {[1] = !is_among(*trans, "NTC"),
                    [2] = (*n < 0),
                    [3] = (*nrhs < 0),
                    [5] = too_small(*lda, *n),
                    [8] = too_small(*ldb, *n)},
        OUTPUTS(whole(b, *n, *nrhs, *ldb)),
        .indices = indices_of(&indices, ipiv, NULL, *nrhs ? *n : 0),
    };
    while (is_for_ashlar(&call))
        call.status = ASHLAR(getrs)(call.context, ASHLAR_COL_MAJOR, *trans, *n, *nrhs, a, *lda,
                                    indices.copy, b, *ldb);
}

void FORTRAN(gesv)(const integer *n, const integer *nrhs, scalar *a, const integer *lda,
                   integer *ipiv, scalar *b, const integer *ldb, integer *info)
{
    struct indices indices;
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(n, nrhs, a, lda, ipiv, b, ldb, info),
        .illegal = {[1] = (*n < 0),
                    [2] = (*nrhs < 0),
                    [4] = too_small(*lda, *n),
                    [7] = too_small(*ldb, *n)},
        OUTPUTS(whole(a, *n, *n, *lda), whole(b, *n, *nrhs, *ldb)),
        .indices = indices_of(&indices, NULL, ipiv, *n),
    };
    while (is_for_ashlar(&call))
        call.status = ASHLAR(gesv)(call.context, ASHLAR_COL_MAJOR, *n, *nrhs, a, *lda, indices.copy,
                                   b, *ldb, &call.pivot);
}

void FORTRAN(getri)(const integer *n, scalar *a, const integer *lda, const integer *ipiv,
                    scalar *work, const integer *lwork, integer *info)
{
    struct indices indices;
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(n, a, lda, ipiv, work, lwork, info),
        .illegal = {[1] = (*n < 0), [3] = too_small(*lda, *n), [6] = too_little_work(*lwork, *n)},
        OUTPUTS(whole(a, *n, *n, *lda)),
        .indices = indices_of(&indices, ipiv, NULL, *n),
    };
    if (!accept_with_work(&call, 6))
        return;
    while (*info == 0 && *lwork != QUERY && dispatch(&call))
        call.status =
            ASHLAR(getri)(call.context, ASHLAR_COL_MAJOR, *n, a, *lda, indices.copy, &call.pivot);
    *work = work_size(*n, (int64_t)*n * 2 * BLOCK);
}

/* `more_work` is iwork, or in a complex routine rwork. */
void FORTRAN(gecon)(const char *norm, const integer *n, const scalar *a, const integer *lda,
                    const real *anorm, real *rcond, scalar *work, void *more_work, integer *info)
{
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(norm, n, a, lda, anorm, rcond, work, more_work, info),
        .illegal = {[1] = !is_among(*norm, "1OI"),
                    [2] = (*n < 0),
                    [4] = too_small(*lda, *n),
                    [5] = isless(*anorm, 0)},
        OUTPUTS({rcond, 1, 1, 1, sizeof *rcond, 0}),
        .pass_on = *n <= LARGEST_FOR_LATDF && is_among(*norm, "I") && *anorm == 1,
    };
    while (is_for_ashlar(&call))
        call.status =
            ASHLAR(gecon)(call.context, ASHLAR_COL_MAJOR, *norm, *n, a, *lda, *anorm, rcond);
}
