/* Code that is built on ilp64_blas.c: a program, or a module for module_host.c. It gives 0 if
 * every call has reached that library with its integers whole. */
#include <stdint.h>

typedef const void *in;
void dpotrf_(in uplo, in n, double *a, in lda, int64_t *info);
void dposv_(in uplo, in n, in nrhs, double *a, in lda, in b, in ldb, int64_t *info);
void dgels_(in trans, in m, in n, in nrhs, in a, in lda, in b, in ldb, double *work, in lwork,
            int64_t *info);
void dtrsm_(in side, in uplo, in trans, in diag, in m, in n, in alpha, in a, in lda, double *b,
            in ldb);

__attribute__((visibility("default"))) int main(void)
{
    const int64_t one = 1, huge = INT64_C(1) << 32;
    double a = 4, b = 1, work = 0;
    int64_t info = -1;
    dpotrf_("L", &one, &a, &huge, &info);
    int wrong = a != (double)huge || info != 1;
    dposv_("L", &huge, &one, &a, &one, &b, &one, &info);
    wrong += a != 1 || info != huge;
    for (int64_t lwork = -1; lwork <= 0; lwork++) {
        dgels_("N", &one, &one, &one, &a, &one, &b, &one, &work, &lwork, &info);
        wrong += work != 12345 || info != (lwork ? 0 : -10);
    }
    dtrsm_("L", "L", "N", "N", &one, &one, &a, &a, &one, &b, &huge);
    return wrong + (b != (double)(huge + 1));
}
