/* cuSOLVER's dense routines. Each needs both workspaces, and one call in three blocks. */
#include "kernels_gpu/sim/arithmetic.h"
#include "kernels_gpu/sim/cublas.h"

#include <time.h>

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *handle)
{
    call_begin(__func__);
    *handle = handle_open(HANDLE_CUSOLVER);
    return call_end_cusolver();
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle)
{
    call_begin(__func__);
    handle_close(HANDLE_CUSOLVER, handle);
    return call_end_cusolver();
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t streamId)
{
    call_begin(__func__);
    handle_set_stream(HANDLE_CUSOLVER, handle, streamId);
    return call_end_cusolver();
}

cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t *params)
{
    call_begin(__func__);
    *params = handle_open(HANDLE_PARAMS);
    return call_end_cusolver();
}

cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t params)
{
    call_begin(__func__);
    handle_close(HANDLE_PARAMS, params);
    return call_end_cusolver();
}

/* Begins a call on an m x n matrix, whose three data types must agree. */
static struct operation begin(const char *name, cusolverDnHandle_t handle,
                              cusolverDnParams_t params, int64_t m, int64_t n, int64_t ld,
                              cudaDataType type, cudaDataType second, cudaDataType third)
{
    static const cudaDataType types[PRECISIONS] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    call_begin(name);
    handle_of(HANDLE_CUSOLVER, handle);
    handle_of(HANDLE_PARAMS, params);
    enum precision precision = PRECISION_S;
    while (precision < PRECISION_Z && types[precision] != type)
        precision++;
    require(type == types[precision] && second == type && third == type, cudaErrorInvalidValue,
            "the data types are not of one precision");
    require(m > 0 && n > 0 && ld >= m, cudaErrorInvalidValue,
            "the matrix is %lld x %lld with leading dimension %lld", (long long)m, (long long)n,
            (long long)ld);
    return (struct operation){.precision = precision, .m = (int)m, .n = (int)n};
}

/* It grows with both sizes and with the precision, and holds the n elements that geqr2 needs. That
 * of getrf is larger than the others'. */
static int64_t device_workspace(const struct operation *op)
{
    return (op->m / 8 + (op->run == run_getrf ? 5 : 4) * (int64_t)op->n) *
           element_bytes(op->precision);
}

static int64_t host_workspace(const struct operation *op)
{
    return op->n * element_bytes(op->precision);
}

static cusolverStatus_t answer(const struct operation *op, size_t *on_device, size_t *on_host)
{
    if (call_ok()) {
        *on_device = device_workspace(op);
        *on_host = host_workspace(op);
    }
    return call_end_cusolver();
}

static cusolverStatus_t launch(cusolverDnHandle_t handle, struct operation *op, void *on_device,
                               size_t device_bytes, void *on_host, size_t host_bytes)
{
    require((int64_t)device_bytes >= device_workspace(op) &&
                (int64_t)host_bytes >= host_workspace(op),
            cudaErrorInvalidValue, "a workspace is smaller than its query asked for");
    op->regions[0] =
        device_region("the device workspace", on_device, contiguous((int64_t)device_bytes));
    op->regions[1] =
        host_region("the host workspace", on_host, contiguous((int64_t)host_bytes), false);
    struct mark end = queue_launch(HANDLE_CUSOLVER, handle, op);
    if (!call_ok() || random_below(3) != 0)
        return call_end_cusolver();

    /* Other threads get their chance while this one is held up. */
    queue_finish(end);
    struct timespec delay = {.tv_nsec = random_below(200000)};
    cusolverStatus_t status = call_end_cusolver();
    nanosleep(&delay, NULL);
    return status;
}

cusolverStatus_t cusolverDnXpotrf_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                             cublasFillMode_t uplo, int64_t n,
                                             cudaDataType dataTypeA, const void *A, int64_t lda,
                                             cudaDataType computeType,
                                             size_t *workspaceInBytesOnDevice,
                                             size_t *workspaceInBytesOnHost)
{
    (void)A;
    struct operation op =
        begin(__func__, handle, params, n, n, lda, dataTypeA, dataTypeA, computeType);
    triangle_letter(uplo);
    return answer(&op, workspaceInBytesOnDevice, workspaceInBytesOnHost);
}

cusolverStatus_t cusolverDnXpotrf(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                  cublasFillMode_t uplo, int64_t n, cudaDataType dataTypeA, void *A,
                                  int64_t lda, cudaDataType computeType, void *bufferOnDevice,
                                  size_t workspaceInBytesOnDevice, void *bufferOnHost,
                                  size_t workspaceInBytesOnHost, int *info)
{
    struct operation op =
        begin(__func__, handle, params, n, n, lda, dataTypeA, dataTypeA, computeType);
    op.run = run_potrf;
    op.letters[0] = triangle_letter(uplo);
    op.regions[2] = device_matrix("A", op.precision, A, n, n, lda);
    op.regions[3] = device_region("info", info, contiguous(sizeof *info));
    return launch(handle, &op, bufferOnDevice, workspaceInBytesOnDevice, bufferOnHost,
                  workspaceInBytesOnHost);
}

cusolverStatus_t cusolverDnXgeqrf_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                             int64_t m, int64_t n, cudaDataType dataTypeA,
                                             const void *A, int64_t lda, cudaDataType dataTypeTau,
                                             const void *tau, cudaDataType computeType,
                                             size_t *workspaceInBytesOnDevice,
                                             size_t *workspaceInBytesOnHost)
{
    (void)A;
    (void)tau;
    struct operation op =
        begin(__func__, handle, params, m, n, lda, dataTypeA, dataTypeTau, computeType);
    return answer(&op, workspaceInBytesOnDevice, workspaceInBytesOnHost);
}

cusolverStatus_t cusolverDnXgeqrf(cusolverDnHandle_t handle, cusolverDnParams_t params, int64_t m,
                                  int64_t n, cudaDataType dataTypeA, void *A, int64_t lda,
                                  cudaDataType dataTypeTau, void *tau, cudaDataType computeType,
                                  void *bufferOnDevice, size_t workspaceInBytesOnDevice,
                                  void *bufferOnHost, size_t workspaceInBytesOnHost, int *info)
{
    struct operation op =
        begin(__func__, handle, params, m, n, lda, dataTypeA, dataTypeTau, computeType);
    op.run = run_geqrf;
    machine_device(call_device())->counts.householder_panels++;
    op.regions[2] = device_matrix("A", op.precision, A, m, n, lda);
    op.regions[3] = device_region("info", info, contiguous(sizeof *info));
    op.regions[4] = device_matrix("tau", op.precision, tau, min64(m, n), 1, min64(m, n));
    return launch(handle, &op, bufferOnDevice, workspaceInBytesOnDevice, bufferOnHost,
                  workspaceInBytesOnHost);
}

cusolverStatus_t cusolverDnXgetrf_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                             int64_t m, int64_t n, cudaDataType dataTypeA,
                                             const void *A, int64_t lda, cudaDataType computeType,
                                             size_t *workspaceInBytesOnDevice,
                                             size_t *workspaceInBytesOnHost)
{
    (void)A;
    struct operation op =
        begin(__func__, handle, params, m, n, lda, dataTypeA, dataTypeA, computeType);
    op.run = run_getrf;
    return answer(&op, workspaceInBytesOnDevice, workspaceInBytesOnHost);
}

cusolverStatus_t cusolverDnXgetrf(cusolverDnHandle_t handle, cusolverDnParams_t params, int64_t m,
                                  int64_t n, cudaDataType dataTypeA, void *A, int64_t lda,
                                  int64_t *ipiv, cudaDataType computeType, void *bufferOnDevice,
                                  size_t workspaceInBytesOnDevice, void *bufferOnHost,
                                  size_t workspaceInBytesOnHost, int *info)
{
    struct operation op =
        begin(__func__, handle, params, m, n, lda, dataTypeA, dataTypeA, computeType);
    op.run = run_getrf;
    op.regions[2] = device_matrix("A", op.precision, A, m, n, lda);
    op.regions[3] = device_region("info", info, contiguous(sizeof *info));
    op.regions[4] = device_region("ipiv", ipiv, contiguous(min64(m, n) * (int64_t)sizeof *ipiv));
    return launch(handle, &op, bufferOnDevice, workspaceInBytesOnDevice, bufferOnHost,
                  workspaceInBytesOnHost);
}

/* Only the probe program calls Xlarft, and it needs CUDA 13. */
#if CUDART_VERSION >= 13000

static void require_forward_columns(cusolverDirectMode_t direct, cusolverStorevMode_t storev)
{
    require(direct == CUBLAS_DIRECT_FORWARD && storev == CUBLAS_STOREV_COLUMNWISE,
            cudaErrorNotSupported, "only forward reflectors in columns are simulated");
}

cusolverStatus_t
cusolverDnXlarft_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t params,
                            cusolverDirectMode_t direct, cusolverStorevMode_t storev, int64_t n,
                            int64_t k, cudaDataType dataTypeV, const void *V, int64_t ldv,
                            cudaDataType dataTypeTau, const void *tau, cudaDataType dataTypeT,
                            void *T, int64_t ldt, cudaDataType computeType,
                            size_t *workspaceInBytesOnDevice, size_t *workspaceInBytesOnHost)
{
    (void)V;
    (void)tau;
    (void)T;
    struct operation op =
        begin(__func__, handle, params, n, k, ldv, dataTypeV, dataTypeTau, computeType);
    require_forward_columns(direct, storev);
    require(dataTypeT == dataTypeV && ldt >= k, cudaErrorInvalidValue, "T does not suit V");
    return answer(&op, workspaceInBytesOnDevice, workspaceInBytesOnHost);
}

cusolverStatus_t cusolverDnXlarft(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                  cusolverDirectMode_t direct, cusolverStorevMode_t storev,
                                  int64_t n, int64_t k, cudaDataType dataTypeV, const void *V,
                                  int64_t ldv, cudaDataType dataTypeTau, const void *tau,
                                  cudaDataType dataTypeT, void *T, int64_t ldt,
                                  cudaDataType computeType, void *bufferOnDevice,
                                  size_t workspaceInBytesOnDevice, void *bufferOnHost,
                                  size_t workspaceInBytesOnHost)
{
    struct operation op =
        begin(__func__, handle, params, n, k, ldv, dataTypeV, dataTypeTau, computeType);
    op.run = run_larft;
    require_forward_columns(direct, storev);
    require(dataTypeT == dataTypeV, cudaErrorInvalidValue, "T does not suit V");
    op.regions[2] = device_matrix("V", op.precision, V, n, k, ldv);
    op.regions[3] = device_matrix("T", op.precision, T, k, k, ldt);
    op.regions[4] = device_matrix("tau", op.precision, tau, k, 1, k);
    return launch(handle, &op, bufferOnDevice, workspaceInBytesOnDevice, bufferOnHost,
                  workspaceInBytesOnHost);
}

#endif
