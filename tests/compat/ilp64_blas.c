/* As much of a BLAS and LAPACK with 64-bit integers as it takes to be recognised, and a few
 * routines that each leave a mark that only they could. */
#include <math.h>
#include <stdint.h>

#pragma GCC visibility push(default)

int64_t idamax_(const int64_t *n, const double *x, const int64_t *step)
{
    int64_t largest = 0;
    for (int64_t i = 1; i < *n; i++)
        if (fabs(x[i * *step]) > fabs(x[largest * *step]))
            largest = i;
    return *n > 0 ? largest + 1 : 0;
}

void dpotrf_(const char *uplo, const int64_t *n, double *a, const int64_t *lda, int64_t *info)
{
    (void)uplo;
    *a = (double)*lda;
    *info = *n;
}

void dposv_(const char *uplo, const int64_t *n, const int64_t *nrhs, double *a, const int64_t *lda,
            const double *b, const int64_t *ldb, int64_t *info)
{
    (void)nrhs, (void)b, (void)ldb;
    dpotrf_(uplo, n, a, lda, info);
}

void dgels_(const char *trans, const int64_t *m, const int64_t *n, const int64_t *nrhs,
            const double *a, const int64_t *lda, const double *b, const int64_t *ldb, double *work,
            const int64_t *lwork, int64_t *info)
{
    (void)trans, (void)m, (void)n, (void)nrhs, (void)a, (void)lda, (void)b, (void)ldb;
    *work = 12345;
    *info = *lwork == -1 ? 0 : -10;
}

void dtrsm_(const char *side, const char *uplo, const char *trans, const char *diag,
            const int64_t *m, const int64_t *n, const double *alpha, const double *a,
            const int64_t *lda, double *b, const int64_t *ldb)
{
    (void)side, (void)uplo, (void)trans, (void)diag, (void)m, (void)n, (void)alpha, (void)a;
    *b = (double)(*lda + *ldb);
}
