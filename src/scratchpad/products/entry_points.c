/* The typed entry points. This file is compiled once for each precision. */
#include "kernels_cpu/precision.h"
#include "scratchpad/products/routines.h"

#define PUBLIC(stem) LETTERED(ashlar_, stem)

#define INPUT(name)           \
    (struct array)            \
    {                         \
        name, ld##name, false \
    }
#define OUTPUT(name)         \
    (struct array)           \
    {                        \
        name, ld##name, true \
    }

INLINE struct arguments *begun(struct arguments *x, ashlar_scratchpad *pad, const char *function,
                               int layout, scalar alpha, scalar beta)
{
    begin_arguments(x, pad, function + sizeof "ashlar", 1, layout);
    x->request.precision = PRECISION;
    set_factor(&x->request.product.alpha, re(alpha), im(alpha));
    set_factor(&x->request.product.beta, re(beta), im(beta));
    return x;
}

#define BEGUN(x, beta) begun(x, pad, __func__, layout, alpha, beta)

ashlar_status PUBLIC(gemm)(ashlar_scratchpad *pad, int layout, char transa, char transb, int64_t m,
                           int64_t n, int64_t k, scalar alpha, const scalar *a, int64_t lda,
                           const scalar *b, int64_t ldb, scalar beta, scalar *c, int64_t ldc)
{
    struct arguments x;
    return level3_gemm(BEGUN(&x, beta), transa, transb, m, n, k, INPUT(a), INPUT(b), OUTPUT(c));
}

ashlar_status PUBLIC(symm)(ashlar_scratchpad *pad, int layout, char side, char uplo, int64_t m,
                           int64_t n, scalar alpha, const scalar *a, int64_t lda, const scalar *b,
                           int64_t ldb, scalar beta, scalar *c, int64_t ldc)
{
    struct arguments x;
    return level3_symm(BEGUN(&x, beta), SYMMETRIC, side, uplo, m, n, INPUT(a), INPUT(b), OUTPUT(c));
}

ashlar_status PUBLIC(syrk)(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                           int64_t k, scalar alpha, const scalar *a, int64_t lda, scalar beta,
                           scalar *c, int64_t ldc)
{
    struct arguments x;
    return level3_rank_update(BEGUN(&x, beta), SYMMETRIC, 1, uplo, trans, n, k, INPUT(a), INPUT(a),
                              OUTPUT(c));
}

ashlar_status PUBLIC(syr2k)(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                            int64_t k, scalar alpha, const scalar *a, int64_t lda, const scalar *b,
                            int64_t ldb, scalar beta, scalar *c, int64_t ldc)
{
    struct arguments x;
    return level3_rank_update(BEGUN(&x, beta), SYMMETRIC, 2, uplo, trans, n, k, INPUT(a), INPUT(b),
                              OUTPUT(c));
}

ashlar_status PUBLIC(trmm)(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, scalar alpha, const scalar *a,
                           int64_t lda, scalar *b, int64_t ldb)
{
    struct arguments x;
    return level3_triangular(BEGUN(&x, 0), false, side, uplo, trans, diag, m, n, INPUT(a),
                             OUTPUT(b));
}

ashlar_status PUBLIC(trsm)(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, scalar alpha, const scalar *a,
                           int64_t lda, scalar *b, int64_t ldb)
{
    struct arguments x;
    return level3_triangular(BEGUN(&x, 0), true, side, uplo, trans, diag, m, n, INPUT(a),
                             OUTPUT(b));
}

#if IS_COMPLEX
ashlar_status PUBLIC(hemm)(ashlar_scratchpad *pad, int layout, char side, char uplo, int64_t m,
                           int64_t n, scalar alpha, const scalar *a, int64_t lda, const scalar *b,
                           int64_t ldb, scalar beta, scalar *c, int64_t ldc)
{
    struct arguments x;
    return level3_symm(BEGUN(&x, beta), HERMITIAN, side, uplo, m, n, INPUT(a), INPUT(b), OUTPUT(c));
}

ashlar_status PUBLIC(herk)(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                           int64_t k, real alpha, const scalar *a, int64_t lda, real beta,
                           scalar *c, int64_t ldc)
{
    struct arguments x;
    return level3_rank_update(BEGUN(&x, beta), HERMITIAN, 1, uplo, trans, n, k, INPUT(a), INPUT(a),
                              OUTPUT(c));
}

ashlar_status PUBLIC(her2k)(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                            int64_t k, scalar alpha, const scalar *a, int64_t lda, const scalar *b,
                            int64_t ldb, real beta, scalar *c, int64_t ldc)
{
    struct arguments x;
    return level3_rank_update(BEGUN(&x, beta), HERMITIAN, 2, uplo, trans, n, k, INPUT(a), INPUT(b),
                              OUTPUT(c));
}
#else
ashlar_status PUBLIC(semiring_product)(ashlar_scratchpad *pad, const ashlar_semiring *semiring,
                                       int layout, char transa, char transb, int64_t m, int64_t n,
                                       int64_t k, scalar alpha, scalar *c, int64_t ldc, scalar beta,
                                       const scalar *a, int64_t lda, const scalar *b, int64_t ldb)
{
    struct arguments x;
    if (!take_semiring(BEGUN(&x, beta), semiring, sizeof(scalar), &alpha, &beta))
        return x.status;
    return level3_gemm(&x, transa, transb, m, n, k, INPUT(a), INPUT(b), OUTPUT(c));
}
#endif
