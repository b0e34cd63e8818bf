/* cuBLAS's and cuSOLVER's batched routines. Their arrays of pointers are in device memory, so the
 * matrices are found and checked only when the work runs. */
#include "kernels_gpu/element.h"
#include "kernels_gpu/sim/arithmetic.h"
#include "kernels_gpu/sim/cublas.h"

#include <float.h>
#include <stdlib.h>

/* Not a documented limit, but that of a grid's second and third dimensions. */
enum { MOST_MATRICES = 65535 };

/* An operation's regions. The first two are arrays of pointers. */
enum { A, B, IPIV, INFO };

static struct view matrix_of(const struct operation *op, struct region region)
{
    int64_t bytes = element_bytes(op->precision);
    return view_of(op->precision, region.data, region.extent.width / bytes, region.extent.height,
                   region.extent.pitch / bytes);
}

static int64_t span_of(struct extent extent)
{
    return (extent.height - 1) * extent.pitch + extent.width;
}

/* Its data is NULL if the pointer is a bad one. */
static struct region member(const struct operation *op, int r, int i)
{
    char *address = ((char **)op->regions[r].data)[i];
    bool aligned = (uintptr_t)address % element_bytes(op->precision) == 0;
    char *data = aligned ? device_bytes(op->device, address, span_of(op->members[r])) : NULL;
    return (struct region){data, op->members[r], NULL};
}

static int compare_starts(const void *first, const void *second)
{
    uintptr_t x = (uintptr_t)((const struct region *)first)->data;
    uintptr_t y = (uintptr_t)((const struct region *)second)->data;
    return (x > y) - (x < y);
}

/* Even matrices that are only read must lie apart here. */
static const char *broken_rule(const struct operation *op, struct region *all)
{
    int count = 0;
    for (int r = A; r <= B; r++)
        for (int i = 0; op->regions[r].data && i < op->count; i++)
            if (!(all[count++] = member(op, r, i)).data)
                return "a pointer leads to no matrix in the device's memory";
    qsort(all, count, sizeof *all, compare_starts);
    for (int i = 1; i < count; i++)
        if (all[i - 1].data + span_of(all[i - 1].extent) > all[i].data)
            return "two matrices overlap";
    return NULL;
}

/* A single routine's operation on matrix i, with `work` as its workspace. */
static struct operation single(const struct operation *op, int i, struct region work, int *info)
{
    struct operation one = *op;
    one.regions[0] = work;
    one.regions[1] = (struct region){0};
    one.regions[2] = member(op, A, i);
    one.regions[3] = (struct region){.data = (char *)info};
    return one;
}

/* cuSOLVER's manual has the other triangle as a workspace. */
static void potrf_member(const struct operation *op, int i, struct region work)
{
    struct operation one = single(op, i, work, (int *)op->regions[INFO].data + i);
    run_potrf(&one);
    struct view a = matrix_of(op, one.regions[2]);
    a = op->letters[0] == 'L' ? a : view_adjoint(a);
    for (int64_t j = 0; j < op->n; j++)
        for (int64_t row = 0; row < j; row++)
            element_set(a, row, j, NAN);
}

/* Nothing is promised of the exchanges from a zero or NaN pivot on. */
static void getrf_member(const struct operation *op, int i, struct region work)
{
    struct operation one = single(op, i, work, (int *)op->regions[INFO].data + i);
    int64_t *ipiv = (int64_t *)(work.data + work.extent.width);
    one.regions[4].data = (char *)ipiv;
    run_getrf(&one);
    bool sound = true;
    for (int64_t k = 0; k < op->n; k++) {
        sound &= element_size(matrix_of(op, one.regions[2]), k, k) > 0;
        ((int *)op->regions[IPIV].data)[i * (int64_t)op->n + k] = sound ? (int)ipiv[k] : -1;
    }
}

/* Nothing is promised of a column whose squares are out of range, nor that one with only zeros
 * under the diagonal is left as it is. */
static void geqrf_member(const struct operation *op, int i, struct region work)
{
    int info;
    struct operation one = single(op, i, work, &info);
    one.regions[4] = member(op, B, i);
    run_geqrf(&one);
    struct view a = matrix_of(op, one.regions[2]), tau = matrix_of(op, one.regions[4]);
    double least = sqrt(is_single(op->precision) ? FLT_MIN : DBL_MIN);
    for (int64_t k = 0; k < tau.rows; k++) {
        bool flips = element_get(tau, k, 0) == 0 && k + 1 < a.rows;
        for (int64_t j = k; flips && j < a.cols; j++)
            element_set(a, k, j, -element_get(a, k, j));
        if (flips)
            element_set(tau, k, 0, 2);
        if (element_size(a, k, k) < least || element_size(a, k, k) > 1 / least)
            element_set(tau, k, 0, 1);
    }
}

static void trsm_member(const struct operation *op, int i, struct region work)
{
    (void)work;
    struct operation one = *op;
    one.regions[0] = member(op, A, i);
    one.regions[1] = member(op, B, i);
    run_trsm(&one);
}

static void exchange_rows(const struct operation *op, int i, bool backward)
{
    struct view b = matrix_of(op, member(op, B, i));
    for (int64_t step = 0; step < op->m; step++) {
        int64_t k = backward ? op->m - 1 - step : step;
        int64_t row = ((const int *)op->regions[IPIV].data)[i * (int64_t)op->m + k] - 1;
        if (row < 0 || row >= op->m) {
            queue_trap("getrsBatched", "a pivot is outside its matrix");
            return;
        }
        for (int64_t j = 0; j < op->n; j++) {
            double complex kept = element_get(b, k, j);
            element_set(b, k, j, element_get(b, row, j));
            element_set(b, row, j, kept);
        }
    }
}

static void getrs_member(const struct operation *op, int i, struct region work)
{
    struct operation one = *op;
    bool plain = op->letters[2] == 'N';
    if (plain)
        exchange_rows(op, i, false);
    for (int step = 0; step < 2; step++) {
        bool lower = plain == (step == 0);
        one.letters[1] = lower ? 'L' : 'U';
        one.letters[3] = lower ? 'U' : 'N';
        trsm_member(&one, i, work);
    }
    if (!plain)
        exchange_rows(op, i, true);
}

/* A member's workspace is followed by as much again. */
static void run_members(const struct operation *op)
{
    int64_t bytes = op->n * (int64_t)sizeof(double complex);
    struct region work = {malloc(2 * bytes), contiguous(bytes), NULL};
    struct region *all = malloc(2 * (size_t)op->count * sizeof *all);
    if (!work.data || !all)
        abort();
    const char *rule = broken_rule(op, all);
    if (rule)
        queue_trap("of a batched routine", rule);
    for (int i = 0; !rule && i < op->count; i++)
        op->run_member(op, i, work);
    if (!rule && op->miscomputes)
        element_set(matrix_of(op, member(op, A, 0)), 0, 0, 3);
    free(all);
    free(work.data);
}

static struct operation begin(struct routine routine, int m, int n, int count,
                              void (*run)(const struct operation *op, int i, struct region work))
{
    call_begin(routine.name);
    require(m > 0 && n > 0 && count > 0 && count <= MOST_MATRICES, cudaErrorInvalidValue,
            "the batch has %d matrices of %d x %d", count, m, n);
    return (struct operation){.run = run_members,
                              .run_member = run,
                              .precision = routine.precision,
                              .m = m,
                              .n = n,
                              .count = count,
                              .device = call_device(),
                              .miscomputes = call_flaws() & SIM_WRONG_BATCHES};
}

static struct region array_of(const char *name, const void *address, int64_t count, int64_t bytes)
{
    require((uintptr_t)address % bytes == 0, cudaErrorMisalignedAddress, "%s is misaligned", name);
    return call_ok() ? device_region(name, address, contiguous(count * bytes)) : (struct region){0};
}

static void add_matrices(struct operation *op, int r, struct operand x, int64_t rows, int64_t cols)
{
    int64_t bytes = element_bytes(op->precision);
    require(x.ld >= rows, cudaErrorInvalidValue, "a leading dimension is too small");
    op->regions[r] = array_of("an array of pointers", x.data, op->count, sizeof(void *));
    op->members[r] = (struct extent){x.ld * bytes, rows * bytes, cols};
}

/* `info` is NULL for a routine that has none on the host. */
static cublasStatus_t launch(struct routine routine, const struct operation *op, int *info)
{
    if (info && host_region("info", info, contiguous(sizeof *info), false).data)
        *info = 0;
    queue_launch(HANDLE_CUBLAS, routine.handle, op);
    return call_end_cublas();
}

cusolverStatus_t any_potrf_batched(struct routine routine, cublasFillMode_t uplo, int n,
                                   struct operand a, int *info, int count)
{
    struct operation op = begin(routine, n, n, count, potrf_member);
    op.letters[0] = triangle_letter(uplo);
    add_matrices(&op, A, a, n, n);
    op.regions[INFO] = array_of("infoArray", info, count, sizeof *info);
    queue_launch(HANDLE_CUSOLVER, routine.handle, &op);
    return call_end_cusolver();
}

cublasStatus_t any_getrf_batched(struct routine routine, int n, struct operand a, int *ipiv,
                                 int *info, int count)
{
    struct operation op = begin(routine, n, n, count, getrf_member);
    require(!is_complex(op.precision), cudaErrorNotSupported,
            "a card's complex pivots are not LAPACK's, and are not simulated");
    add_matrices(&op, A, a, n, n);
    op.regions[IPIV] = array_of("PivotArray", ipiv, n * (int64_t)count, sizeof *ipiv);
    op.regions[INFO] = array_of("infoArray", info, count, sizeof *info);
    return launch(routine, &op, NULL);
}

cublasStatus_t any_getrs_batched(struct routine routine, int n, int nrhs, struct operand a,
                                 const int *ipiv, struct operand b, int *info, int count)
{
    struct operation op = begin(routine, n, nrhs, count, getrs_member);
    op.letters[0] = 'L';
    op.letters[2] = trans_letter(a);
    op.alpha = 1;
    add_matrices(&op, A, a, n, n);
    add_matrices(&op, B, b, n, nrhs);
    op.regions[IPIV] = array_of("devIpiv", ipiv, n * (int64_t)count, sizeof *ipiv);
    require(info, cudaErrorInvalidValue, "info is NULL");
    return launch(routine, &op, info);
}

cublasStatus_t any_geqrf_batched(struct routine routine, int m, int n, struct operand a,
                                 const void *tau, int *info, int count)
{
    struct operation op = begin(routine, m, n, count, geqrf_member);
    add_matrices(&op, A, a, m, n);
    add_matrices(&op, B, (struct operand){tau, min64(m, n), CUBLAS_OP_N}, min64(m, n), 1);
    require(info, cudaErrorInvalidValue, "info is NULL");
    return launch(routine, &op, info);
}

cublasStatus_t any_trsm_batched(struct routine routine, cublasSideMode_t side,
                                cublasFillMode_t uplo, cublasDiagType_t diag, int m, int n,
                                const void *alpha, struct operand a, struct operand b, int count)
{
    struct operation op = begin(routine, m, n, count, trsm_member);
    int64_t order = describe_trsm(&op, side, uplo, diag, alpha, a);
    add_matrices(&op, A, a, order, order);
    add_matrices(&op, B, b, m, n);
    return launch(routine, &op, NULL);
}
