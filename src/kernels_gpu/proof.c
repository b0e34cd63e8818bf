/* Runs each primitive and kernel on a small ragged problem whose answer is known. */
#include "base/element.h"
#include "kernels_gpu/blas.h"
#include "kernels_gpu/methods.h"
#include "kernels_gpu/own/kernels.h"
#include "kernels_gpu/solver.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* COLS is over LU_ORDER, so that the signed LU goes by halves. */
enum { ROWS = 45, COLS = 35, LD = 47, SLOTS = 5, SLOT_BYTES = 26 << 10, SCRATCH_BYTES = 96 << 10 };

/* Matrices that lie alike on the host and on the device, and go up and come down together. */
struct trial {
    struct executor x;
    enum precision precision;
    char *host, *device;
};

static struct view on_host(const struct trial *t, int64_t slot, int64_t rows)
{
    return view_of(t->precision, t->host + slot * SLOT_BYTES, rows, COLS, LD);
}

static struct view on_device(const struct trial *t, int64_t slot, int64_t rows)
{
    return view_of(t->precision, t->device + slot * SLOT_BYTES, rows, COLS, LD);
}

static double complex noise(const struct trial *t, int64_t i, int64_t j)
{
    double turn = (double)(i * i + 7 * i * j + 3 * j + 1);
    return (float)sin(turn) + (is_complex(t->precision) ? (float)cos(3 * turn) : 0) * I;
}

/* The first slot is noise, or with `lower` a well-conditioned triangle. The others start as noise.
 */
static double complex given(const struct trial *t, bool lower, int64_t i, int64_t j)
{
    return !lower || i > j ? noise(t, i, j) : i == j ? 16 : 0;
}

static void begin(const struct trial *t, bool lower)
{
    for (int slot = 0; slot < SLOTS; slot++)
        for (int64_t j = 0; j < COLS; j++)
            for (int64_t i = 0; i < ROWS; i++)
                element_set(on_host(t, slot, ROWS), i, j, given(t, lower && slot == 0, i, j));
    stream_copy_bytes(t->x.stream, t->host, t->device, (int64_t)SLOTS * SLOT_BYTES,
                      cudaMemcpyHostToDevice);
}

static bool end(const struct trial *t)
{
    stream_copy_bytes(t->x.stream, t->device, t->host, (int64_t)SLOTS * SLOT_BYTES,
                      cudaMemcpyDeviceToHost);
    stream_drain(t->x.stream);
    return !stream_failure(t->x.stream);
}

/* The answers have sizes up to about 16. */
static bool is_close(const struct trial *t, double complex got, double complex expected)
{
    return cabs(got - expected) <= 1024 * (is_single(t->precision) ? FLT_EPSILON : DBL_EPSILON);
}

/* L L^H by gemm and by herk, and back to L by trsm and by potrf. */
static bool level3_holds(const struct trial *t)
{
    const struct executor *x = &t->x;
    struct view l = on_device(t, 0, COLS), solved = on_device(t, 1, COLS);
    struct view factored = view_shaped(on_device(t, 2, COLS), SHAPE_LOWER);
    struct view sum = on_device(t, 3, COLS);
    begin(t, true);
    blas_gemm(x, 1, l, view_adjoint(l), 0, solved);
    blas_trsm(x, view_adjoint(view_shaped(l, SHAPE_LOWER)), solved);
    blas_herk(x, 1, l, 0, factored);
    solver_potrf(x, factored);
    blas_clear(x, view_unit(sum, SHAPE_FULL));
    blas_copy(x, view_unit(factored, SHAPE_LOWER), sum);
    blas_add(x, -1, view_adjoint(solved), sum);
    bool holds = end(t) && solver_pivot(x->stream) == 0;
    for (int64_t j = 0; j < COLS; j++) {
        for (int64_t i = 0; i < COLS; i++) {
            double complex lower = given(t, true, i, j), upper = conj(given(t, true, j, i));
            holds &=
                is_close(t, element_get(on_host(t, 2, COLS), i, j), given(t, i >= j, i, j)) &&
                is_close(t, element_get(on_host(t, 3, COLS), i, j), (i == j ? 1 : lower) - upper);
        }
    }
    return holds;
}

/* column -= V T V^H column, for the `width` reflectors from `first`. */
static void reflect(struct view v, struct view t, int64_t first, int64_t width,
                    double complex *column)
{
    double complex sums[COLS] = {0};
    for (int64_t k = first; k < first + width; k++)
        for (int64_t i = k; i < ROWS; i++)
            sums[k] += conj(element_get(v, i, k)) * column[i];
    for (int64_t k = first; k < first + width; k++) {
        double complex weight = 0;
        for (int64_t l = first; l < first + width; l++)
            weight += element_get(t, k, l) * sums[l];
        for (int64_t i = k; i < ROWS; i++)
            column[i] -= element_get(v, i, k) * weight;
    }
}

/* Whether Q R is the noise again, with T taken in blocks of this width. */
static bool restores_noise(const struct trial *t, int64_t width)
{
    struct view a = on_host(t, 0, ROWS);
    bool holds = true;
    for (int64_t j = 0; j < COLS; j++) {
        double complex column[ROWS];
        for (int64_t i = 0; i < ROWS; i++)
            column[i] = element_get(view_shaped(a, SHAPE_UPPER), i, j);
        for (int64_t first = COLS - width; first >= 0; first -= width)
            reflect(view_unit(a, SHAPE_LOWER), on_host(t, 1, COLS), first, width, column);
        for (int64_t i = 0; i < ROWS; i++)
            holds &= is_close(t, column[i], noise(t, i, j));
    }
    return holds;
}

static bool geqrf_holds(const struct trial *t)
{
    begin(t, false);
    solver_geqrf(&t->x, on_device(t, 0, ROWS), on_device(t, 1, COLS));
    return end(t) && restores_noise(t, 1);
}

static bool panel_holds(const struct trial *t)
{
    begin(t, false);
    bool taken =
        panel_geqrt(&t->x, on_device(t, 0, ROWS), on_device(t, 1, COLS), on_device(t, 2, COLS));
    bool holds = end(t) && taken && restores_noise(t, COLS);
    for (int64_t j = 0; j < COLS; j++)
        for (int64_t i = 0; i < COLS; i++)
            holds &= element_get(on_host(t, 2, COLS), i, j) ==
                     element_get(view_unit(on_host(t, 0, COLS), SHAPE_LOWER), i, j);
    return holds;
}

static void exchange_on_host(struct view a, int64_t i, int64_t other)
{
    for (int64_t j = 0; j < a.cols; j++) {
        double complex kept = element_get(a, i, j);
        element_set(a, i, j, element_get(a, other, j));
        element_set(a, other, j, kept);
    }
}

/* Whether the first slot has the LU factors of these columns of the noise, and the third their
 * pivots. No element of L may pass sqrt(2), which |re| + |im| allows. */
static bool lu_holds(const struct trial *t, int64_t cols)
{
    struct view a = on_host(t, 0, ROWS), exchanged = on_host(t, 1, ROWS);
    struct view l = view_unit(a, SHAPE_LOWER);
    bool holds = end(t);
    for (int64_t k = 0; holds && k < cols; k++) {
        int64_t row = k + pivot_get(on_host(t, 2, 1), k);
        if ((holds = row >= k && row < ROWS))
            exchange_on_host(exchanged, k, row);
    }
    for (int64_t j = 0; j < cols; j++) {
        for (int64_t i = 0; i < ROWS; i++) {
            double complex sum = 0;
            for (int64_t k = 0; k <= j; k++)
                sum += element_get(l, i, k) * element_get(a, k, j);
            holds &=
                is_close(t, sum, element_get(exchanged, i, j)) && cabs(element_get(l, i, j)) < 1.42;
        }
    }
    return holds;
}

static bool getrf_holds(const struct trial *t)
{
    begin(t, false);
    return solver_getrf(&t->x, on_device(t, 0, ROWS), on_device(t, 2, 1)) && lu_holds(t, COLS);
}

/* Only pivots that have been checked may go to laswp. The last slot goes there and back. */
static bool pivoting_holds(const struct trial *t)
{
    struct view pivots = view_cols(on_device(t, 2, 1), 0, GETF2_COLS);
    begin(t, false);
    pivoting_getf2(&t->x, view_cols(on_device(t, 0, ROWS), 0, GETF2_COLS), pivots);
    if (!lu_holds(t, GETF2_COLS))
        return false;
    pivoting_laswp(&t->x, on_device(t, 1, ROWS), pivots, false);
    pivoting_laswp(&t->x, on_device(t, 4, ROWS), pivots, false);
    pivoting_laswp(&t->x, on_device(t, 4, ROWS), pivots, true);
    bool holds = end(t);
    for (int64_t k = GETF2_COLS - 1; holds && k >= 0; k--)
        exchange_on_host(on_host(t, 1, ROWS), k, k + pivot_get(on_host(t, 2, 1), k));
    for (int64_t j = 0; j < COLS; j++)
        for (int64_t i = 0; i < ROWS; i++)
            holds &= element_get(on_host(t, 1, ROWS), i, j) == noise(t, i, j) &&
                     element_get(on_host(t, 4, ROWS), i, j) == noise(t, i, j);
    return holds;
}

/* The noise is in floats, so it goes to the other precision and back unharmed. */
static bool passes_hold(const struct trial *t)
{
    struct view a = view_shaped(on_device(t, 1, COLS), SHAPE_LOWER), other = on_device(t, 2, COLS);
    double largest[COLS], expected_norm = 0;
    other.precision ^= PRECISION_S ^ PRECISION_D;
    begin(t, false);
    passes_convert(&t->x, a, other, 4, 1);
    passes_convert(&t->x, view_shaped(other, SHAPE_LOWER), a, 0.5, 2);
    passes_largest(&t->x, a, COLS, largest);
    double norm = passes_hermitian_norm(&t->x, a);
    bool holds = end(t);
    for (int64_t j = 0; j < COLS; j++) {
        double best = 0, sum = 0;
        for (int64_t i = 0; i < COLS; i++) {
            double complex z = 2 * noise(t, max64(i, j), min64(i, j));
            holds &= element_get(on_host(t, 1, COLS), i, j) == (i < j ? noise(t, i, j) : z);
            best = i < j ? best : fmax(best, fmax(fabs(creal(z)), fabs(cimag(z))));
            sum += i == j ? fabs(creal(z)) : cabs(z);
        }
        holds &= largest[j] == best;
        expected_norm = fmax(expected_norm, sum);
    }
    return holds && is_close(t, norm, expected_norm);
}

/* The first row is scaled too far, so that its pivot must fail. */
static bool integers_hold(const struct trial *t)
{
    struct view scales = view_cols(on_device(t, 2, ROWS), 0, 1);
    struct view staged = view_cols(on_host(t, 4, ROWS), COLS, 1);
    for (int64_t i = 0; i < ROWS; i++)
        element_set(staged, i, 0, i == 0 ? 0x1p54 : i % 2 ? 0x1p51 : 0x1p50);
    begin(t, false);
    stream_upload(t->x.stream, staged, scales);
    integers_subtract_gram(&t->x, on_device(t, 0, ROWS), scales, (struct residues){0},
                           (struct view){0}, on_device(t, 1, ROWS));
    bool holds = end(t) && element_get(on_host(t, 1, ROWS), 0, 0) == -INFINITY;
    for (int64_t j = 1; j < COLS; j++) {
        for (int64_t i = 0; i < ROWS; i++) {
            double complex expected = noise(t, i, j);
            for (int64_t k = 0; i >= j && k < COLS; k++)
                expected -= noise(t, i, k) * noise(t, j, k);
            holds &= is_close(t, element_get(on_host(t, 1, ROWS), i, j), expected);
        }
    }
    return holds;
}

/* Three systems along the diagonal of the first two slots, and a spare place. */
static bool batch_holds(const struct trial *t, enum batch_routine routine)
{
    enum { ORDER = 5, SIDES = 2, COUNT = 3, STRIDE = ORDER * (LD + 1) };
    bool lower = routine == BATCH_POSV;
    struct view a = view_block(on_device(t, 0, ROWS), 0, 0, ORDER, ORDER);
    struct batch batch = {routine,
                          'N',
                          COUNT,
                          view_shaped(a, lower ? SHAPE_LOWER : SHAPE_FULL),
                          view_cols(on_device(t, 1, ORDER), 0, SIDES),
                          .stride_a = STRIDE,
                          .stride_b = STRIDE};
    int *declined = (int *)on_device(t, 2, 1).data;
    begin(t, lower);
    batches_compute(&t->x, &batch,
                    &(struct batch_notes){COUNT + 1, declined, declined + COUNT + 1, DBL_EPSILON});
    bool holds = end(t);
    for (int64_t i = 0; i < (int64_t)COUNT * ORDER; i++) {
        int64_t first = i - i % ORDER;
        for (int64_t j = first; j < first + SIDES; j++) {
            double complex sum = 0;
            for (int64_t k = first; k < first + ORDER; k++)
                sum += (lower && k > i ? conj(noise(t, k, i)) : given(t, lower, i, k)) *
                       element_get(on_host(t, 1, ROWS), k, j);
            holds &= is_close(t, sum, noise(t, i, j));
        }
    }
    return holds;
}

static bool batches_hold(const struct trial *t)
{
    return batch_holds(t, BATCH_POSV) && batch_holds(t, BATCH_GESV) && batch_holds(t, BATCH_GELS);
}

static const struct check {
    const char *name;
    unsigned method; /* those that need it, or 0 for basic primitives */
    bool (*holds)(const struct trial *t);
} checks[] = {
    {"cuBLAS's routines or potrf", 0, level3_holds},
    {"geqrf", 0, geqrf_holds},
    {"the passes over a matrix", FAST_PASSES | FAST_BATCHES, passes_hold},
    {"the pivoting kernels", FAST_PASSES | FAST_BATCHES, pivoting_holds},
    {"the triangular solve", FAST_PASSES, level3_holds},
    {"the QR panel from products", FAST_PANELS, panel_holds},
    {"getrf", FAST_PANELS, getrf_holds},
    {"the integer product", FAST_INTEGERS, integers_hold},
    {"the batched routines", FAST_BATCHES, batches_hold},
};

/* An error after which the device still works, such as the lack of a kernel for it, is the
 * method's alone. */
static void forgive(struct stream *stream)
{
    struct failure later = {0};
    if (!stream->failure.lacked_memory && CUDA_OK(&later, cudaStreamSynchronize, stream->queue))
        memset(&stream->failure, 0, sizeof stream->failure);
}

static void run_check(struct trial *t, const struct check *check, struct proof *proof)
{
    struct stream *stream = t->x.stream;
    bool holds = true;
    t->x.methods = check->method;
    for (t->precision = 0; holds && t->precision < PRECISIONS; t->precision++)
        if (check->method != FAST_INTEGERS || t->precision == PRECISION_D)
            holds = check->holds(t);
    if (holds)
        return;
    proof->sound = check->method != 0;
    proof->methods &= proof->sound ? ~check->method : 0;
    if (!*proof->cause && stream_failure(stream))
        snprintf(proof->cause, sizeof proof->cause, "%s", stream_failure(stream));
    else if (!*proof->cause)
        snprintf(proof->cause, sizeof proof->cause, "a wrong answer from %s", check->name);
    if (check->method && stream_failure(stream))
        forgive(stream);
}

bool device_prove(int device, struct proof *proof)
{
    struct stream *stream = stream_open(device, STREAM_SOLVER);
    if (!stream)
        return false;
    struct failure *failure = &stream->failure;
    struct visit visit = visit_begin(failure, device);
    int64_t bytes = (int64_t)SLOTS * SLOT_BYTES;
    struct trial t = {.x.stream = stream, .host = memory_allocate(failure, MEMORY_PINNED, bytes)};
    t.device = memory_allocate(failure, MEMORY_DEVICE, bytes + SCRATCH_BYTES);
    *proof = (struct proof){.sound = true, .methods = ALL_FAST_METHODS};
    if (t.host && t.device) {
        t.x.scratch = t.device + bytes;
        t.x.scratch_end = t.x.scratch + SCRATCH_BYTES;
        for (size_t i = 0; i < sizeof checks / sizeof *checks; i++)
            if (proof->sound && !stream_failure(stream) && !(checks[i].method & ~proof->methods))
                run_check(&t, &checks[i], proof);
    }
    bool concluded = conclude(failure);
    stream_drain(stream);
    memory_release(failure, MEMORY_DEVICE, t.device);
    memory_release(failure, MEMORY_PINNED, t.host);
    visit_end(visit);
    stream_close(stream);
    return concluded;
}
