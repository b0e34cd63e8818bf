/* Nests that the tests' textbook lacks, or has only at small sizes. */
#include "cases.h"

#define MIN(x, y) ((x) < (y) ? (x) : (y))

static void three_point_stencil(PARAMETERS)
{
    VECTORS(double);
    const int length = n * m;
#pragma scop
    for (int t = 0; t < 4; t++) {
        for (int i = 1; i < length - 1; i++)
            B[i] = (A[i - 1] + A[i] + A[i + 1]) * (1.0 / 3);
        for (int i = 1; i < length - 1; i++)
            A[i] = (B[i - 1] + B[i] + B[i + 1]) * (1.0 / 3);
    }
#pragma endscop
}

/* With a constant length and no overlap, GCC vectorizes this one even at -O2. */
static void five_points(int n, float (*restrict A)[SIDE], float (*restrict C)[SIDE])
{
#pragma scop
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= 512; j++)
            C[i][j] = 0.2F * (A[i][j] + A[i - 1][j] + A[i + 1][j] + A[i][j - 1] + A[i][j + 1]);
#pragma endscop
}

static void five_point_stencil(PARAMETERS)
{
    MATRICES(float);
    five_points(n, A, C);
}

static void scaled_vector_sum(PARAMETERS)
{
    VECTORS(float);
    const int length = n * m;
#pragma scop
    for (int i = 0; i < length; i++)
        C[i] = 2 * A[i] + B[i];
#pragma endscop
}

static void matrix_vector(PARAMETERS)
{
    VECTORS(double);
#pragma scop
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < m; j++)
            sum += A[i * m + j] * B[j];
        C[i] = sum;
    }
#pragma endscop
}

static void vector_matrix(PARAMETERS)
{
    VECTORS(double);
#pragma scop
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            C[j] += B[i] * A[i * m + j];
#pragma endscop
}

static void vector_matrix_by_columns(PARAMETERS)
{
    VECTORS(double);
#pragma scop
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++)
            C[j] += B[i] * A[i * m + j];
#pragma endscop
}

static void transposition(PARAMETERS)
{
    MATRICES(double);
#pragma scop
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            C[i][j] = A[j][i];
#pragma endscop
}

/* The order of loops that suits a compiler best. */
static void product_by_rows(PARAMETERS)
{
    VECTORS(double);
#pragma scop
    for (int i = 0; i < n; i++)
        for (int p = 0; p < n; p++)
            for (int j = 0; j < m; j++)
                C[i * m + j] += A[i * n + p] * B[p * m + j];
#pragma endscop
}

static void product_of_eight_rows(PARAMETERS)
{
    MATRICES(double);
#pragma scop
    for (int i = 0; i < 8; i++)
        for (int p = 0; p < n; p++)
            for (int j = 0; j < m; j++)
                C[i][j] += A[i][p] * B[p][j];
#pragma endscop
}

static void shortest_paths(PARAMETERS)
{
    VECTORS(float);
#pragma scop
    for (int i = 0; i < n; i++)
        for (int p = 0; p < n; p++)
            for (int j = 0; j < m; j++)
                C[i * m + j] = MIN(A[i * n + p] + B[p * m + j], C[i * m + j]);
#pragma endscop
}

const struct test_case CASES[] = {{"three_point_stencil", three_point_stencil, DOUBLES},
                                  {"five_point_stencil", five_point_stencil, FLOATS},
                                  {"scaled_vector_sum", scaled_vector_sum, FLOATS},
                                  {"matrix_vector", matrix_vector, DOUBLES},
                                  {"vector_matrix", vector_matrix, DOUBLES},
                                  {"vector_matrix_by_columns", vector_matrix_by_columns, DOUBLES},
                                  {"transposition", transposition, DOUBLES},
                                  {"product_by_rows", product_by_rows, WHOLE_DOUBLES},
                                  {"product_of_eight_rows", product_of_eight_rows, WHOLE_DOUBLES},
                                  {"shortest_paths", shortest_paths, FLOATS},
                                  {0}};
