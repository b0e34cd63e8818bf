/* cuBLAS's routines for any precision. Each is a whole simulated call, and takes the lock itself.
 */
#ifndef ASHLAR_TESTS_KERNELS_GPU_SIM_CUBLAS_H
#define ASHLAR_TESTS_KERNELS_GPU_SIM_CUBLAS_H

#include "kernels_gpu/sim/machine.h"

struct routine {
    const char *name;
    enum precision precision;
    cublasHandle_t handle;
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

/* Requires a triangle, and gives its letter. Needs the lock. */
char triangle_letter(cublasFillMode_t uplo);

#endif
