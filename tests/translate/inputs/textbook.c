/* Nests as people write them. Every one can be translated. */
#include "cases.h"

#include <math.h>
#include <stddef.h>

#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define AT(array, i, j) array[(i)*ld + (j)]
#ifndef ROWS
#define ROWS 29
#endif

static void cleared_product(PARAMETERS)
{
    MATRICES(double);
    int i, j, k;
#pragma scop
    for (i = 0; i < 3 * n; i++)
        for (j = 0; j < 5 * m; j++) {
            C[i][j] = 0;
            for (k = 0; k < n + m; k++)
                C[i][j] += A[i][k] * B[k][j];
        }
#pragma endscop
}

/* The scale is 0 in one trial, when the product runs as plain loops after the scaling has run. */
static void scaled_product(PARAMETERS)
{
    VECTORS(double);
    const double alpha = n - 4, beta = 3;
#pragma scop
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < m; j++)
            AT(C, i, j) *= beta;
        for (int k = 0; k < ROWS; k++)
            for (int j = 0; j < m; j++)
                AT(C, i, j) += alpha * AT(A, i, k) * AT(B, k, j);
    }
#pragma endscop
}

static void reliable_paths(PARAMETERS)
{
    MATRICES(double);
#pragma scop
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < 4 * m; j++)
            for (int k = 0; k < n; k++)
                C[i][j] = MAX(C[i][j], A[i][k] * B[k][j]);
#pragma endscop
}

static void paths_past_nan(PARAMETERS)
{
    MATRICES(double);
#pragma scop
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++)
                C[i][j] = fmin(C[i][j], A[i][k] + B[k][j]);
#pragma endscop
}

static void jacobi(PARAMETERS)
{
    VECTORS(double);
    const size_t size = 2 * (size_t)n + 1;
#pragma scop
    for (int t = 0; t < 3; t++) {
        for (size_t i = 1; i < size - 1; i++)
            for (size_t j = 1; j < size - 1; j++)
                B[i * size + j] = 0.25 * (A[(i - 1) * size + j] + A[(i + 1) * size + j] +
                                          A[i * size + j - 1] + A[i * size + j + 1]);
        for (size_t i = 1; i < size - 1; i++)
            for (size_t j = 1; j < size - 1; j++)
                A[i * size + j] = B[i * size + j] + t;
    }
#pragma endscop
}

static void triangular_update(PARAMETERS)
{
    MATRICES(double);
#pragma scop
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (j <= i)
                for (int k = 0; k < m; k++)
                    C[i][j] -= A[i][k] * A[j][k];
#pragma endscop
}

static void wavefront(PARAMETERS)
{
    VECTORS(unsigned);
#pragma scop
    for (int i = 1; i <= n; ++i)
        for (int j = 1; j <= m; j += 1)
            if (B[i * SIDE + j] % 3 == 0)
                A[i * SIDE + j] = B[i * SIDE + j] + i;
            else
                A[i * SIDE + j] = 1;
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= m; j++)
            C[i * SIDE + j] = 3 * C[(i - 1) * SIDE + j] + C[i * SIDE + j - 1] + A[i * SIDE + j];
#pragma endscop
}

/* With n > m the rows run into each other. */
static void overlapping_rows(PARAMETERS)
{
    VECTORS(unsigned);
#pragma scop
    for (int i = 0; i < 9; i++)
        for (int j = 0; j < n; j++)
            A[i * m + j] = 3 * A[i * m + j] + i;
#pragma endscop
}

/* The comparison is unsigned, so the loop does not run if it starts below 0. */
static void unsigned_bound(PARAMETERS)
{
    VECTORS(unsigned);
    const unsigned end = 20;
#pragma scop
    for (unsigned i = n - 5; i < end; i++)
        A[i + 10] += B[i + 10];
#pragma endscop
}

static void overwritten_scalar(PARAMETERS)
{
    VECTORS(double);
    double scale = 2, *target = n == 4 ? &scale : A;
#pragma scop
    for (int i = 0; i < m; i++)
        target[0] += scale * B[i];
#pragma endscop
    C[0] = scale;
}

const struct test_case CASES[] = {{"cleared_product", cleared_product, WHOLE_DOUBLES},
                                  {"scaled_product", scaled_product, WHOLE_DOUBLES},
                                  {"reliable_paths", reliable_paths, DOUBLES},
                                  {"paths_past_nan", paths_past_nan, ODD_DOUBLES},
                                  {"jacobi", jacobi, DOUBLES},
                                  {"triangular_update", triangular_update, DOUBLES},
                                  {"wavefront", wavefront, UNSIGNED},
                                  {"overlapping_rows", overlapping_rows, UNSIGNED},
                                  {"unsigned_bound", unsigned_bound, UNSIGNED},
                                  {"overwritten_scalar", overwritten_scalar, DOUBLES},
                                  {0}};
