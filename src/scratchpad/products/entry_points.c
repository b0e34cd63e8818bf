/* The typed entry points. This file is compiled once for each precision. */
#include "kernels_cpu/precision.h"
#include "scratchpad/products/routines.h"

#define PUBLIC(stem) LETTERED(ashlar_, stem)

#define CALL                                                                        \
    .pad = pad, .request.name = &__func__[sizeof "ashlar"],                         \
    .request.routine = &__func__[sizeof "ashlar_"], .request.precision = PRECISION, \
    .layout = layout
#define SIZE(name) .request.product.name = name
#define NUMBER(name) .request.product.name = {re(name), im(name), NULL}
#define ARRAY_AS(role, name) .request.product.role = {.data = name, .ld = ld##name}
#define ARRAY(name) ARRAY_AS(name, name)

ashlar_status PUBLIC(gemm)(ashlar_scratchpad *pad, int layout, char transa, char transb, int64_t m,
                           int64_t n, int64_t k, scalar alpha, const scalar *a, int64_t lda,
                           const scalar *b, int64_t ldb, scalar beta, scalar *c, int64_t ldc)
{
    return level3_gemm(&(struct arguments){CALL, .transa = transa, .transb = transb, SIZE(m),
                                           SIZE(n), SIZE(k), NUMBER(alpha), NUMBER(beta), ARRAY(a),
                                           ARRAY(b), ARRAY(c)});
}

ashlar_status PUBLIC(symm)(ashlar_scratchpad *pad, int layout, char side, char uplo, int64_t m,
                           int64_t n, scalar alpha, const scalar *a, int64_t lda, const scalar *b,
                           int64_t ldb, scalar beta, scalar *c, int64_t ldc)
{
    struct arguments x = {CALL,          .side = side, .uplo = uplo, SIZE(m),  SIZE(n),
                          NUMBER(alpha), NUMBER(beta), ARRAY(a),     ARRAY(b), ARRAY(c)};
    return level3_symm(&x, SYMMETRIC);
}

ashlar_status PUBLIC(syrk)(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                           int64_t k, scalar alpha, const scalar *a, int64_t lda, scalar beta,
                           scalar *c, int64_t ldc)
{
    struct arguments x = {CALL,          .uplo = uplo, .transa = trans, SIZE(n),        SIZE(k),
                          NUMBER(alpha), NUMBER(beta), ARRAY(a),        ARRAY_AS(b, a), ARRAY(c)};
    return level3_rank_update(&x, SYMMETRIC, 1);
}

ashlar_status PUBLIC(syr2k)(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                            int64_t k, scalar alpha, const scalar *a, int64_t lda, const scalar *b,
                            int64_t ldb, scalar beta, scalar *c, int64_t ldc)
{
    struct arguments x = {CALL,          .uplo = uplo, .transa = trans, SIZE(n),  SIZE(k),
                          NUMBER(alpha), NUMBER(beta), ARRAY(a),        ARRAY(b), ARRAY(c)};
    return level3_rank_update(&x, SYMMETRIC, 2);
}

ashlar_status PUBLIC(trmm)(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, scalar alpha, const scalar *a,
                           int64_t lda, scalar *b, int64_t ldb)
{
    struct arguments x = {CALL,    .side = side, .uplo = uplo,  .transa = trans, .diag = diag,
                          SIZE(m), SIZE(n),      NUMBER(alpha), ARRAY(a),        ARRAY_AS(c, b)};
    return level3_triangular(&x, false);
}

ashlar_status PUBLIC(trsm)(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, scalar alpha, const scalar *a,
                           int64_t lda, scalar *b, int64_t ldb)
{
    struct arguments x = {CALL,    .side = side, .uplo = uplo,  .transa = trans, .diag = diag,
                          SIZE(m), SIZE(n),      NUMBER(alpha), ARRAY(a),        ARRAY_AS(c, b)};
    return level3_triangular(&x, true);
}

#if IS_COMPLEX
ashlar_status PUBLIC(hemm)(ashlar_scratchpad *pad, int layout, char side, char uplo, int64_t m,
                           int64_t n, scalar alpha, const scalar *a, int64_t lda, const scalar *b,
                           int64_t ldb, scalar beta, scalar *c, int64_t ldc)
{
    struct arguments x = {CALL,          .side = side, .uplo = uplo, SIZE(m),  SIZE(n),
                          NUMBER(alpha), NUMBER(beta), ARRAY(a),     ARRAY(b), ARRAY(c)};
    return level3_symm(&x, HERMITIAN);
}

ashlar_status PUBLIC(herk)(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                           int64_t k, real alpha, const scalar *a, int64_t lda, real beta,
                           scalar *c, int64_t ldc)
{
    struct arguments x = {CALL,          .uplo = uplo, .transa = trans, SIZE(n),        SIZE(k),
                          NUMBER(alpha), NUMBER(beta), ARRAY(a),        ARRAY_AS(b, a), ARRAY(c)};
    return level3_rank_update(&x, HERMITIAN, 1);
}

ashlar_status PUBLIC(her2k)(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                            int64_t k, scalar alpha, const scalar *a, int64_t lda, const scalar *b,
                            int64_t ldb, real beta, scalar *c, int64_t ldc)
{
    struct arguments x = {CALL,          .uplo = uplo, .transa = trans, SIZE(n),  SIZE(k),
                          NUMBER(alpha), NUMBER(beta), ARRAY(a),        ARRAY(b), ARRAY(c)};
    return level3_rank_update(&x, HERMITIAN, 2);
}
#else
ashlar_status PUBLIC(semiring_product)(ashlar_scratchpad *pad, const ashlar_semiring *semiring,
                                       int layout, char transa, char transb, int64_t m, int64_t n,
                                       int64_t k, scalar alpha, scalar *c, int64_t ldc, scalar beta,
                                       const scalar *a, int64_t lda, const scalar *b, int64_t ldb)
{
    struct arguments x = {
        CALL,    .transa = transa, .transb = transb, SIZE(m),  SIZE(n),
        SIZE(k), ARRAY(a),         ARRAY(b),         ARRAY(c), .request.semiring = semiring};
    return level3_semiring(&x, sizeof(scalar), &alpha, &beta);
}
#endif
