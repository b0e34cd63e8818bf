#include "kernels_gpu/solver.h"

#include "base/element.h"
#include "kernels_gpu/blas.h"
#include "kernels_gpu/methods.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What a solver call gives besides the matrix. */
struct report {
    int info;
    _Alignas(16) char values[]; /* tau, the diagonal of a Cholesky factor, or a kernel's results */
};

enum buffer { DEVICE_WORK, HOST_WORK, DEVICE_REPORT, HOST_REPORT, BUFFERS };

static const enum memory_kind buffer_kinds[BUFFERS] = {
    [DEVICE_WORK] = MEMORY_DEVICE,
    [HOST_WORK] = MEMORY_PAGEABLE,
    [DEVICE_REPORT] = MEMORY_DEVICE,
    [HOST_REPORT] = MEMORY_PINNED,
};

struct solver {
    cusolverDnHandle_t handle;
    cusolverDnParams_t params;
    void *buffers[BUFFERS]; /* they only grow */
    size_t bytes[BUFFERS];
    struct view diagonal; /* in the host's report, and empty once the pivot has been read */
};

static const cudaDataType data_types[PRECISIONS] = {
    [PRECISION_S] = CUDA_R_32F,
    [PRECISION_D] = CUDA_R_64F,
    [PRECISION_C] = CUDA_C_32F,
    [PRECISION_Z] = CUDA_C_64F,
};

bool solver_open(struct stream *stream)
{
    struct failure *failure = &stream->failure;
    struct solver *solver = stream->solver = calloc(1, sizeof *solver);
    if (!solver)
        return fail_for_memory(failure, "calloc");
    return CUSOLVER_OK(failure, cusolverDnCreate, &solver->handle) &&
           CUSOLVER_OK(failure, cusolverDnSetStream, solver->handle, stream->queue) &&
           CUSOLVER_OK(failure, cusolverDnCreateParams, &solver->params);
}

static void release_buffers(struct stream *stream)
{
    struct solver *solver = stream->solver;
    for (int b = 0; b < BUFFERS; b++) {
        memory_release(&stream->failure, buffer_kinds[b], solver->buffers[b]);
        solver->buffers[b] = NULL;
        solver->bytes[b] = 0;
    }
}

void solver_release(struct stream *stream)
{
    struct visit visit = visit_begin(&stream->failure, stream->device);
    release_buffers(stream);
    visit_end(visit);
}

void solver_close(struct stream *stream, bool lapsed)
{
    struct failure *failure = &stream->failure;
    struct solver *solver = stream->solver;
    if (solver && lapsed) {
        free(solver->buffers[HOST_WORK]);
    } else if (solver) {
        release_buffers(stream);
        if (solver->params)
            CUSOLVER_OK(failure, cusolverDnDestroyParams, solver->params);
        if (solver->handle)
            CUSOLVER_OK(failure, cusolverDnDestroy, solver->handle);
    }
    free(solver);
}

static bool grow(struct stream *stream, struct failure *failure, enum buffer b, size_t bytes)
{
    struct solver *solver = stream->solver;
    if (solver->buffers[b] && solver->bytes[b] >= bytes)
        return true;
    if (solver->buffers[b]) {
        /* Work in the stream may still use the old buffer. */
        CUDA_OK(failure, cudaStreamSynchronize, stream->queue);
        memory_release(failure, buffer_kinds[b], solver->buffers[b]);
    }
    solver->buffers[b] = memory_allocate(failure, buffer_kinds[b], (int64_t)bytes);
    solver->bytes[b] = solver->buffers[b] ? bytes : 0;
    return solver->buffers[b] != NULL;
}

/* With room for a double for each column, so that solver_results need not grow it. */
static int64_t report_bytes(struct view a)
{
    return (int64_t)sizeof(struct report) + a.cols * max64(element_bytes(a.precision), 8);
}

/* The report's values, as a row with one for each column of A. */
static struct view reported(const struct report *report, struct view a)
{
    return view_of(a.precision, report->values, 1, a.cols, 1);
}

static bool prepare_potrf(struct stream *stream, struct failure *failure, struct view a)
{
    struct solver *solver = stream->solver;
    cudaDataType type = data_types[a.precision];
    size_t on_device = 0, on_host = 0;
    solver->diagonal = (struct view){0};
    return CUSOLVER_OK(failure, cusolverDnXpotrf_bufferSize, solver->handle, solver->params,
                       CUBLAS_FILL_MODE_LOWER, a.cols, type, a.data, a.ld, type, &on_device,
                       &on_host) &&
           grow(stream, failure, DEVICE_WORK, on_device) &&
           grow(stream, failure, HOST_WORK, on_host) &&
           grow(stream, failure, DEVICE_REPORT, report_bytes(a)) &&
           grow(stream, failure, HOST_REPORT, report_bytes(a));
}

static bool prepare_geqrf(struct stream *stream, struct failure *failure, struct view a)
{
    struct solver *solver = stream->solver;
    cudaDataType type = data_types[a.precision];
    size_t on_device = 0, on_host = 0;
    if (!grow(stream, failure, DEVICE_REPORT, report_bytes(a)))
        return false;
    struct view tau = reported(solver->buffers[DEVICE_REPORT], a);
    return CUSOLVER_OK(failure, cusolverDnXgeqrf_bufferSize, solver->handle, solver->params, a.rows,
                       a.cols, type, a.data, a.ld, type, tau.data, type, &on_device, &on_host) &&
           grow(stream, failure, DEVICE_WORK, on_device) &&
           grow(stream, failure, HOST_WORK, on_host);
}

/* For the report of getrf: the diagonal, and then ipiv. */
static int64_t getrf_doubles(struct view a)
{
    return 3 * a.cols;
}

static bool prepare_getrf(struct stream *stream, struct failure *failure, struct view a)
{
    struct solver *solver = stream->solver;
    cudaDataType type = data_types[a.precision];
    size_t on_device = 0, on_host = 0;
    int64_t bytes = report_bytes(view_of(PRECISION_D, NULL, 1, getrf_doubles(a), 1));
    return CUSOLVER_OK(failure, cusolverDnXgetrf_bufferSize, solver->handle, solver->params, a.rows,
                       a.cols, type, a.data, a.ld, type, &on_device, &on_host) &&
           grow(stream, failure, DEVICE_WORK, on_device) &&
           grow(stream, failure, HOST_WORK, on_host) &&
           grow(stream, failure, DEVICE_REPORT, bytes) && grow(stream, failure, HOST_REPORT, bytes);
}

/* A matrix to ask for workspace with. The queries read no elements. */
static struct view specimen(enum precision precision, int64_t rows, int64_t cols)
{
    return view_of(precision, NULL, rows, cols, padded_ld(precision, rows));
}

/* A failure here does not stick to the stream, which may serve a smaller problem later. */
int64_t solver_reserve(struct stream *stream, enum precision precision, int64_t rows, int64_t cols,
                       bool pivots)
{
    struct failure failure = {0};
    struct visit visit = visit_begin(&failure, stream->device);
    if (!stream->solver)
        fail(&failure, "reserve_solver", "this is not a solver stream");
    else if (!failure_text(&failure) &&
             prepare_potrf(stream, &failure, specimen(precision, cols, cols)) && rows > 0)
        (pivots ? prepare_getrf : prepare_geqrf)(stream, &failure, specimen(precision, rows, cols));
    visit_end(visit);
    if (!conclude(&failure) || !stream->solver)
        return -1;
    return (int64_t)(stream->solver->bytes[DEVICE_WORK] + stream->solver->bytes[DEVICE_REPORT]);
}

static bool ready(struct stream *stream, const char *call, struct view a)
{
    if (!stream->solver)
        return fail(&stream->failure, call, "this is not a solver stream");
    return stream_may_write(stream, call, a);
}

int64_t solver_potrf(const struct executor *x, struct view a)
{
    struct stream *stream = x->stream;
    if (!ready(stream, "potrf", a) || !prepare_potrf(stream, &stream->failure, a))
        return 0;
    struct solver *solver = stream->solver;
    struct report *report = solver->buffers[DEVICE_REPORT];
    cudaDataType type = data_types[a.precision];
    CUSOLVER_OK(&stream->failure, cusolverDnXpotrf, solver->handle, solver->params,
                CUBLAS_FILL_MODE_LOWER, a.cols, type, a.data, a.ld, type,
                solver->buffers[DEVICE_WORK], solver->bytes[DEVICE_WORK],
                solver->buffers[HOST_WORK], solver->bytes[HOST_WORK], &report->info);

    /* cuSOLVER takes NaN for a good pivot, so the diagonal comes down with info. */
    blas_copy(x, diagonal_as_row(a), reported(report, a));
    stream_copy_bytes(stream, report, solver->buffers[HOST_REPORT], report_bytes(a),
                      cudaMemcpyDeviceToHost);
    if (!stream_failure(stream))
        solver->diagonal = reported(solver->buffers[HOST_REPORT], a);
    return 0;
}

#define POTRF_BATCHED(letter)                                                              \
    cusolverDn##letter##potrfBatched(stream->solver->handle, CUBLAS_FILL_MODE_LOWER,       \
                                     (int)a.first.rows, a.pointers, (int)a.first.ld, info, \
                                     (int)a.count)

void solver_potrf_batch(struct stream *stream, struct stack a, int *info)
{
    enum precision p = a.first.precision;
    if (ready(stream, "potrfBatched", a.first))
        cusolver_ok(&stream->failure, "cuSOLVER potrfBatched",
                    p == PRECISION_S   ? POTRF_BATCHED(S)
                    : p == PRECISION_D ? POTRF_BATCHED(D)
                    : p == PRECISION_C ? POTRF_BATCHED(C)
                                       : POTRF_BATCHED(Z));
}

int64_t solver_pivot(struct stream *stream)
{
    struct solver *solver = stream->solver;
    if (!solver || view_is_empty(solver->diagonal))
        return 0;
    struct view diagonal = solver->diagonal;
    const struct report *report = solver->buffers[HOST_REPORT];
    solver->diagonal = (struct view){0};
    for (int64_t k = 1; k <= diagonal.cols; k++)
        if (k == report->info || !(creal(element_get(diagonal, 0, k - 1)) > 0))
            return k;
    return 0;
}

void solver_geqrf(const struct executor *x, struct view a, struct view t)
{
    struct stream *stream = x->stream;
    if (!ready(stream, "geqrf", a) || !prepare_geqrf(stream, &stream->failure, a))
        return;
    struct solver *solver = stream->solver;
    struct report *report = solver->buffers[DEVICE_REPORT];
    struct view tau = reported(report, a);
    cudaDataType type = data_types[a.precision];
    CUSOLVER_OK(&stream->failure, cusolverDnXgeqrf, solver->handle, solver->params, a.rows, a.cols,
                type, a.data, a.ld, type, tau.data, type, solver->buffers[DEVICE_WORK],
                solver->bytes[DEVICE_WORK], solver->buffers[HOST_WORK], solver->bytes[HOST_WORK],
                &report->info);
    blas_copy(x, tau, view_cols(diagonal_as_row(t), 0, a.cols));
}

/* cuSOLVER puts zeros in the place of NaN, and fills a column with infinities where its pivot has
 * no reciprocal. An overflow within the panel reaches a pivot, so the diagonal shows it. */
bool solver_getrf(const struct executor *outer, struct view a, struct view pivots)
{
    struct executor x = *outer;
    struct stream *stream = x.stream;
    struct view kept = scratch_view(&x, a.precision, a.rows, a.cols);
    if (x.scratch > x.scratch_end || !ready(stream, "getrf", a))
        return false;
    double largest;
    passes_largest(&x, a, 1, &largest);
    if (!isfinite(largest) || !prepare_getrf(stream, &stream->failure, a))
        return false;
    struct solver *solver = stream->solver;
    struct report *report = solver->buffers[DEVICE_REPORT], *pinned = solver->buffers[HOST_REPORT];
    cudaDataType type = data_types[a.precision];
    blas_copy(&x, a, kept);
    CUSOLVER_OK(&stream->failure, cusolverDnXgetrf, solver->handle, solver->params, a.rows, a.cols,
                type, a.data, a.ld, (int64_t *)report->values + 2 * a.cols, type,
                solver->buffers[DEVICE_WORK], solver->bytes[DEVICE_WORK],
                solver->buffers[HOST_WORK], solver->bytes[HOST_WORK], &report->info);
    blas_copy(&x, diagonal_as_row(a), reported(report, a));
    bool sound = solver_collect(stream, getrf_doubles(a)) && !needs_division(reported(pinned, a));
    const int64_t *ipiv = (const int64_t *)pinned->values + 2 * a.cols;
    for (int64_t k = 0; sound && k < a.cols; k++) {
        sound = ipiv[k] > k && ipiv[k] <= a.rows;
        pivot_set(reported(pinned, a), k, ipiv[k] - (k + 1));
    }
    if (!sound) {
        blas_copy(&x, kept, a);
        return false;
    }
    stream_upload(stream, reported(pinned, a), pivots);
    return true;
}

struct view solver_results(struct stream *stream, int64_t count)
{
    struct view row = view_of(PRECISION_D, NULL, 1, count, 1);
    if (ready(stream, "a pass", row) &&
        grow(stream, &stream->failure, DEVICE_REPORT, report_bytes(row)) &&
        grow(stream, &stream->failure, HOST_REPORT, report_bytes(row)))
        return reported(stream->solver->buffers[DEVICE_REPORT], row);
    return row;
}

const double *solver_collect(struct stream *stream, int64_t count)
{
    if (stream_failure(stream))
        return NULL;
    const struct report *from = stream->solver->buffers[DEVICE_REPORT];
    struct report *to = stream->solver->buffers[HOST_REPORT];
    stream_copy_bytes(stream, from->values, to->values, count * (int64_t)sizeof(double),
                      cudaMemcpyDeviceToHost);
    stream_drain(stream);
    return stream_failure(stream) ? NULL : (const double *)to->values;
}

static int64_t doubles_in(struct view v)
{
    return ceil_div((int64_t)view_bytes(v), sizeof(double));
}

struct view solver_stage(const struct executor *x, struct view v)
{
    struct stream *stream = x->stream;
    int64_t bytes = doubles_in(v) * (int64_t)sizeof(double);
    struct view staged =
        view_of(v.precision, solver_results(stream, doubles_in(v)).data, v.rows, v.cols, v.rows);
    if (stream_failure(stream))
        return staged;
    struct report *pinned = stream->solver->buffers[HOST_REPORT];
    memset(pinned->values, 0, bytes);
    memcpy(pinned->values, v.data, (size_t)view_bytes(v));
    stream_copy_bytes(stream, pinned->values, staged.data, bytes, cudaMemcpyHostToDevice);
    return staged;
}

void solver_solve_vector(const struct executor *x, struct view t, struct view v)
{
    blas_trsm(x, view_adjoint(t), view_adjoint(solver_stage(x, v)));
    const double *solved = solver_collect(x->stream, doubles_in(v));
    if (solved)
        memcpy(v.data, solved, (size_t)view_bytes(v));
}
