/* A library under the names of NumPy's wheels, whose routines only count their calls. Two copies of
 * it are loaded at once, each by its own module. */
#include "compat/own_library.h"

static int seen;

int calls_seen(void)
{
    return seen;
}

void scipy_dsposv_64_(in uplo, const int64_t *n, in nrhs, in a, in lda, in b, in ldb, in x, in ldx,
                      in work, in swork, in iter, int64_t *info)
{
    (void)uplo, (void)nrhs, (void)a, (void)lda, (void)b, (void)ldb, (void)x, (void)ldx;
    (void)work, (void)swork, (void)iter;
    *info = *n;
    seen++;
}

void scipy_xerbla_64_(const char *name, const int64_t *position, size_t length)
{
    seen += length == 6 && memcmp(name, "DSPOSV", 6) == 0 && *position == 2;
}

void scipy_cblas_dsyrk64_(int layout, int uplo, int trans, int64_t n, int64_t k, double alpha, in a,
                          int64_t lda, double beta, double *c, int64_t ldc)
{
    (void)a;
    *c = layout + uplo + trans + alpha + beta + (double)(n + k + lda + ldc);
    seen++;
}
