/* The machine's own BLAS and LAPACK, loaded on first need and reached through one table.
 *
 * The `blas` kernels, the CUDA simulator and the drop-in share it, so these functions are exported,
 * under the version ASHLAR_PRIVATE. They are not part of the API. */
#ifndef ASHLAR_KERNELS_CPU_LAPACK_LIBRARY_H
#define ASHLAR_KERNELS_CPU_LAPACK_LIBRARY_H

#include "base/view.h"

/* The Fortran routines of one precision. Each letter's length follows the other arguments. */
struct lapack_routines {
    void (*gemm)(const char *transa, const char *transb, const int *m, const int *n, const int *k,
                 const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                 const void *beta, void *c, const int *ldc, size_t, size_t);
    /* syrk for the real precisions */
    void (*herk)(const char *uplo, const char *trans, const int *n, const int *k, const void *alpha,
                 const void *a, const int *lda, const void *beta, void *c, const int *ldc, size_t,
                 size_t);
    void (*trsm)(const char *side, const char *uplo, const char *trans, const char *diag,
                 const int *m, const int *n, const void *alpha, const void *a, const int *lda,
                 void *b, const int *ldb, size_t, size_t, size_t, size_t);
    void (*potrf)(const char *uplo, const int *n, void *a, const int *lda, int *info, size_t);
    void (*getf2)(const int *m, const int *n, void *a, const int *lda, int *ipiv, int *info);
    void (*geqr2)(const int *m, const int *n, void *a, const int *lda, void *tau, void *work,
                  int *info);
};

struct lapack_library {
    void *handle;
    bool usable;
    char description[320]; /* what was loaded or, if it is not usable, why */
    struct lapack_routines routines[PRECISIONS];
};

typedef int idamax_function(const void *n, const double *x, const void *step);

/* The count below is 2 as a 32-bit integer and negative as a 64-bit one, for which idamax is 0. */
static inline bool takes_64_bit_integers(idamax_function *idamax)
{
    _Alignas(int64_t) const int32_t count[2] = {2, -1};
    const int64_t step = 1;
    const double x[2] = {1, 2};
    return idamax && idamax(count, x, &step) == 0;
}

/* Before a call's first kernel: NULL, or why the library cannot run it. */
const char *lapack_prepare(void);

#pragma GCC visibility push(default)

const struct lapack_library *ashlar_private_lapack(void);

/* Bracket every use of the table. Between them the library runs on the calling thread alone, and
 * the thread counts as inside Ashlar. They nest, and the last to leave restores the program's own
 * thread count. */
void ashlar_private_lapack_enter(void);
void ashlar_private_lapack_leave(void);

/* LAPACK calls its own symbols through the PLT, where a drop-in may have replaced them. The drop-in
 * passes a call on to the real library while this holds. */
bool ashlar_private_inside(void);

#pragma GCC visibility pop

#endif
