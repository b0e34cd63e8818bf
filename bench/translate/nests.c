/* The two nests of the translator's benchmark, as a textbook writes them. */
#include "nests.h"

double A[N][N], B[N][N], C[N][N];

void matrix_product(void)
{
#pragma scop
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            for (int p = 0; p < N; p++)
                C[i][j] += A[i][p] * B[p][j];
#pragma endscop
}

void reliable_paths(void)
{
#pragma scop
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            for (int p = 0; p < N; p++)
                C[i][j] = MAX(A[i][p] * B[p][j], C[i][j]);
#pragma endscop
}
