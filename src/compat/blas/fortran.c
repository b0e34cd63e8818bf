/* Level-3 BLAS's Fortran symbols, with the argument checks of BLAS 3.11. */
#include "compat/blas/routines.h"

void FORTRAN(gemm)(const char *transa, const char *transb, const integer *m, const integer *n,
                   const integer *k, const scalar *alpha, const scalar *a, const integer *lda,
                   const scalar *b, const integer *ldb, const scalar *beta, scalar *c,
                   const integer *ldc)
{
    struct fortran_call call = {
        __func__,
        ARGUMENTS(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc),
        .illegal = {[1] = !is_among(*transa, "NTC"),
                    [2] = !is_among(*transb, "NTC"),
                    [3] = (*m < 0),
                    [4] = (*n < 0),
                    [5] = (*k < 0),
                    [8] = too_small(*lda, capital(*transa) == 'N' ? *m : *k),
                    [10] = too_small(*ldb, capital(*transb) == 'N' ? *k : *n),
                    [13] = too_small(*ldc, *m)},
        OUTPUTS(whole(c, *m, *n, *ldc)),
    };
    while (is_for_a_pad(&call))
        call.status = ASHLAR(gemm)(call.pad, ASHLAR_COL_MAJOR, *transa, *transb, *m, *n, *k, *alpha,
                                   a, *lda, b, *ldb, *beta, c, *ldc);
}

static PART_OF_ITS_CALLER void
symmetric_product(const char *symbol, __typeof__(ASHLAR(symm)) *routine, const char *side,
                  const char *uplo, const integer *m, const integer *n, const scalar *alpha,
                  const scalar *a, const integer *lda, const scalar *b, const integer *ldb,
                  const scalar *beta, scalar *c, const integer *ldc)
{
    struct fortran_call call = {
        symbol,
        ARGUMENTS(side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc),
        .illegal = {[1] = !is_among(*side, "LR"),
                    [2] = !is_among(*uplo, "UL"),
                    [3] = (*m < 0),
                    [4] = (*n < 0),
                    [7] = too_small(*lda, capital(*side) == 'L' ? *m : *n),
                    [9] = too_small(*ldb, *m),
                    [12] = too_small(*ldc, *m)},
        OUTPUTS(whole(c, *m, *n, *ldc)),
    };
    while (is_for_a_pad(&call))
        call.status = routine(call.pad, ASHLAR_COL_MAJOR, *side, *uplo, *m, *n, *alpha, a, *lda, b,
                              *ldb, *beta, c, *ldc);
}

static PART_OF_ITS_CALLER void triangular(const char *symbol, __typeof__(ASHLAR(trmm)) *routine,
                                          const char *side, const char *uplo, const char *trans,
                                          const char *diag, const integer *m, const integer *n,
                                          const scalar *alpha, const scalar *a, const integer *lda,
                                          scalar *b, const integer *ldb)
{
    struct fortran_call call = {
        symbol,
        ARGUMENTS(side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb),
        .illegal = {[1] = !is_among(*side, "LR"),
                    [2] = !is_among(*uplo, "UL"),
                    [3] = !is_among(*trans, "NTC"),
                    [4] = !is_among(*diag, "UN"),
                    [5] = (*m < 0),
                    [6] = (*n < 0),
                    [9] = too_small(*lda, capital(*side) == 'L' ? *m : *n),
                    [11] = too_small(*ldb, *m)},
        OUTPUTS(whole(b, *m, *n, *ldb)),
    };
    while (is_for_a_pad(&call))
        call.status = routine(call.pad, ASHLAR_COL_MAJOR, *side, *uplo, *trans, *diag, *m, *n,
                              *alpha, a, *lda, b, *ldb);
}

/* `letters` are those that `trans` may be. Returns the rows of A. */
INLINE integer check_update(struct fortran_call *call, const char *letters, const char *uplo,
                            const char *trans, integer n, integer k, integer lda)
{
    integer rows = capital(*trans) == 'N' ? n : k;
    call->illegal[1] = !is_among(*uplo, "UL");
    call->illegal[2] = !is_among(*trans, letters);
    call->illegal[3] = n < 0;
    call->illegal[4] = k < 0;
    call->illegal[7] = too_small(lda, rows);
    return rows;
}

void FORTRAN(trmm)(const char *side, const char *uplo, const char *trans, const char *diag,
                   const integer *m, const integer *n, const scalar *alpha, const scalar *a,
                   const integer *lda, scalar *b, const integer *ldb)
{
    triangular(__func__, ASHLAR(trmm), side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
}

void FORTRAN(trsm)(const char *side, const char *uplo, const char *trans, const char *diag,
                   const integer *m, const integer *n, const scalar *alpha, const scalar *a,
                   const integer *lda, scalar *b, const integer *ldb)
{
    triangular(__func__, ASHLAR(trsm), side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
}

void FORTRAN(symm)(const char *side, const char *uplo, const integer *m, const integer *n,
                   const scalar *alpha, const scalar *a, const integer *lda, const scalar *b,
                   const integer *ldb, const scalar *beta, scalar *c, const integer *ldc)
{
    symmetric_product(__func__, ASHLAR(symm), side, uplo, m, n, alpha, a, lda, b, ldb, beta, c,
                      ldc);
}

void FORTRAN(syrk)(const char *uplo, const char *trans, const integer *n, const integer *k,
                   const scalar *alpha, const scalar *a, const integer *lda, const scalar *beta,
                   scalar *c, const integer *ldc)
{
    struct fortran_call call = {
        __func__,
        ARGUMENTS(uplo, trans, n, k, alpha, a, lda, beta, c, ldc),
        .illegal = {[10] = too_small(*ldc, *n)},
        OUTPUTS(triangle(uplo, c, *n, *ldc)),
    };
    check_update(&call, IS_COMPLEX ? "NT" : "NTC", uplo, trans, *n, *k, *lda);
    while (is_for_a_pad(&call))
        call.status = ASHLAR(syrk)(call.pad, ASHLAR_COL_MAJOR, *uplo, *trans, *n, *k, *alpha, a,
                                   *lda, *beta, c, *ldc);
}

void FORTRAN(syr2k)(const char *uplo, const char *trans, const integer *n, const integer *k,
                    const scalar *alpha, const scalar *a, const integer *lda, const scalar *b,
                    const integer *ldb, const scalar *beta, scalar *c, const integer *ldc)
{
    struct fortran_call call = {
        __func__,
        ARGUMENTS(uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc),
        .illegal = {[12] = too_small(*ldc, *n)},
        OUTPUTS(triangle(uplo, c, *n, *ldc)),
    };
    call.illegal[9] =
        too_small(*ldb, check_update(&call, IS_COMPLEX ? "NT" : "NTC", uplo, trans, *n, *k, *lda));
    while (is_for_a_pad(&call))
        call.status = ASHLAR(syr2k)(call.pad, ASHLAR_COL_MAJOR, *uplo, *trans, *n, *k, *alpha, a,
                                    *lda, b, *ldb, *beta, c, *ldc);
}

#if IS_COMPLEX
void FORTRAN(hemm)(const char *side, const char *uplo, const integer *m, const integer *n,
                   const scalar *alpha, const scalar *a, const integer *lda, const scalar *b,
                   const integer *ldb, const scalar *beta, scalar *c, const integer *ldc)
{
    symmetric_product(__func__, ASHLAR(hemm), side, uplo, m, n, alpha, a, lda, b, ldb, beta, c,
                      ldc);
}

void FORTRAN(herk)(const char *uplo, const char *trans, const integer *n, const integer *k,
                   const real *alpha, const scalar *a, const integer *lda, const real *beta,
                   scalar *c, const integer *ldc)
{
    struct fortran_call call = {
        __func__,
        ARGUMENTS(uplo, trans, n, k, alpha, a, lda, beta, c, ldc),
        .illegal = {[10] = too_small(*ldc, *n)},
        OUTPUTS(triangle(uplo, c, *n, *ldc)),
    };
    check_update(&call, "NC", uplo, trans, *n, *k, *lda);
    while (is_for_a_pad(&call))
        call.status = ASHLAR(herk)(call.pad, ASHLAR_COL_MAJOR, *uplo, *trans, *n, *k, *alpha, a,
                                   *lda, *beta, c, *ldc);
}

void FORTRAN(her2k)(const char *uplo, const char *trans, const integer *n, const integer *k,
                    const scalar *alpha, const scalar *a, const integer *lda, const scalar *b,
                    const integer *ldb, const real *beta, scalar *c, const integer *ldc)
{
    struct fortran_call call = {
        __func__,
        ARGUMENTS(uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc),
        .illegal = {[12] = too_small(*ldc, *n)},
        OUTPUTS(triangle(uplo, c, *n, *ldc)),
    };
    call.illegal[9] = too_small(*ldb, check_update(&call, "NC", uplo, trans, *n, *k, *lda));
    while (is_for_a_pad(&call))
        call.status = ASHLAR(her2k)(call.pad, ASHLAR_COL_MAJOR, *uplo, *trans, *n, *k, *alpha, a,
                                    *lda, b, *ldb, *beta, c, *ldc);
}
#endif
