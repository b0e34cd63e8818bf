/* timer product|paths SECONDS [BLAS.so]: prints the best rate of a nest, or of the library's dgemm,
 * in 10^9 operations a second. A wrong result gives exit code 1. */
#include "nests.h"

#include <dlfcn.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void (*dgemm)(int, int, int, int, int, int, double, const double *, int, const double *, int,
                     double, double *, int);

static void library_product(void)
{
    enum { ROW_MAJOR = 101, PLAIN = 111 };
    dgemm(ROW_MAJOR, PLAIN, PLAIN, N, N, N, 1, *A, N, *B, N, 1, *C, N);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* One element of every row and column, from a C that was 0. */
static bool is_right(bool paths)
{
    for (int i = 0; i < N; i++) {
        const int j = N - 1 - i;
        double c = 0;
        for (int p = 0; p < N; p++)
            c = paths ? MAX(A[i][p] * B[p][j], c) : c + A[i][p] * B[p][j];
        if (!(fabs(C[i][j] - c) <= (paths ? 0 : 0x1p-52 * N * c)))
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    const bool paths = strcmp(argv[1], "paths") == 0;
    void (*nest)(void) = paths ? reliable_paths : matrix_product;
    if (argc > 3) {
        void *library = dlopen(argv[3], RTLD_NOW);
        if (!library || !(*(void **)&dgemm = dlsym(library, "cblas_dgemm"))) {
            fprintf(stderr, "%s\n", dlerror());
            return 2;
        }
        nest = library_product;
    }
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            A[i][j] = drand48(), B[i][j] = drand48();
    double best = INFINITY;
    const double end = now() + strtod(argv[2], NULL);
    do {
        memset(C, 0, sizeof C);
        const double start = now();
        nest();
        best = fmin(best, now() - start);
    } while (now() < end);
    printf("%g\n", 2e-9 * N * N * N / best);
    return !is_right(paths);
}
