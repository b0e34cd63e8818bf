#include "kernels_gpu/sim/cublas.h"

#include "kernels_gpu/element.h"
#include "kernels_gpu/sim/arithmetic.h"

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    call_begin(__func__);
    *handle = handle_open(HANDLE_CUBLAS);
    return call_end_cublas();
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    call_begin(__func__);
    handle_close(HANDLE_CUBLAS, handle);
    return call_end_cublas();
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId)
{
    call_begin(__func__);
    handle_set_stream(HANDLE_CUBLAS, handle, streamId);
    return call_end_cublas();
}

char triangle_letter(cublasFillMode_t uplo)
{
    require(uplo == CUBLAS_FILL_MODE_LOWER || uplo == CUBLAS_FILL_MODE_UPPER, cudaErrorInvalidValue,
            "uplo is %d", uplo);
    return uplo == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U';
}

char trans_letter(struct operand x)
{
    require(x.trans == CUBLAS_OP_N || x.trans == CUBLAS_OP_T || x.trans == CUBLAS_OP_C,
            cudaErrorInvalidValue, "trans is %d", x.trans);
    return (char)(x.trans == CUBLAS_OP_N ? 'N' : x.trans == CUBLAS_OP_T ? 'T' : 'C');
}

/* Scalars are read during the call, from the host. */
static double complex scalar(enum precision precision, const void *address)
{
    struct region region =
        host_region("a scalar", address, contiguous(element_bytes(precision)), false);
    return region.data ? element_get(view_of(precision, region.data, 1, 1, 1), 0, 0) : 0;
}

/* The storage of an operand for which op(X) is rows x cols. */
static struct region stored(struct routine routine, const char *name, struct operand x,
                            int64_t rows, int64_t cols)
{
    bool plain = x.trans == CUBLAS_OP_N;
    require(rows > 0 && cols > 0, cudaErrorInvalidValue, "%s is empty", name);
    return device_matrix(name, routine.precision, x.data, plain ? rows : cols, plain ? cols : rows,
                         x.ld);
}

static struct operation begin(struct routine routine, void (*run)(const struct operation *op),
                              int64_t m, int64_t n, int64_t k)
{
    call_begin(routine.name);
    handle_of(HANDLE_CUBLAS, routine.handle);
    return (struct operation){
        .run = run, .precision = routine.precision, .m = (int)m, .n = (int)n, .k = (int)k};
}

static cublasStatus_t launch(struct routine routine, const struct operation *op)
{
    queue_launch(HANDLE_CUBLAS, routine.handle, op);
    return call_end_cublas();
}

cublasStatus_t any_gemm(struct routine routine, int64_t m, int64_t n, int64_t k, const void *alpha,
                        struct operand a, struct operand b, const void *beta, struct operand c)
{
    struct operation op = begin(routine, run_gemm, m, n, k);
    op.miscomputes = call_flaws() & SIM_WRONG_GEMM;
    op.letters[0] = trans_letter(a);
    op.letters[1] = trans_letter(b);
    op.alpha = scalar(op.precision, alpha);
    op.beta = scalar(op.precision, beta);
    op.regions[0] = stored(routine, "A", a, m, k);
    op.regions[1] = stored(routine, "B", b, k, n);
    op.regions[2] = stored(routine, "C", c, m, n);
    require_apart(op.regions[2], op.regions[0]);
    require_apart(op.regions[2], op.regions[1]);
    return launch(routine, &op);
}

cublasStatus_t any_herk(struct routine routine, cublasFillMode_t uplo, int64_t n, int64_t k,
                        const void *alpha, struct operand a, const void *beta, struct operand c)
{
    struct operation op = begin(routine, run_herk, n, n, k);
    enum precision real = is_single(op.precision) ? PRECISION_S : PRECISION_D;
    op.letters[0] = triangle_letter(uplo);
    op.letters[1] = trans_letter(a);
    require(op.letters[1] != (is_complex(op.precision) ? 'T' : 'C'), cudaErrorInvalidValue,
            "trans may not be %c in this precision", op.letters[1]);
    op.alpha = scalar(real, alpha);
    op.beta = scalar(real, beta);
    op.regions[0] = stored(routine, "A", a, n, k);
    op.regions[1] = stored(routine, "C", c, n, n);
    require_apart(op.regions[1], op.regions[0]);
    return launch(routine, &op);
}

int64_t describe_trsm(struct operation *op, cublasSideMode_t side, cublasFillMode_t uplo,
                      cublasDiagType_t diag, const void *alpha, struct operand a)
{
    op->letters[0] = side == CUBLAS_SIDE_LEFT ? 'L' : 'R';
    op->letters[1] = triangle_letter(uplo);
    op->letters[2] = trans_letter(a);
    op->letters[3] = diag == CUBLAS_DIAG_UNIT ? 'U' : 'N';
    op->alpha = scalar(op->precision, alpha);
    return side == CUBLAS_SIDE_LEFT ? op->m : op->n;
}

cublasStatus_t any_trsm(struct routine routine, cublasSideMode_t side, cublasFillMode_t uplo,
                        cublasDiagType_t diag, int64_t m, int64_t n, const void *alpha,
                        struct operand a, struct operand b)
{
    struct operation op = begin(routine, run_trsm, m, n, 0);
    int64_t order = describe_trsm(&op, side, uplo, diag, alpha, a);
    op.regions[0] = stored(routine, "A", a, order, order);
    op.regions[1] = stored(routine, "B", b, m, n);
    require_apart(op.regions[1], op.regions[0]);
    return launch(routine, &op);
}

static bool in_place(struct operand x, struct operand c)
{
    return x.data == c.data && x.ld == c.ld && x.trans == CUBLAS_OP_N;
}

cublasStatus_t any_geam(struct routine routine, int64_t m, int64_t n, const void *alpha,
                        struct operand a, const void *beta, struct operand b, struct operand c)
{
    struct operation op = begin(routine, run_geam, m, n, 0);
    op.letters[0] = trans_letter(a);
    op.letters[1] = trans_letter(b);
    op.alpha = scalar(op.precision, alpha);
    op.beta = scalar(op.precision, beta);
    op.regions[0] = stored(routine, "A", a, m, n);
    op.regions[1] = stored(routine, "B", b, m, n);
    op.regions[2] = stored(routine, "C", c, m, n);
    if (!in_place(a, c))
        require_apart(op.regions[2], op.regions[0]);
    if (!in_place(b, c))
        require_apart(op.regions[2], op.regions[1]);
    return launch(routine, &op);
}

cublasStatus_t any_repack(struct routine routine, bool to_packed, cublasFillMode_t uplo, int64_t n,
                          struct operand a, const void *packed)
{
    struct operation op = begin(routine, to_packed ? run_trttp : run_tpttr, n, n, 0);
    int64_t length = n * (n + 1) / 2;
    op.letters[0] = triangle_letter(uplo);
    op.regions[0] = stored(routine, "A", a, n, n);
    op.regions[1] = device_matrix("AP", op.precision, packed, length, 1, length);
    return launch(routine, &op);
}

/* `count` matrices of `lines` runs, as the one region that spans them. Tensor cores need more than
 * cuBLAS does: every size and address a multiple of 16. */
static struct region int8_operand(const char *name, const void *data, struct extent each,
                                  int64_t stride, int64_t count)
{
    require((((uintptr_t)data | each.pitch | each.width | each.height | stride) & 15) == 0,
            cudaErrorNotSupported, "%s of an int8 product is misaligned", name);
    require(each.width > 0 && each.height > 0 && count > 0 && each.pitch >= each.width &&
                stride >= 0,
            cudaErrorInvalidValue, "%s has no valid shape", name);
    int64_t bytes = (count - 1) * stride + (each.height - 1) * each.pitch + each.width;
    struct region all =
        call_ok() ? device_region(name, data, contiguous(bytes)) : (struct region){0};
    all.extent = each;
    return all;
}

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int64_t m, int64_t n,
    int64_t k, const void *alpha, const void *A, cudaDataType Atype, int64_t lda, long long strideA,
    const void *B, cudaDataType Btype, int64_t ldb, long long strideB, const void *beta, void *C,
    cudaDataType Ctype, int64_t ldc, long long strideC, int64_t batchCount,
    cublasComputeType_t computeType, cublasGemmAlgo_t algo)
{
    struct routine routine = {__func__, PRECISION_D, handle};
    struct operation op = begin(routine, run_int8_gemm, m, n, k);
    require(transa == CUBLAS_OP_T && transb == CUBLAS_OP_N && Atype == CUDA_R_8I &&
                Btype == CUDA_R_8I && Ctype == CUDA_R_32I && computeType == CUBLAS_COMPUTE_32I &&
                algo == CUBLAS_GEMM_DEFAULT && *(const int32_t *)alpha == 1 &&
                *(const int32_t *)beta == 0,
            cudaErrorNotSupported, "only C = A^T B from int8 to int32 is simulated");
    require(strideC >= ldc * n, cudaErrorInvalidValue, "the outputs overlap");
    op.count = (int)batchCount;
    op.miscomputes = call_flaws() & SIM_WRONG_INT8;
    op.strides[0] = strideA;
    op.strides[1] = strideB;
    op.strides[2] = 4 * strideC;
    op.regions[0] = int8_operand("A", A, (struct extent){lda, k, m}, strideA, batchCount);
    op.regions[1] = int8_operand("B", B, (struct extent){ldb, k, n}, strideB, batchCount);
    op.regions[2] =
        int8_operand("C", C, (struct extent){4 * ldc, 4 * m, n}, 4 * strideC, batchCount);
    return launch(routine, &op);
}
