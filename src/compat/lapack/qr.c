/* QR and least squares. */
#include "compat/lapack/routines.h"

#if IS_COMPLEX
#define ormqr unmqr
#define orgqr ungqr
#define TRANS_LETTERS "NC"
#else
#define TRANS_LETTERS "NT"
#endif

void FORTRAN(geqrf)(const integer *m, const integer *n, scalar *a, const integer *lda, scalar *tau,
                    scalar *work, const integer *lwork, integer *info)
{
    int64_t least = *m > 0 ? *n : 0;
    int64_t k = min64(*m, *n);
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(m, n, a, lda, tau, work, lwork, info),
        .illegal = {[1] = (*m < 0),
                    [2] = (*n < 0),
                    [4] = too_small(*lda, *m),
                    [7] = too_little_work(*lwork, least)},
        OUTPUTS(whole(a, *m, *n, *lda), whole(tau, k, 1, k)),
    };
    if (!accept_call(&call))
        return;
    while (*lwork != QUERY && dispatch(&call))
        call.status = ASHLAR(geqrf)(call.context, ASHLAR_COL_MAJOR, *m, *n, a, *lda, tau);
    *work = work_size(least, least * BLOCK);
}

void FORTRAN(ormqr)(const char *side, const char *trans, const integer *m, const integer *n,
                    const integer *k, const scalar *a, const integer *lda, const scalar *tau,
                    scalar *c, const integer *ldc, scalar *work, const integer *lwork,
                    integer *info)
{
    bool from_left = capital(*side) == 'L';
    int64_t order = from_left ? *m : *n, least = max64(from_left ? *n : *m, 1);
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork, info),
        .illegal = {[1] = !is_among(*side, "LR"),
                    [2] = !is_among(*trans, TRANS_LETTERS),
                    [3] = (*m < 0),
                    [4] = (*n < 0),
                    [5] = (*k < 0) || *k > order,
                    [7] = too_small(*lda, order),
                    [10] = too_small(*ldc, *m),
                    [12] = too_little_work(*lwork, least)},
        OUTPUTS(whole(c, *m, *n, *ldc)),
    };
    if (!accept_call(&call))
        return;
    while (*lwork != QUERY && dispatch(&call))
        call.status = ASHLAR(ormqr)(call.context, ASHLAR_COL_MAJOR, *side, *trans, *m, *n, *k, a,
                                    *lda, tau, c, *ldc);
    bool did_nothing = *lwork != QUERY && (*m == 0 || *n == 0 || *k == 0);
    *work = did_nothing ? 1 : work_size(least, least * BLOCK + T_FACTOR);
}

void FORTRAN(orgqr)(const integer *m, const integer *n, const integer *k, scalar *a,
                    const integer *lda, const scalar *tau, scalar *work, const integer *lwork,
                    integer *info)
{
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(m, n, k, a, lda, tau, work, lwork, info),
        .illegal = {[1] = (*m < 0),
                    [2] = (*n < 0) || *n > *m,
                    [3] = (*k < 0) || *k > *n,
                    [5] = too_small(*lda, *m),
                    [8] = too_little_work(*lwork, *n)},
        OUTPUTS(whole(a, *m, *n, *lda)),
    };
    if (!accept_call(&call))
        return;
    while (*lwork != QUERY && dispatch(&call))
        call.status = ASHLAR(orgqr)(call.context, ASHLAR_COL_MAJOR, *m, *n, *k, a, *lda, tau);
    *work = work_size(*n, (int64_t)*n * BLOCK);
}

void FORTRAN(gels)(const char *trans, const integer *m, const integer *n, const integer *nrhs,
                   scalar *a, const integer *lda, scalar *b, const integer *ldb, scalar *work,
                   const integer *lwork, integer *info)
{
    int64_t k = min64(*m, *n), widest = max64(k, *nrhs);
    int64_t rows = max64(*m, *n);
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info),
        .illegal = {[1] = !is_among(*trans, TRANS_LETTERS),
                    [2] = (*m < 0),
                    [3] = (*n < 0),
                    [4] = (*nrhs < 0),
                    [6] = too_small(*lda, *m),
                    [8] = too_small(*ldb, rows),
                    [10] = too_little_work(*lwork, k + widest)},
        OUTPUTS(whole(a, *m, *n, *lda), whole(b, rows, *nrhs, *ldb)),
    };
    if (!accept_with_work(&call, 10))
        return;
    while (*info == 0 && *lwork != QUERY && dispatch(&call))
        call.status = ASHLAR(gels)(call.context, ASHLAR_COL_MAJOR, *trans, *m, *n, *nrhs, a, *lda,
                                   b, *ldb, &call.pivot);
    *work = work_size(k + widest, k + widest * BLOCK);
}

void FORTRAN(geqp3)(const integer *m, const integer *n, scalar *a, const integer *lda,
                    integer *jpvt, scalar *tau, scalar *work, const integer *lwork,
                    IF_COMPLEX(real *rwork) integer *info)
{
    int64_t k = min64(*m, *n);
    int64_t cols = k > 0 ? *n : 0, norms = IS_COMPLEX ? 0 : 2 * cols, least = norms + cols + 1;
    struct indices indices;
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(m, n, a, lda, jpvt, tau, work, lwork, IF_COMPLEX(rwork) info),
        .illegal = {[1] = (*m < 0),
                    [2] = (*n < 0),
                    [4] = too_small(*lda, *m),
                    [8] = too_little_work(*lwork, least)},
        OUTPUTS(whole(a, *m, *n, *lda), whole(tau, k, 1, k)),
        .indices = indices_of(&indices, jpvt, jpvt, *n),
    };
    if (!accept_with_work(&call, 8))
        return;
    while (*info == 0 && *lwork != QUERY && dispatch(&call))
        call.status =
            ASHLAR(geqp3)(call.context, ASHLAR_COL_MAJOR, *m, *n, a, *lda, indices.copy, tau);
    *work = work_size(least, k > 0 ? norms + (cols + 1) * BLOCK : 1);
}

void FORTRAN(gelsy)(const integer *m, const integer *n, const integer *nrhs, scalar *a,
                    const integer *lda, scalar *b, const integer *ldb, integer *jpvt,
                    const real *rcond, integer *rank, scalar *work, const integer *lwork,
                    IF_COMPLEX(real *rwork) integer *info)
{
    int64_t k = min64(*m, *n), widest = max64((int64_t)*n + 1, *nrhs);
    int64_t rows = max64(*m, *n);
    bool is_empty = k == 0 || *nrhs == 0;
    int64_t least = is_empty && !IS_COMPLEX ? 1 : k + max64(k + max64(k, *nrhs), widest);
    struct indices indices;
    struct fortran_call call = {
        __func__,
        info,
        ARGUMENTS(m, n, nrhs, a, lda, b, ldb, jpvt, rcond, rank, work, lwork,
                  IF_COMPLEX(rwork) info),
        .illegal = {[1] = (*m < 0),
                    [2] = (*n < 0),
                    [3] = (*nrhs < 0),
                    [5] = too_small(*lda, *m),
                    [7] = too_small(*ldb, rows),
                    [12] = too_little_work(*lwork, least)},
        OUTPUTS(whole(a, *m, *n, *lda), whole(b, rows, *nrhs, *ldb)),
        .indices = indices_of(&indices, jpvt, jpvt, *n),
    };
    if (!accept_with_work(&call, 12))
        return;
    bool computes = *info == 0 && *lwork != QUERY;
    if (computes)
        *rank = 0;
    while (computes && !is_empty && dispatch(&call)) {
        int64_t found = k;
        call.status = ASHLAR(gelsy)(call.context, ASHLAR_COL_MAJOR, *m, *n, *nrhs, a, *lda, b, *ldb,
                                    indices.copy, *rcond, &found);
        *rank = (integer)found;
    }
    *work = work_size(least, is_empty ? 1 : k + widest * (BLOCK + 2));
}
