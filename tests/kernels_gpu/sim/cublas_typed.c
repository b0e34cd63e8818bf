/* cuBLAS's and cuSOLVER's typed names. Compiled once for each precision, with SIM_LETTER as S, D, C
 * or Z. */
#include "kernels_gpu/sim/cublas.h"

#define JOIN_NOW(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_NOW(a, b, c)
#define CUBLAS(name) JOIN(cublas, SIM_LETTER, name)
#define CUSOLVER(name) JOIN(cusolverDn, SIM_LETTER, name)
#define FOR_PRECISION(prefix) JOIN(prefix, _, SIM_LETTER)

#define SCALAR_S float
#define SCALAR_D double
#define SCALAR_C cuComplex
#define SCALAR_Z cuDoubleComplex
#define REAL_S float
#define REAL_D double
#define REAL_C float
#define REAL_Z double
#define HERK_S cublasSsyrk_64
#define HERK_D cublasDsyrk_64
#define HERK_C cublasCherk_64
#define HERK_Z cublasZherk_64

typedef FOR_PRECISION(SCALAR) scalar;
typedef FOR_PRECISION(REAL) real;

static struct routine routine(const char *name, void *handle)
{
    return (struct routine){name, FOR_PRECISION(PRECISION), handle};
}

static struct operand plain(const void *data, int64_t ld)
{
    return (struct operand){data, ld, CUBLAS_OP_N};
}

cublasStatus_t CUBLAS(gemm_64)(cublasHandle_t handle, cublasOperation_t transa,
                               cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                               const scalar *alpha, const scalar *A, int64_t lda, const scalar *B,
                               int64_t ldb, const scalar *beta, scalar *C, int64_t ldc)
{
    return any_gemm(routine(__func__, handle), m, n, k, alpha, (struct operand){A, lda, transa},
                    (struct operand){B, ldb, transb}, beta, plain(C, ldc));
}

cublasStatus_t FOR_PRECISION(HERK)(cublasHandle_t handle, cublasFillMode_t uplo,
                                   cublasOperation_t trans, int64_t n, int64_t k, const real *alpha,
                                   const scalar *A, int64_t lda, const real *beta, scalar *C,
                                   int64_t ldc)
{
    return any_herk(routine(__func__, handle), uplo, n, k, alpha, (struct operand){A, lda, trans},
                    beta, plain(C, ldc));
}

cublasStatus_t CUBLAS(trsm_64)(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                               cublasOperation_t trans, cublasDiagType_t diag, int64_t m, int64_t n,
                               const scalar *alpha, const scalar *A, int64_t lda, scalar *B,
                               int64_t ldb)
{
    return any_trsm(routine(__func__, handle), side, uplo, diag, m, n, alpha,
                    (struct operand){A, lda, trans}, plain(B, ldb));
}

cublasStatus_t CUBLAS(geam_64)(cublasHandle_t handle, cublasOperation_t transa,
                               cublasOperation_t transb, int64_t m, int64_t n, const scalar *alpha,
                               const scalar *A, int64_t lda, const scalar *beta, const scalar *B,
                               int64_t ldb, scalar *C, int64_t ldc)
{
    return any_geam(routine(__func__, handle), m, n, alpha, (struct operand){A, lda, transa}, beta,
                    (struct operand){B, ldb, transb}, plain(C, ldc));
}

cublasStatus_t CUBLAS(trttp)(cublasHandle_t handle, cublasFillMode_t uplo, int n, const scalar *A,
                             int lda, scalar *AP)
{
    return any_repack(routine(__func__, handle), true, uplo, n, plain(A, lda), AP);
}

cublasStatus_t CUBLAS(tpttr)(cublasHandle_t handle, cublasFillMode_t uplo, int n, const scalar *AP,
                             scalar *A, int lda)
{
    return any_repack(routine(__func__, handle), false, uplo, n, plain(A, lda), AP);
}

cublasStatus_t CUBLAS(trsmBatched)(cublasHandle_t handle, cublasSideMode_t side,
                                   cublasFillMode_t uplo, cublasOperation_t trans,
                                   cublasDiagType_t diag, int m, int n, const scalar *alpha,
                                   const scalar *const A[], int lda, scalar *const B[], int ldb,
                                   int batchCount)
{
    return any_trsm_batched(routine(__func__, handle), side, uplo, diag, m, n, alpha,
                            (struct operand){A, lda, trans}, plain(B, ldb), batchCount);
}

cublasStatus_t CUBLAS(getrfBatched)(cublasHandle_t handle, int n, scalar *const A[], int lda,
                                    int *P, int *info, int batchSize)
{
    return any_getrf_batched(routine(__func__, handle), n, plain(A, lda), P, info, batchSize);
}

cublasStatus_t CUBLAS(getrsBatched)(cublasHandle_t handle, cublasOperation_t trans, int n, int nrhs,
                                    const scalar *const Aarray[], int lda, const int *devIpiv,
                                    scalar *const Barray[], int ldb, int *info, int batchSize)
{
    return any_getrs_batched(routine(__func__, handle), n, nrhs,
                             (struct operand){Aarray, lda, trans}, devIpiv, plain(Barray, ldb),
                             info, batchSize);
}

cublasStatus_t CUBLAS(geqrfBatched)(cublasHandle_t handle, int m, int n, scalar *const Aarray[],
                                    int lda, scalar *const TauArray[], int *info, int batchSize)
{
    return any_geqrf_batched(routine(__func__, handle), m, n, plain(Aarray, lda), TauArray, info,
                             batchSize);
}

cusolverStatus_t CUSOLVER(potrfBatched)(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n,
                                        scalar *Aarray[], int lda, int *infoArray, int batchSize)
{
    return any_potrf_batched(routine(__func__, handle), uplo, n, plain(Aarray, lda), infoArray,
                             batchSize);
}
