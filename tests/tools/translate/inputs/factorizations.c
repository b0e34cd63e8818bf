/* The textbook loops of dense linear algebra. Few can be tiled whole, but all have inner nests that
 * can. */
#include "cases.h"

#include <math.h>

static void cholesky_by_rows(PARAMETERS)
{
    MATRICES(double);
    int i, j, k;
#pragma scop
    for (i = 0; i < n; i++) {
        for (j = 0; j < i; j++) {
            for (k = 0; k < j; k++)
                C[i][j] -= C[i][k] * C[j][k];
            C[i][j] /= C[j][j];
        }
        for (k = 0; k < i; k++)
            C[i][i] -= C[i][k] * C[i][k];
        C[i][i] = sqrt(C[i][i]);
    }
#pragma endscop
}

static void cholesky_with_a_sum(PARAMETERS)
{
    VECTORS(double);
#pragma scop
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            double sum = A[ld * i + j];
            for (int k = 0; k < j; k++)
                sum -= C[ld * i + k] * C[ld * j + k];
            if (i == j && sum <= 0)
                return;
            C[ld * i + j] = i == j ? sqrt(sum) : sum / C[ld * j + j];
        }
#pragma endscop
}

static void cholesky_right_looking(PARAMETERS)
{
    MATRICES(double);
#pragma scop
    for (int k = 0; k < n; k++) {
        C[k][k] = sqrt(C[k][k]);
        for (int i = k + 1; i < n; i++)
            C[i][k] /= C[k][k];
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j <= i; j++)
                C[i][j] -= C[i][k] * C[j][k];
    }
#pragma endscop
}

static void lu_by_rows(PARAMETERS)
{
    MATRICES(double);
    int i, j, k;
#pragma scop
    for (i = 0; i < n; i++) {
        for (j = 0; j < i; j++) {
            for (k = 0; k < j; k++)
                C[i][j] -= C[i][k] * C[k][j];
            C[i][j] /= C[j][j];
        }
        for (j = i; j < n; j++)
            for (k = 0; k < i; k++)
                C[i][j] -= C[i][k] * C[k][j];
    }
#pragma endscop
}

static void lu_right_looking(PARAMETERS)
{
    VECTORS(double);
#pragma scop
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            C[i * ld + k] /= C[k * ld + k];
            for (int j = k + 1; j < n; j++)
                C[i * ld + j] -= C[i * ld + k] * C[k * ld + j];
        }
#pragma endscop
}

static void lu_with_pivoting(PARAMETERS)
{
    VECTORS(double);
#pragma scop
    for (int k = 0; k < n; k++) {
        int pivot = k;
        for (int i = k + 1; i < n; i++)
            if (fabs(C[i + ld * k]) > fabs(C[pivot + ld * k]))
                pivot = i;
        if (pivot != k)
            for (int j = 0; j < n; j++) {
                const double held = C[k + ld * j];
                C[k + ld * j] = C[pivot + ld * j];
                C[pivot + ld * j] = held;
            }
        for (int i = k + 1; i < n; i++)
            C[i + ld * k] /= C[k + ld * k];
        for (int j = k + 1; j < n; j++)
            for (int i = k + 1; i < n; i++)
                C[i + ld * j] -= C[i + ld * k] * C[k + ld * j];
    }
#pragma endscop
}

static void forward_substitution(PARAMETERS)
{
    MATRICES(double);
    double *x = c, *y = b;
#pragma scop
    for (int i = 0; i < n; i++) {
        x[i] = y[i];
        for (int j = 0; j < i; j++)
            x[i] -= A[i][j] * x[j];
        x[i] /= A[i][i];
    }
#pragma endscop
}

static void back_substitution_of_many(PARAMETERS)
{
    MATRICES(double);
#pragma scop
    for (int k = n - 1; k >= 0; k--) {
        for (int j = 0; j < m; j++)
            C[k][j] /= A[k][k];
        for (int i = 0; i < k; i++)
            for (int j = 0; j < m; j++)
                C[i][j] -= A[i][k] * C[k][j];
    }
#pragma endscop
}

/* A = B C */
static void gram_schmidt(PARAMETERS)
{
    MATRICES(double);
    int i, j, k;
    double norm;
#pragma scop
    for (k = 0; k < m; k++) {
        norm = 0;
        for (i = 0; i < n + m; i++)
            norm += A[i][k] * A[i][k];
        C[k][k] = sqrt(norm);
        for (i = 0; i < n + m; i++)
            B[i][k] = A[i][k] / C[k][k];
        for (j = k + 1; j < m; j++) {
            C[k][j] = 0;
            for (i = 0; i < n + m; i++)
                C[k][j] += B[i][k] * A[i][j];
            for (i = 0; i < n + m; i++)
                A[i][j] -= B[i][k] * C[k][j];
        }
    }
#pragma endscop
}

/* C = beta C + alpha A B, from the lower triangle of A */
static void symmetric_product(PARAMETERS)
{
    MATRICES(double);
    const double alpha = 1.5, beta = 0.3;
    double below;
    int i, j, k;
#pragma scop
    for (i = 0; i < n; i++)
        for (j = 0; j < m; j++) {
            below = 0;
            for (k = 0; k < i; k++) {
                C[k][j] += alpha * B[i][j] * A[i][k];
                below += B[k][j] * A[i][k];
            }
            C[i][j] = beta * C[i][j] + alpha * B[i][j] * A[i][i] + alpha * below;
        }
#pragma endscop
}

/* The lower triangle of C = beta C + alpha A A' */
static void symmetric_update(PARAMETERS)
{
    MATRICES(double);
    const double alpha = 1.5, beta = 0.3;
#pragma scop
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++)
            C[i][j] *= beta;
        for (int k = 0; k < m; k++)
            for (int j = 0; j <= i; j++)
                C[i][j] += alpha * A[i][k] * A[j][k];
    }
#pragma endscop
}

static void mirrored_gram_matrix(PARAMETERS)
{
    MATRICES(double);
#pragma scop
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++) {
            C[i][j] = 0;
            for (int k = 0; k < m; k++)
                C[i][j] += A[k][i] * A[k][j];
            C[j][i] = C[i][j];
        }
#pragma endscop
}

const struct test_case CASES[] = {
    {"cholesky_by_rows", cholesky_by_rows, DOMINANT_DOUBLES},
    {"cholesky_with_a_sum", cholesky_with_a_sum, DOMINANT_DOUBLES},
    {"cholesky_right_looking", cholesky_right_looking, DOMINANT_DOUBLES},
    {"lu_by_rows", lu_by_rows, DOMINANT_DOUBLES},
    {"lu_right_looking", lu_right_looking, DOMINANT_DOUBLES},
    {"lu_with_pivoting", lu_with_pivoting, DOUBLES},
    {"forward_substitution", forward_substitution, DOMINANT_DOUBLES},
    {"back_substitution_of_many", back_substitution_of_many, DOMINANT_DOUBLES},
    {"gram_schmidt", gram_schmidt, DOUBLES},
    {"symmetric_product", symmetric_product, DOUBLES},
    {"symmetric_update", symmetric_update, DOUBLES},
    {"mirrored_gram_matrix", mirrored_gram_matrix, DOUBLES},
    {0}};
