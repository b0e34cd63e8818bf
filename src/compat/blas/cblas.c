/* Level-3 BLAS's C symbols. Ashlar checks their arguments, and what it refuses goes to the real
 * library, since each CBLAS has its own way to report an error, and its own extensions. */
#include "compat/blas/routines.h"

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define CBLAS(stem) LETTERED(JOIN(NAME_PREFIX, cblas_), JOIN(stem, NAME_SUFFIX))

/* An integer as its register or stack slot holds it, so that a misfit's is passed on whole. */
typedef int64_t slot;
#define N(slot) ((integer)(slot))

#if IS_COMPLEX
typedef const scalar *factor;
#define VALUE(factor) (*(factor))
#else
typedef scalar factor;
#define VALUE(factor) (factor)
#endif

/* Each of CBLAS's enumerations counts from its own first value. Its layouts are Ashlar's. */
INLINE char letter(int value, int first, const char *letters)
{
    return (char)(value >= first && value - first < (int)strlen(letters) ? letters[value - first]
                                                                         : '?');
}

#define TRANS(value) letter(value, 111, "NTC")
#define UPLO(value) letter(value, 121, "UL")
#define DIAG(value) letter(value, 131, "NU")
#define SIDE(value) letter(value, 141, "LR")

INLINE struct output matrix(int layout, scalar *c, slot m, slot n, slot ld)
{
    return layout == ASHLAR_ROW_MAJOR ? whole(c, N(n), N(m), N(ld)) : whole(c, N(m), N(n), N(ld));
}

INLINE struct output half(int layout, int uplo, scalar *c, slot n, slot ld)
{
    return triangle((UPLO(uplo) == 'U') == (layout == ASHLAR_ROW_MAJOR) ? "L" : "U", c, N(n),
                    N(ld));
}

/* A function's body. `own` is Ashlar's arguments after the layout, and `given` the function's. */
#define LIST(...) __VA_ARGS__
#define SERVE(stem, output, own, given)                                      \
    struct fortran_call call = {__func__, OUTPUTS(output)};                  \
    __typeof__(CBLAS(stem)) *routine;                                        \
    while (is_for_a_pad(&call))                                              \
        call.status = ASHLAR(stem)(call.pad, layout, LIST own);              \
    if (call.pass_on && (*(void **)&routine = routine_to_forward_to(&call))) \
    routine(layout, LIST given)

EXPORTED void CBLAS(gemm)(int layout, int transa, int transb, slot m, slot n, slot k, factor alpha,
                          const scalar *a, slot lda, const scalar *b, slot ldb, factor beta,
                          scalar *c, slot ldc)
{
    SERVE(gemm, matrix(layout, c, m, n, ldc),
          (TRANS(transa), TRANS(transb), N(m), N(n), N(k), VALUE(alpha), a, N(lda), b, N(ldb),
           VALUE(beta), c, N(ldc)),
          (transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc));
}

EXPORTED void CBLAS(symm)(int layout, int side, int uplo, slot m, slot n, factor alpha,
                          const scalar *a, slot lda, const scalar *b, slot ldb, factor beta,
                          scalar *c, slot ldc)
{
    SERVE(symm, matrix(layout, c, m, n, ldc),
          (SIDE(side), UPLO(uplo), N(m), N(n), VALUE(alpha), a, N(lda), b, N(ldb), VALUE(beta), c,
           N(ldc)),
          (side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc));
}

EXPORTED void CBLAS(syrk)(int layout, int uplo, int trans, slot n, slot k, factor alpha,
                          const scalar *a, slot lda, factor beta, scalar *c, slot ldc)
{
    SERVE(syrk, half(layout, uplo, c, n, ldc),
          (UPLO(uplo), TRANS(trans), N(n), N(k), VALUE(alpha), a, N(lda), VALUE(beta), c, N(ldc)),
          (uplo, trans, n, k, alpha, a, lda, beta, c, ldc));
}

EXPORTED void CBLAS(syr2k)(int layout, int uplo, int trans, slot n, slot k, factor alpha,
                           const scalar *a, slot lda, const scalar *b, slot ldb, factor beta,
                           scalar *c, slot ldc)
{
    SERVE(syr2k, half(layout, uplo, c, n, ldc),
          (UPLO(uplo), TRANS(trans), N(n), N(k), VALUE(alpha), a, N(lda), b, N(ldb), VALUE(beta), c,
           N(ldc)),
          (uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc));
}

EXPORTED void CBLAS(trmm)(int layout, int side, int uplo, int trans, int diag, slot m, slot n,
                          factor alpha, const scalar *a, slot lda, scalar *b, slot ldb)
{
    SERVE(trmm, matrix(layout, b, m, n, ldb),
          (SIDE(side), UPLO(uplo), TRANS(trans), DIAG(diag), N(m), N(n), VALUE(alpha), a, N(lda), b,
           N(ldb)),
          (side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb));
}

EXPORTED void CBLAS(trsm)(int layout, int side, int uplo, int trans, int diag, slot m, slot n,
                          factor alpha, const scalar *a, slot lda, scalar *b, slot ldb)
{
    SERVE(trsm, matrix(layout, b, m, n, ldb),
          (SIDE(side), UPLO(uplo), TRANS(trans), DIAG(diag), N(m), N(n), VALUE(alpha), a, N(lda), b,
           N(ldb)),
          (side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb));
}

#if IS_COMPLEX
EXPORTED void CBLAS(hemm)(int layout, int side, int uplo, slot m, slot n, factor alpha,
                          const scalar *a, slot lda, const scalar *b, slot ldb, factor beta,
                          scalar *c, slot ldc)
{
    SERVE(hemm, matrix(layout, c, m, n, ldc),
          (SIDE(side), UPLO(uplo), N(m), N(n), VALUE(alpha), a, N(lda), b, N(ldb), VALUE(beta), c,
           N(ldc)),
          (side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc));
}

EXPORTED void CBLAS(herk)(int layout, int uplo, int trans, slot n, slot k, real alpha,
                          const scalar *a, slot lda, real beta, scalar *c, slot ldc)
{
    SERVE(herk, half(layout, uplo, c, n, ldc),
          (UPLO(uplo), TRANS(trans), N(n), N(k), alpha, a, N(lda), beta, c, N(ldc)),
          (uplo, trans, n, k, alpha, a, lda, beta, c, ldc));
}

EXPORTED void CBLAS(her2k)(int layout, int uplo, int trans, slot n, slot k, factor alpha,
                           const scalar *a, slot lda, const scalar *b, slot ldb, real beta,
                           scalar *c, slot ldc)
{
    SERVE(
        her2k, half(layout, uplo, c, n, ldc),
        (UPLO(uplo), TRANS(trans), N(n), N(k), VALUE(alpha), a, N(lda), b, N(ldb), beta, c, N(ldc)),
        (uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc));
}
#endif
