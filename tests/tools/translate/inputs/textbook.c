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

static void accumulated_product(PARAMETERS)
{
    MATRICES(double);
#pragma scop
    for (int i = 0; i < 3 * n; i++)
        for (int j = 1; j < 4 * m; j++) {
            double sum = 0;
            for (int k = 0; k < n + m; k++)
                sum += A[i][k] * B[k][j];
            C[i][j] = 2 * sum - C[i][j];
        }
#pragma endscop
}

/* `sum` is a temporary in both nests, and `largest` is a result. */
static void power_iteration(PARAMETERS)
{
    VECTORS(double);
    double sum, largest = -1;
#pragma scop
    for (int t = 0; t < 3; t++) {
        for (int i = 0; i < n; i++) {
            sum = 0;
            for (int j = 0; j < n; j++) {
                const int at = i * ld + j;
                sum += A[at] * B[j];
            }
            C[i] = sum;
        }
        for (int i = 0; i < n; i++) {
            sum = fabs(C[i]);
            if (sum > largest)
                largest = sum;
            B[i] = C[i] / 2;
        }
    }
#pragma endscop
    C[n] = largest;
}

static void seidel(PARAMETERS)
{
    MATRICES(double);
#pragma scop
    for (int t = 0; t < m; t++)
        for (int i = 1; i < 2 * n; i++)
            for (int j = 1; j < 2 * n; j++)
                A[i][j] = (A[i - 1][j - 1] + A[i - 1][j + 1] + A[i][j - 1] + A[i][j + 1] +
                           A[i + 1][j - 1] + A[i + 1][j + 1]) /
                          6;
#pragma endscop
}

static void heat_in_place(PARAMETERS)
{
    BOXES(double);
#pragma scop
    for (int t = 0; t < 2; t++)
        for (int i = 1; i < n; i++)
            for (int j = 1; j < m; j++)
                for (int k = 1; k < n; k++)
                    C[i][j][k] = (C[i - 1][j][k] + C[i + 1][j][k] + C[i][j - 1][k] +
                                  C[i][j][k + 1] + A[k][j][i]) /
                                 5;
#pragma endscop
}

static void shifted_odd_rows(PARAMETERS)
{
    MATRICES(unsigned);
#pragma scop
    for (int i = 1; i < 2 * n; i += 2)
        for (size_t j = (size_t)m; j > 0; j--) {
            const unsigned moved = C[i][j - 1];
            C[i][j - 1] = A[i][j];
            C[i][j] += 3 * moved;
        }
#pragma endscop
}

/* With m = 11 the counter passes below 0, and goes on from the top. */
static void wrapping_step(PARAMETERS)
{
    VECTORS(unsigned);
    const unsigned first = m == 11 ? 500000000 : 1200000000;
#pragma scop
    for (unsigned i = first; i > 300000000; i -= 1000000000)
        C[0] += i;
#pragma endscop
}

/* Each scalar is set in one branch, and carried by the other. */
static void carried_through_else(PARAMETERS)
{
    VECTORS(unsigned);
    unsigned run = 5, state = 7;
#pragma scop
    for (int i = 0; i < n * 9; i++) {
        if (A[i] % 4 == 0)
            run = 0;
        else
            run = run + 1;
        if (A[i] % 3 == 0)
            state = 1;
        else if (A[i] % 5 == 0)
            state = 2;
        C[i] = run + 100 * state;
    }
#pragma endscop
}

static void off_diagonal_steps(PARAMETERS)
{
    VECTORS(double);
#pragma scop
    for (int t = 0; t < 2; t++) {
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                if (i != j)
                    C[i] += A[i * ld + j] * B[j];
                else
                    C[i] /= 2;
        for (int i = 0; i < n; i++)
            B[i] = C[i] * A[t];
    }
#pragma endscop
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
                                  {"accumulated_product", accumulated_product, WHOLE_DOUBLES},
                                  {"power_iteration", power_iteration, DOUBLES},
                                  {"seidel", seidel, DOUBLES},
                                  {"heat_in_place", heat_in_place, DOUBLES},
                                  {"shifted_odd_rows", shifted_odd_rows, UNSIGNED},
                                  {"wrapping_step", wrapping_step, UNSIGNED},
                                  {"carried_through_else", carried_through_else, UNSIGNED},
                                  {"off_diagonal_steps", off_diagonal_steps, DOUBLES},
                                  {0}};
