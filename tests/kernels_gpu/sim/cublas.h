/* The typed routines for any precision. Each is a whole simulated call, and takes the lock. */
#ifndef ASHLAR_TESTS_KERNELS_GPU_SIM_CUBLAS_H
#define ASHLAR_TESTS_KERNELS_GPU_SIM_CUBLAS_H

#include "kernels_gpu/sim/queue.h"

struct routine {
    const char *name;
    enum precision precision;
    void *handle;
};

struct operand {
    const void *data;
    int64_t ld;
    cublasOperation_t trans;
};

cublasStatus_t any_gemm(struct routine routine, int64_t m, int64_t n, int64_t k, const void *alpha,
                        struct operand a, struct operand b, const void *beta, struct operand c);
cublasStatus_t any_herk(struct routine routine, cublasFillMode_t uplo, int64_t n, int64_t k,
                        const void *alpha, struct operand a, const void *beta, struct operand c);
cublasStatus_t any_trsm(struct routine routine, cublasSideMode_t side, cublasFillMode_t uplo,
                        cublasDiagType_t diag, int64_t m, int64_t n, const void *alpha,
                        struct operand a, struct operand b);
cublasStatus_t any_geam(struct routine routine, int64_t m, int64_t n, const void *alpha,
                        struct operand a, const void *beta, struct operand b, struct operand c);

/* trttp if `to_packed`, and tpttr if not. */
cublasStatus_t any_repack(struct routine routine, bool to_packed, cublasFillMode_t uplo, int64_t n,
                          struct operand a, const void *packed);

/* An operand of these is an array of pointers. */
cusolverStatus_t any_potrf_batched(struct routine routine, cublasFillMode_t uplo, int n,
                                   struct operand a, int *info, int count);
cublasStatus_t any_getrf_batched(struct routine routine, int n, struct operand a, int *ipiv,
                                 int *info, int count);
cublasStatus_t any_getrs_batched(struct routine routine, int n, int nrhs, struct operand a,
                                 const int *ipiv, struct operand b, int *info, int count);
cublasStatus_t any_geqrf_batched(struct routine routine, int m, int n, struct operand a,
                                 const void *tau, int *info, int count);
cublasStatus_t any_trsm_batched(struct routine routine, cublasSideMode_t side,
                                cublasFillMode_t uplo, cublasDiagType_t diag, int m, int n,
                                const void *alpha, struct operand a, struct operand b, int count);

/* The rest need the lock. These two require a valid choice, and give its letter. */
char triangle_letter(cublasFillMode_t uplo);
char trans_letter(struct operand x);

/* Sets the letters and alpha, and returns the triangle's order. */
int64_t describe_trsm(struct operation *op, cublasSideMode_t side, cublasFillMode_t uplo,
                      cublasDiagType_t diag, const void *alpha, struct operand a);

#endif
