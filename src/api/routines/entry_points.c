/* The typed entry points. This file is compiled once for each precision. */
#include "api/routines/routines.h"
#include "kernels_cpu/precision.h"

/* The public name of a routine, and of one that is named differently when it is complex. */
#define PUBLIC(name) LETTERED(ashlar_, name)
#if IS_COMPLEX
#define PUBLIC_EITHER(real_name, complex_name) PUBLIC(complex_name)
#else
#define PUBLIC_EITHER(real_name, complex_name) PUBLIC(real_name)
#endif

#define ARRAY(name) \
    ((struct array){name, ld##name, _Generic(name, scalar * : true, default : false)})

ashlar_status PUBLIC(potrf)(ashlar_context *context, int layout, char uplo, int64_t n, scalar *a,
                            int64_t lda, int64_t *pivot)
{
    return api_potrf(context, PRECISION, layout, uplo, n, ARRAY(a), pivot);
}

ashlar_status PUBLIC(potrs)(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                            const scalar *a, int64_t lda, scalar *b, int64_t ldb)
{
    return api_potrs(context, PRECISION, layout, uplo, n, nrhs, ARRAY(a), ARRAY(b));
}

ashlar_status PUBLIC(posv)(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                           scalar *a, int64_t lda, scalar *b, int64_t ldb, int64_t *pivot)
{
    return api_posv(context, PRECISION, layout, uplo, n, nrhs, ARRAY(a), ARRAY(b), pivot);
}

#if !IS_SINGLE
ashlar_status PUBLIC_EITHER(sposv, cposv)(ashlar_context *context, int layout, char uplo, int64_t n,
                                          int64_t nrhs, scalar *a, int64_t lda, const scalar *b,
                                          int64_t ldb, scalar *x, int64_t ldx, int64_t *iterations,
                                          int64_t *pivot)
{
    return api_mixed_posv(context, PRECISION, layout, uplo, n, nrhs, ARRAY(a), ARRAY(b), ARRAY(x),
                          iterations, pivot);
}
#endif

ashlar_status PUBLIC(potri)(ashlar_context *context, int layout, char uplo, int64_t n, scalar *a,
                            int64_t lda, int64_t *pivot)
{
    return api_potri(context, PRECISION, layout, uplo, n, ARRAY(a), pivot);
}

ashlar_status PUBLIC(pologdet)(ashlar_context *context, int64_t n, const scalar *a, int64_t lda,
                               double *logdet)
{
    return api_pologdet(context, PRECISION, n, ARRAY(a), logdet);
}

ashlar_status PUBLIC(trtrs)(ashlar_context *context, int layout, char uplo, char trans, char diag,
                            int64_t n, int64_t nrhs, const scalar *a, int64_t lda, scalar *b,
                            int64_t ldb, int64_t *pivot)
{
    return api_trtrs(context, PRECISION, layout, uplo, trans, diag, n, nrhs, ARRAY(a), ARRAY(b),
                     pivot);
}

ashlar_status PUBLIC(pocon)(ashlar_context *context, int layout, char uplo, int64_t n,
                            const scalar *a, int64_t lda, real anorm, real *rcond)
{
    return api_pocon(context, PRECISION, layout, uplo, n, ARRAY(a), anorm, rcond);
}

ashlar_status PUBLIC(trcon)(ashlar_context *context, int layout, char norm, char uplo, char diag,
                            int64_t n, const scalar *a, int64_t lda, real *rcond)
{
    return api_trcon(context, PRECISION, layout, norm, uplo, diag, n, ARRAY(a), rcond);
}

ashlar_status PUBLIC(geqrf)(ashlar_context *context, int layout, int64_t m, int64_t n, scalar *a,
                            int64_t lda, scalar *tau)
{
    return api_geqrf(context, PRECISION, layout, m, n, ARRAY(a), tau);
}

ashlar_status PUBLIC_EITHER(ormqr, unmqr)(ashlar_context *context, int layout, char side,
                                          char trans, int64_t m, int64_t n, int64_t k,
                                          const scalar *a, int64_t lda, const scalar *tau,
                                          scalar *c, int64_t ldc)
{
    return api_ormqr(context, PRECISION, layout, side, trans, m, n, k, ARRAY(a), tau, ARRAY(c));
}

ashlar_status PUBLIC_EITHER(orgqr, ungqr)(ashlar_context *context, int layout, int64_t m, int64_t n,
                                          int64_t k, scalar *a, int64_t lda, const scalar *tau)
{
    return api_orgqr(context, PRECISION, layout, m, n, k, ARRAY(a), tau);
}

ashlar_status PUBLIC(gels)(ashlar_context *context, int layout, char trans, int64_t m, int64_t n,
                           int64_t nrhs, scalar *a, int64_t lda, scalar *b, int64_t ldb,
                           int64_t *pivot)
{
    return api_gels(context, PRECISION, layout, trans, m, n, nrhs, ARRAY(a), ARRAY(b), pivot);
}

ashlar_status PUBLIC(qr_factor)(ashlar_context *context, int layout, ashlar_tree tree, int64_t m,
                                int64_t n, scalar *a, int64_t lda, ashlar_qr **qr)
{
    return api_qr_factor(context, PRECISION, layout, tree, m, n, ARRAY(a), qr);
}

ashlar_status PUBLIC(qr_apply)(ashlar_context *context, const ashlar_qr *qr, char side, char trans,
                               int64_t m, int64_t n, const scalar *a, int64_t lda, scalar *c,
                               int64_t ldc)
{
    return api_qr_apply(context, PRECISION, qr, side, trans, m, n, ARRAY(a), ARRAY(c));
}

ashlar_status PUBLIC(qr_form)(ashlar_context *context, const ashlar_qr *qr, int64_t n,
                              const scalar *a, int64_t lda, scalar *q, int64_t ldq)
{
    return api_qr_form(context, PRECISION, qr, n, ARRAY(a), ARRAY(q));
}

ashlar_status PUBLIC(qr_solve)(ashlar_context *context, const ashlar_qr *qr, char trans,
                               int64_t nrhs, const scalar *a, int64_t lda, scalar *b, int64_t ldb,
                               int64_t *pivot)
{
    return api_qr_solve(context, PRECISION, qr, trans, nrhs, ARRAY(a), ARRAY(b), pivot);
}
