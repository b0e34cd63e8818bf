#ifndef ASHLAR_TESTS_COMPAT_OWN_LIBRARY_H
#define ASHLAR_TESTS_COMPAT_OWN_LIBRARY_H

#include <stdint.h>
#include <string.h>

#pragma GCC visibility push(default)

typedef const void *in;
int calls_seen(void);
void scipy_dsposv_64_(in uplo, const int64_t *n, in nrhs, in a, in lda, in b, in ldb, in x, in ldx,
                      in work, in swork, in iter, int64_t *info);
void scipy_xerbla_64_(const char *name, const int64_t *position, size_t length);
void scipy_cblas_dsyrk64_(int layout, int uplo, int trans, int64_t n, int64_t k, double alpha, in a,
                          int64_t lda, double beta, double *c, int64_t ldc);

#pragma GCC visibility pop

#endif
