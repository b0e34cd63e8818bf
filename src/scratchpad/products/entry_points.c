/* The typed entry points. This file is compiled once for each precision. */
#include "kernels_cpu/precision.h"
#include "scratchpad/products/routines.h"

#define PUBLIC(stem) LETTERED(ashlar_, stem)

#define CALL pad, &__func__[sizeof "ashlar"], PRECISION, layout
#define NUMBER(name) .name = {re(name), im(name), NULL}
#define INPUT(name) .name = {name, ld##name, false}
#define OUTPUT(name) .name = {name, ld##name, true}

ashlar_status PUBLIC(gemm)(ashlar_scratchpad *pad, int layout, char transa, char transb, int64_t m,
                           int64_t n, int64_t k, scalar alpha, const scalar *a, int64_t lda,
                           const scalar *b, int64_t ldb, scalar beta, scalar *c, int64_t ldc)
{
    return level3_gemm(&(struct arguments){CALL, .transa = transa, .transb = transb, .m = m, .n = n,
                                           .k = k, NUMBER(alpha), NUMBER(beta), INPUT(a), INPUT(b),
                                           OUTPUT(c)});
}

ashlar_status PUBLIC(symm)(ashlar_scratchpad *pad, int layout, char side, char uplo, int64_t m,
                           int64_t n, scalar alpha, const scalar *a, int64_t lda, const scalar *b,
                           int64_t ldb, scalar beta, scalar *c, int64_t ldc)
{
    struct arguments x = {CALL,          .side = side, .uplo = uplo, .m = m,   .n = n,
                          NUMBER(alpha), NUMBER(beta), INPUT(a),     INPUT(b), OUTPUT(c)};
    return level3_symm(&x, SYMMETRIC);
}

ashlar_status PUBLIC(syrk)(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                           int64_t k, scalar alpha, const scalar *a, int64_t lda, scalar beta,
                           scalar *c, int64_t ldc)
{
    struct arguments x = {CALL,          .uplo = uplo, .transa = trans, .n = n,   .k = k,
                          NUMBER(alpha), NUMBER(beta), INPUT(a),        OUTPUT(c)};
    return level3_rank_update(&x, SYMMETRIC, 1);
}

ashlar_status PUBLIC(syr2k)(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                            int64_t k, scalar alpha, const scalar *a, int64_t lda, const scalar *b,
                            int64_t ldb, scalar beta, scalar *c, int64_t ldc)
{
    struct arguments x = {CALL,          .uplo = uplo, .transa = trans, .n = n,   .k = k,
                          NUMBER(alpha), NUMBER(beta), INPUT(a),        INPUT(b), OUTPUT(c)};
    return level3_rank_update(&x, SYMMETRIC, 2);
}

ashlar_status PUBLIC(trmm)(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, scalar alpha, const scalar *a,
                           int64_t lda, scalar *b, int64_t ldb)
{
    struct arguments x = {CALL,   .side = side, .uplo = uplo,  .transa = trans, .diag = diag,
                          .m = m, .n = n,       NUMBER(alpha), INPUT(a),        OUTPUT(b)};
    return level3_triangular(&x, false);
}

ashlar_status PUBLIC(trsm)(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, scalar alpha, const scalar *a,
                           int64_t lda, scalar *b, int64_t ldb)
{
    struct arguments x = {CALL,   .side = side, .uplo = uplo,  .transa = trans, .diag = diag,
                          .m = m, .n = n,       NUMBER(alpha), INPUT(a),        OUTPUT(b)};
    return level3_triangular(&x, true);
}

#if IS_COMPLEX
ashlar_status PUBLIC(hemm)(ashlar_scratchpad *pad, int layout, char side, char uplo, int64_t m,
                           int64_t n, scalar alpha, const scalar *a, int64_t lda, const scalar *b,
                           int64_t ldb, scalar beta, scalar *c, int64_t ldc)
{
    struct arguments x = {CALL,          .side = side, .uplo = uplo, .m = m,   .n = n,
                          NUMBER(alpha), NUMBER(beta), INPUT(a),     INPUT(b), OUTPUT(c)};
    return level3_symm(&x, HERMITIAN);
}

ashlar_status PUBLIC(herk)(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                           int64_t k, real alpha, const scalar *a, int64_t lda, real beta,
                           scalar *c, int64_t ldc)
{
    struct arguments x = {CALL,          .uplo = uplo, .transa = trans, .n = n,   .k = k,
                          NUMBER(alpha), NUMBER(beta), INPUT(a),        OUTPUT(c)};
    return level3_rank_update(&x, HERMITIAN, 1);
}

ashlar_status PUBLIC(her2k)(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                            int64_t k, scalar alpha, const scalar *a, int64_t lda, const scalar *b,
                            int64_t ldb, real beta, scalar *c, int64_t ldc)
{
    struct arguments x = {CALL,          .uplo = uplo, .transa = trans, .n = n,   .k = k,
                          NUMBER(alpha), NUMBER(beta), INPUT(a),        INPUT(b), OUTPUT(c)};
    return level3_rank_update(&x, HERMITIAN, 2);
}
#else
ashlar_status PUBLIC(semiring_product)(ashlar_scratchpad *pad, const ashlar_semiring *semiring,
                                       int layout, char transa, char transb, int64_t m, int64_t n,
                                       int64_t k, scalar alpha, scalar *c, int64_t ldc, scalar beta,
                                       const scalar *a, int64_t lda, const scalar *b, int64_t ldb)
{
    struct arguments x = {
        CALL,   .transa = transa, .transb = transb, .m = m,    .n = n,
        .k = k, INPUT(a),         INPUT(b),         OUTPUT(c), .semiring = semiring};
    return level3_semiring(&x, sizeof(scalar), &alpha, &beta);
}
#endif
