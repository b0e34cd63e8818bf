/* GPU 0 driven directly, in double precision, without Ashlar. Any failure ends the program. */
#ifndef ASHLAR_BENCH_GPU_CARD_H
#define ASHLAR_BENCH_GPU_CARD_H

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <stdbool.h>
#include <stdint.h>

extern struct card {
    bool simulated;
    char name[256];
    cudaStream_t stream;
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    cusolverDnParams_t params;
} card;

void card_open(void);

/* For a CUDA, cuBLAS or cuSOLVER call, whose statuses are all 0 on success. */
#define MUST(call) must((int)(call), #call)
void must(int status, const char *call);

/* Prints a line, which starts with "simulated" if the card is. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

double seconds(void);

/* Waits for the stream, and gives the time then. */
double seconds_when_idle(void);

/* With one element to spare, so that a count may be 0 or rounded down. */
double *host_array(int64_t count);
double *device_array(int64_t count);

/* Each follows the stream's work, and is complete when it returns. */
void upload(const double *from, double *to, int64_t count);
void download(const double *from, double *to, int64_t count);

/* C = A B on the device, all n x n. It only enqueues. */
void multiply(int64_t n, int64_t ld, const double *a, const double *b, double *c);

enum method { CHOLESKY, QR, LU, METHODS };

/* cuSOLVER's factorization of a device matrix with leading dimension m, with its workspaces. */
struct factorization {
    enum method method;
    int64_t m, n;
    double *a;     /* on the device, as are the next two */
    void *scalars; /* tau, or ipiv in 64 bits */
    int *info;
    void *device_work, *host_work;
    size_t device_bytes, host_bytes;
};

struct factorization factorization_new(enum method method, int64_t m, int64_t n);
void factorization_start(const struct factorization *f);
int factorization_info(const struct factorization *f); /* waits */
void factorization_free(const struct factorization *f);

const char *routine_of(enum method method);
double flops(enum method method, int64_t m, int64_t n);

#endif
