/* A card's rates for pinning, for copies and for each kernel by tile size. */
#include "problem.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS = 3, PANEL_TILES = 8 }; /* a time is the best of RUNS */

static void say_copy_rate(const char *what, size_t bytes, double elapsed)
{
    say("%-44s %8.2f GB/s", what, 1e-9 * (double)bytes / elapsed);
}

static void time_copies(const char *memory, double *host, double *device, int64_t count)
{
    double up = INFINITY, down = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        double start = seconds();
        upload(host, device, count);
        double middle = seconds();
        download(device, host, count);
        down = fmin(down, seconds() - middle);
        up = fmin(up, middle - start);
    }
    char what[64];
    snprintf(what, sizeof what, "upload from %s memory", memory);
    say_copy_rate(what, count * sizeof *host, up);
    snprintf(what, sizeof what, "download to %s memory", memory);
    say_copy_rate(what, count * sizeof *host, down);
}

/* Sends n x n elements to a device array with the leading dimension and back. Were they right? */
static bool time_pitched_copies(double *pinned, double *device, int64_t n, int64_t ld)
{
    size_t width = n * sizeof *pinned, pitch = ld * sizeof *pinned;
    double up = INFINITY, down = INFINITY;
    bool right = true;
    for (int run = 0; run < RUNS; run++) {
        for (int64_t i = 0; i < n * n; i++)
            pinned[i] = (double)(i + run);
        double start = seconds();
        MUST(cudaMemcpy2DAsync(device, pitch, pinned, width, width, n, cudaMemcpyHostToDevice,
                               card.stream));
        up = fmin(up, seconds_when_idle() - start);
        memset(pinned, 0, width * n);
        start = seconds();
        MUST(cudaMemcpy2DAsync(pinned, width, device, pitch, width, n, cudaMemcpyDeviceToHost,
                               card.stream));
        down = fmin(down, seconds_when_idle() - start);
        for (int64_t i = 0; i < n * n; i++)
            right &= pinned[i] == (double)(i + run);
    }
    double gigabytes = 1e-9 * (double)(width * n);
    say("tile %" PRId64 " with a pitch of %zu bytes: up %.2f GB/s, down %.2f GB/s%s", n, pitch,
        gigabytes / up, gigabytes / down, right ? "" : "  WRONG");
    return right;
}

static bool time_memory(int64_t largest)
{
    int64_t count = 4 * largest * largest;
    size_t bytes = count * sizeof(double);
    double *pageable = host_array(count), *device = device_array(count);
    void *pinned;
    memset(pageable, 1, bytes);
    time_copies("pageable", pageable, device, count);

    double start = seconds();
    MUST(cudaHostRegister(pageable, bytes, cudaHostRegisterPortable));
    say_copy_rate("pinning with cudaHostRegister", bytes, seconds() - start);
    MUST(cudaHostUnregister(pageable));
    start = seconds();
    MUST(cudaHostAlloc(&pinned, bytes, cudaHostAllocPortable));
    say_copy_rate("pinning with cudaHostAlloc", bytes, seconds() - start);
    start = seconds();
    memcpy(pinned, pageable, bytes);
    say_copy_rate("staging by one core", bytes, seconds() - start);
    time_copies("pinned", pinned, device, count);

    int64_t n = largest / 4;
    bool right = time_pitched_copies(pinned, device, n, n);
    right &= time_pitched_copies(pinned, device, n, n + 1);
    right &= time_pitched_copies(pinned, device, n, n + 8);
    MUST(cudaFreeHost(pinned));
    MUST(cudaFree(device));
    free(pageable);
    return right;
}

/* Three n x n device matrices, with room for a leading dimension of n + 1. */
struct tiles {
    int64_t n;
    double *a, *b, *c;
};

static const double one = 1, zero = 0;

static void gemm(struct tiles t)
{
    multiply(t.n, t.n, t.a, t.b, t.c);
}

static void gemm_odd(struct tiles t)
{
    multiply(t.n, t.n + 1, t.a, t.b, t.c);
}

static void syrk(struct tiles t)
{
    MUST(cublasDsyrk_64(card.blas, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, t.n, t.n, &one, t.a, t.n,
                        &zero, t.c, t.n));
}

static void trsm(struct tiles t)
{
    MUST(cublasDtrsm_64(card.blas, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T,
                        CUBLAS_DIAG_NON_UNIT, t.n, t.n, &one, t.a, t.n, t.c, t.n));
}

static void transpose(struct tiles t)
{
    MUST(cublasDgeam_64(card.blas, CUBLAS_OP_T, CUBLAS_OP_T, t.n, t.n, &one, t.a, t.n, &zero, t.a,
                        t.n, t.c, t.n));
}

static void copy_triangle(struct tiles t)
{
    MUST(cublasDtrttp(card.blas, CUBLAS_FILL_MODE_LOWER, (int)t.n, t.a, (int)t.n, t.b));
    MUST(cublasDtpttr(card.blas, CUBLAS_FILL_MODE_LOWER, (int)t.n, t.b, t.c, (int)t.n));
}

static const struct kernel {
    const char *name;
    void (*start)(struct tiles t);
    double cubes; /* flops over n^3 */
} kernels[] = {
    {"dgemm", gemm, 2},
    {"dgemm, odd leading dimension", gemm_odd, 2},
    {"dsyrk", syrk, 1},
    {"dtrsm", trsm, 1},
    {"dgeam, transposing", transpose, 0},
    {"dtrttp + dtpttr", copy_triangle, 0},
};

static void say_kernel_rate(int64_t n, const char *name, double operations, double elapsed)
{
    char rate[32] = "";
    if (operations > 0)
        snprintf(rate, sizeof rate, " %9.1f GFLOP/s", 1e-9 * operations / elapsed);
    say("tile %-5" PRId64 " %-30s %10.3f ms%s", n, name, 1e3 * elapsed, rate);
}

static void time_kernels(int64_t n)
{
    int64_t count = n * (n + 1);
    double *host = dominant_matrix(n, n + 1);
    struct tiles t = {n, device_array(count), device_array(count), device_array(count)};
    upload(host, t.a, count);
    upload(host, t.b, count);
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
        double best = INFINITY;
        for (int run = 0; run < RUNS; run++) {
            double start = seconds();
            kernels[k].start(t);
            best = fmin(best, seconds_when_idle() - start);
        }
        say_kernel_rate(n, kernels[k].name, kernels[k].cubes * pow((double)n, 3), best);
    }
    MUST(cudaFree(t.a));
    MUST(cudaFree(t.b));
    MUST(cudaFree(t.c));
    free(host);
}

static void time_factorization(enum method method, int64_t n, int tiles_high)
{
    int64_t m = n * tiles_high;
    struct factorization f = factorization_new(method, m, n);
    double *host = dominant_matrix(m, n), best = INFINITY;
    if (method == LU)
        shuffle_columns(m, n, host);
    for (int run = 0; run < RUNS; run++) {
        upload(host, f.a, m * n);
        double start = seconds();
        factorization_start(&f);
        best = fmin(best, seconds_when_idle() - start);
        MUST(factorization_info(&f));
    }
    char name[48];
    snprintf(name, sizeof name, "%s, %" PRId64 " rows", routine_of(method), m);
    say_kernel_rate(n, name, flops(method, m, n), best);
    factorization_free(&f);
    free(host);
}

int main(void)
{
    card_open();
    int64_t largest = card.simulated ? 64 : 4096;
    bool right = time_memory(largest);
    for (int64_t n = largest / 16; n <= largest; n *= 2) {
        time_kernels(n);
        time_factorization(CHOLESKY, n, 1);
        for (enum method method = QR; method <= LU; method++) {
            time_factorization(method, n, 1);
            time_factorization(method, n, PANEL_TILES);
        }
    }
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
