#include "card.h"

#include "kernels_gpu/sim/control.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

struct card card;

void must(int status, const char *call)
{
    if (status == 0)
        return;
    fprintf(stderr, "%s failed with status %d\n", call, status);
    exit(EXIT_FAILURE);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs(card.simulated ? "simulated  " : "", stdout);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout); /* a run that is cut short keeps what it had found */
}

void card_open(void)
{
    struct cudaDeviceProp properties;
    card.simulated = dlsym(RTLD_DEFAULT, SIM_CONTROL_SYMBOL) != NULL;
    MUST(cudaGetDeviceProperties(&properties, 0));
    snprintf(card.name, sizeof card.name, "%s", properties.name);
    MUST(cudaStreamCreateWithPriority(&card.stream, cudaStreamNonBlocking, 0));
    MUST(cublasCreate(&card.blas));
    MUST(cublasSetStream(card.blas, card.stream));
    MUST(cusolverDnCreate(&card.solver));
    MUST(cusolverDnSetStream(card.solver, card.stream));
    MUST(cusolverDnCreateParams(&card.params));
    say("GPU 0: %s", card.name);
}

double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double seconds_when_idle(void)
{
    MUST(cudaStreamSynchronize(card.stream));
    return seconds();
}

double *host_array(int64_t count)
{
    double *array = calloc(count + 1, sizeof *array);
    must(array == NULL, "calloc");
    return array;
}

double *device_array(int64_t count)
{
    void *array;
    MUST(cudaMalloc(&array, (count + 1) * sizeof(double)));
    return array;
}

static void copy(const void *from, void *to, size_t bytes, enum cudaMemcpyKind direction)
{
    MUST(cudaStreamSynchronize(card.stream));
    MUST(cudaMemcpy(to, from, bytes, direction));
    /* From pageable memory, cudaMemcpy may return with its last piece still on the way. */
    MUST(cudaStreamSynchronize(cudaStreamLegacy));
}

void upload(const double *from, double *to, int64_t count)
{
    copy(from, to, count * sizeof *to, cudaMemcpyHostToDevice);
}

void download(const double *from, double *to, int64_t count)
{
    copy(from, to, count * sizeof *to, cudaMemcpyDeviceToHost);
}

void multiply(int64_t n, int64_t ld, const double *a, const double *b, double *c)
{
    const double one = 1, zero = 0;
    MUST(cublasDgemm_64(card.blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, ld, b, ld, &zero, c,
                        ld));
}

struct factorization factorization_new(enum method method, int64_t m, int64_t n)
{
    struct factorization f = {.method = method, .m = m, .n = n};
    f.a = device_array(m * n);
    f.scalars = device_array(n);
    f.info = (int *)device_array(1);
    if (method == CHOLESKY)
        MUST(cusolverDnXpotrf_bufferSize(card.solver, card.params, CUBLAS_FILL_MODE_LOWER, n,
                                         CUDA_R_64F, f.a, m, CUDA_R_64F, &f.device_bytes,
                                         &f.host_bytes));
    else if (method == LU)
        MUST(cusolverDnXgetrf_bufferSize(card.solver, card.params, m, n, CUDA_R_64F, f.a, m,
                                         CUDA_R_64F, &f.device_bytes, &f.host_bytes));
    else
        MUST(cusolverDnXgeqrf_bufferSize(card.solver, card.params, m, n, CUDA_R_64F, f.a, m,
                                         CUDA_R_64F, f.scalars, CUDA_R_64F, &f.device_bytes,
                                         &f.host_bytes));
    f.device_work = device_array((int64_t)(f.device_bytes / sizeof(double)));
    f.host_work = host_array((int64_t)(f.host_bytes / sizeof(double)));
    return f;
}

void factorization_start(const struct factorization *f)
{
    if (f->method == CHOLESKY)
        MUST(cusolverDnXpotrf(card.solver, card.params, CUBLAS_FILL_MODE_LOWER, f->n, CUDA_R_64F,
                              f->a, f->m, CUDA_R_64F, f->device_work, f->device_bytes, f->host_work,
                              f->host_bytes, f->info));
    else if (f->method == LU)
        MUST(cusolverDnXgetrf(card.solver, card.params, f->m, f->n, CUDA_R_64F, f->a, f->m,
                              f->scalars, CUDA_R_64F, f->device_work, f->device_bytes, f->host_work,
                              f->host_bytes, f->info));
    else
        MUST(cusolverDnXgeqrf(card.solver, card.params, f->m, f->n, CUDA_R_64F, f->a, f->m,
                              CUDA_R_64F, f->scalars, CUDA_R_64F, f->device_work, f->device_bytes,
                              f->host_work, f->host_bytes, f->info));
}

int factorization_info(const struct factorization *f)
{
    int info;
    copy(f->info, &info, sizeof info, cudaMemcpyDeviceToHost);
    return info;
}

void factorization_free(const struct factorization *f)
{
    MUST(cudaStreamSynchronize(card.stream));
    MUST(cudaFree(f->a));
    MUST(cudaFree(f->scalars));
    MUST(cudaFree(f->info));
    MUST(cudaFree(f->device_work));
    free(f->host_work);
}

const char *routine_of(enum method method)
{
    return (const char *[]){"dpotrf", "dgeqrf", "dgetrf"}[method];
}

double flops(enum method method, int64_t m, int64_t n)
{
    double rows = (double)m, cols = (double)n;
    return method == CHOLESKY ? cols * cols * cols / 3
                              : (method == QR ? 2 : 1) * cols * cols * (rows - cols / 3);
}
