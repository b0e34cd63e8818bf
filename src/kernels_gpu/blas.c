#include "kernels_gpu/blas.h"

#include "kernels_gpu/launch.h"

#include <stdlib.h>

/* Calls the cuBLAS routine of a precision. Arrays are passed as void pointers, which suit all. */
#define TYPED_AS(precision, real_name, complex_name, ...)              \
    ((precision) == PRECISION_S   ? cublasS##real_name(__VA_ARGS__)    \
     : (precision) == PRECISION_D ? cublasD##real_name(__VA_ARGS__)    \
     : (precision) == PRECISION_C ? cublasC##complex_name(__VA_ARGS__) \
                                  : cublasZ##complex_name(__VA_ARGS__))
#define TYPED(precision, name, ...) TYPED_AS(precision, name, name, __VA_ARGS__)

enum { ONES = 1024, TRSM_LEAF = 256, WIDE_RESIDUES = 256 };

/* Complex ones. Every second element of the same memory is a real one. */
struct ones {
    cuDoubleComplex z[ONES];
    cuComplex c[ONES];
};

struct blas {
    cublasHandle_t handle;
    struct ones *ones; /* on the device */
};

/* A real number, laid out so that it is right as the real type and as the complex one. */
union scalar {
    cuComplex c;
    cuDoubleComplex z;
};

static const void *scalar(union scalar *room, enum precision precision, double value)
{
    if (is_single(precision))
        room->c = (cuComplex){(float)value, 0};
    else
        room->z = (cuDoubleComplex){value, 0};
    return room;
}

static void *elements(struct view v)
{
    return v.data;
}

static cublasOperation_t operation(struct view v)
{
    return !v.adjoint ? CUBLAS_OP_N : is_complex(v.precision) ? CUBLAS_OP_C : CUBLAS_OP_T;
}

static cublasFillMode_t stored_triangle(struct view v)
{
    return view_stored(v).shape == SHAPE_LOWER ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

static bool upload_ones(struct stream *stream)
{
    struct ones *staged = memory_allocate(&stream->failure, MEMORY_PINNED, sizeof *staged);
    if (!staged)
        return false;
    for (int i = 0; i < ONES; i++) {
        staged->z[i] = (cuDoubleComplex){1, 0};
        staged->c[i] = (cuComplex){1, 0};
    }
    stream->blas->ones = memory_allocate(&stream->failure, MEMORY_DEVICE, sizeof *staged);
    stream_copy_bytes(stream, staged, stream->blas->ones, sizeof *staged, cudaMemcpyHostToDevice);
    stream_drain(stream);
    memory_release(&stream->failure, MEMORY_PINNED, staged);
    return !stream_failure(stream);
}

bool blas_open(struct stream *stream)
{
    struct failure *failure = &stream->failure;
    struct blas *blas = stream->blas = calloc(1, sizeof *blas);
    if (!blas)
        return fail_for_memory(failure, "calloc");
    return CUBLAS_OK(failure, cublasCreate, &blas->handle) &&
           CUBLAS_OK(failure, cublasSetStream, blas->handle, stream->queue) && upload_ones(stream);
}

void blas_close(struct stream *stream, bool lapsed)
{
    struct blas *blas = stream->blas;
    if (blas && !lapsed) {
        memory_release(&stream->failure, MEMORY_DEVICE, blas->ones);
        if (blas->handle)
            CUBLAS_OK(&stream->failure, cublasDestroy, blas->handle);
    }
    free(blas);
}

void blas_gemm(const struct executor *x, double alpha, struct view a, struct view b, double beta,
               struct view c)
{
    struct stream *stream = x->stream;
    enum precision p = c.precision;
    union scalar room[2];
    if (stream_may_write(stream, "gemm", c))
        cublas_ok(&stream->failure, "cuBLAS gemm",
                  TYPED(p, gemm_64, stream->blas->handle, operation(a), operation(b), c.rows,
                        c.cols, a.cols, scalar(&room[0], p, alpha), elements(a), a.ld, elements(b),
                        b.ld, scalar(&room[1], p, beta), elements(c), c.ld));
}

void blas_herk(const struct executor *x, double alpha, struct view a, double beta, struct view c)
{
    struct stream *stream = x->stream;
    enum precision p = c.precision;
    union scalar room[2];
    if (stream_may_write(stream, "herk", c))
        cublas_ok(&stream->failure, "cuBLAS herk",
                  TYPED_AS(p, syrk_64, herk_64, stream->blas->handle, stored_triangle(c),
                           operation(a), c.rows, a.cols, scalar(&room[0], p, alpha), elements(a),
                           a.ld, scalar(&room[1], p, beta), elements(c), c.ld));
}

/* cuBLAS has faster kernels for one wide product than for a batch of them. */
void blas_multiply_residues(struct stream *stream, struct residues l, int64_t i, int64_t rows,
                            int64_t j, int64_t cols, int32_t *sums)
{
    const int32_t one = 1, zero = 0;
    int at_once = cols < WIDE_RESIDUES ? MODULI : 1;
    for (int m = 0; m < MODULI && !stream_failure(stream); m += at_once, l.bytes += l.plane)
        cublas_ok(&stream->failure, "cuBLAS int8 gemm",
                  cublasGemmStridedBatchedEx_64(
                      stream->blas->handle, CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, l.depth, &one,
                      l.bytes + i * l.pitch, CUDA_R_8I, l.pitch, l.plane, l.bytes + j * l.pitch,
                      CUDA_R_8I, l.pitch, l.plane, &zero, sums + m * rows * cols, CUDA_R_32I, rows,
                      rows * cols, at_once, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
}

static void solve_whole(const struct executor *x, struct view t, struct view b)
{
    struct stream *stream = x->stream;
    enum precision p = b.precision;
    union scalar room;
    cublasSideMode_t side = CUBLAS_SIDE_RIGHT;
    if (b.adjoint) { /* (B T^-1)^H = T^-H B^H */
        side = CUBLAS_SIDE_LEFT;
        t = view_adjoint(t);
        b = view_adjoint(b);
    }
    if (stream_may_write(stream, "trsm", b))
        cublas_ok(&stream->failure, "cuBLAS trsm",
                  TYPED(p, trsm_64, stream->blas->handle, side, stored_triangle(t), operation(t),
                        t.unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, b.rows, b.cols,
                        scalar(&room, p, 1), elements(t), t.ld, elements(b), b.ld));
}

/* cuBLAS launches several kernels for this, and beside a large product each waits for its turn. */
static void solve_by_own_kernel(const struct executor *x, struct view t, struct view b)
{
    struct grid grid = {ceil_div(b.rows, SOLVE_ROWS), SOLVE_ROWS,
                        (unsigned)ceil_div(t.cols, SOLVE_RUN)};
    LAUNCH(x->stream, solve, grid, t, b);
}

/* By halves, which leaves most of the work to gemm. One half of X T = B needs only its own block of
 * T: the first if T is upper, and the second if it is lower. */
void blas_trsm(const struct executor *x, struct view t, struct view b)
{
    bool own = x->methods & FAST_PASSES && b.precision == PRECISION_D &&
               min64(b.rows, b.cols) >= SOLVE_ROWS;
    int64_t leaf = own ? SOLVE_LANES * SOLVE_RUN : TRSM_LEAF;
    if (t.cols <= leaf || (!own && b.rows < leaf)) {
        (own ? solve_by_own_kernel : solve_whole)(x, t, b);
        return;
    }
    int64_t half = round_up(t.cols / 2, leaf / 2);
    int64_t starts[2] = {0, half}, sizes[2] = {half, t.cols - half};
    int early = t.shape == SHAPE_LOWER, late = !early;
    struct view known = view_cols(b, starts[early], sizes[early]);
    struct view rest = view_cols(b, starts[late], sizes[late]);
    struct view coupling = view_block(t, starts[early], starts[late], sizes[early], sizes[late]);
    blas_trsm(x, view_diagonal_block(t, starts[early], sizes[early]), known);
    if (b.adjoint)
        blas_gemm(x, -1, view_adjoint(coupling), view_adjoint(known), 1, view_adjoint(rest));
    else
        blas_gemm(x, -1, known, coupling, 1, rest);
    blas_trsm(x, view_diagonal_block(t, starts[late], sizes[late]), rest);
}

/* C = alpha A + beta B, where B may be exactly C. */
static void geam(struct stream *stream, double alpha, struct view a, double beta, struct view b,
                 struct view c)
{
    enum precision p = c.precision;
    union scalar room[2];
    if (stream_may_write(stream, "geam", c))
        cublas_ok(&stream->failure, "cuBLAS geam",
                  TYPED(p, geam_64, stream->blas->handle, operation(a), operation(b), a.rows,
                        a.cols, scalar(&room[0], p, alpha), elements(a), a.ld,
                        scalar(&room[1], p, beta), elements(b), b.ld, elements(c), c.ld));
}

/* By way of packed storage: these are cuBLAS's only copies that keep to a triangle. */
static void copy_triangle(const struct executor *x, struct view from, struct view to)
{
    struct stream *stream = x->stream;
    enum precision p = from.precision;
    if (from.adjoint || from.rows != from.cols)
        fail(&stream->failure, "copy", "a triangle must be square and not an adjoint");
    if (!stream_may_write(stream, "copy", to))
        return;

    /* A strict triangle is a whole one that starts one element off the diagonal. */
    cublasFillMode_t triangle = stored_triangle(from);
    int n = (int)from.rows - from.unit;
    int64_t row = from.unit && from.shape == SHAPE_LOWER;
    int64_t col = from.unit && from.shape == SHAPE_UPPER;
    void *source = view_block(from, row, col, n, n).data;
    void *target = view_block(to, row, col, n, n).data;
    void *packed = x->scratch;
    cublasHandle_t handle = stream->blas->handle;
    if (n > 0 && cublas_ok(&stream->failure, "cuBLAS trttp",
                           TYPED(p, trttp, handle, triangle, n, source, (int)from.ld, packed)))
        cublas_ok(&stream->failure, "cuBLAS tpttr",
                  TYPED(p, tpttr, handle, triangle, n, packed, target, (int)to.ld));
}

void blas_copy(const struct executor *x, struct view from, struct view to)
{
    if (from.shape == SHAPE_FULL)
        geam(x->stream, 1, from, 0, from, to);
    else
        copy_triangle(x, from, to);
}

void blas_add(const struct executor *x, double alpha, struct view from, struct view to)
{
    geam(x->stream, alpha, from, 1, to, to);
}

static void fill_row_with_ones(const struct executor *x, struct view row)
{
    enum precision p = row.precision;
    struct ones *ones = x->stream->blas->ones;
    const void *first = is_single(p) ? (void *)ones->c : (void *)ones->z;
    for (int64_t j = 0; j < row.cols; j += ONES) {
        int64_t count = min64(ONES, row.cols - j);
        blas_copy(x, view_of(p, first, 1, count, is_complex(p) ? 1 : 2), view_cols(row, j, count));
    }
}

void blas_clear(const struct executor *x, struct view a)
{
    struct stream *stream = x->stream;
    int64_t bytes = element_bytes(a.precision), width = a.rows * bytes, pitch = a.ld * bytes;
    int64_t step = pitch <= stream->max_pitch ? a.cols : 1;
    for (int64_t j = 0; j < a.cols && stream_may_write(stream, "clear", a); j += step)
        CUDA_OK(&stream->failure, cudaMemset2DAsync, a.data + j * pitch, step > 1 ? pitch : width,
                0, width, step, stream->queue);
    if (a.unit)
        fill_row_with_ones(x, diagonal_as_row(a));
}

void blas_getrf_batch(struct stream *stream, struct stack a, int *ipiv, int *info)
{
    if (!stream_failure(stream))
        cublas_ok(&stream->failure, "cuBLAS getrfBatched",
                  TYPED(a.first.precision, getrfBatched, stream->blas->handle, (int)a.first.rows,
                        a.pointers, (int)a.first.ld, ipiv, info, (int)a.count));
}

/* The `info` of these two is on the host, and only names a bad argument. */
static void check_batched(struct stream *stream, const char *call, cublasStatus_t status,
                          const int *info)
{
    if (cublas_ok(&stream->failure, call, status) && *info)
        fail(&stream->failure, call, "an argument is not valid");
}

void blas_getrs_batch(struct stream *stream, char trans, struct stack a, const int *ipiv,
                      struct stack b)
{
    int info = 0;
    a.first.adjoint = trans != 'N';
    if (!stream_failure(stream))
        check_batched(stream, "cuBLAS getrsBatched",
                      TYPED(a.first.precision, getrsBatched, stream->blas->handle,
                            trans == 'T' ? CUBLAS_OP_T : operation(a.first), (int)b.first.rows,
                            (int)b.first.cols, a.pointers, (int)a.first.ld, ipiv, b.pointers,
                            (int)b.first.ld, &info, (int)a.count),
                      &info);
}

void blas_geqrf_batch(struct stream *stream, struct stack a, struct stack tau)
{
    int info = 0;
    if (!stream_failure(stream))
        check_batched(stream, "cuBLAS geqrfBatched",
                      TYPED(a.first.precision, geqrfBatched, stream->blas->handle,
                            (int)a.first.rows, (int)a.first.cols, a.pointers, (int)a.first.ld,
                            tau.pointers, &info, (int)a.count),
                      &info);
}

void blas_trsm_batch(struct stream *stream, struct stack t, struct stack b)
{
    enum precision p = b.first.precision;
    union scalar room;
    if (!stream_failure(stream))
        cublas_ok(&stream->failure, "cuBLAS trsmBatched",
                  TYPED(p, trsmBatched, stream->blas->handle, CUBLAS_SIDE_LEFT,
                        stored_triangle(t.first), operation(t.first), CUBLAS_DIAG_NON_UNIT,
                        (int)t.first.rows, (int)b.first.cols, scalar(&room, p, 1), t.pointers,
                        (int)t.first.ld, b.pointers, (int)b.first.ld, (int)b.count));
}
