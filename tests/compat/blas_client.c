/* A program that knows only BLAS. Says whether each of three products is right, NaN or wrong. */
#include <math.h>
#include <stdio.h>

void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
            const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
            const double *beta, double *c, const int *ldc, size_t, size_t);

enum { N = 120 };

int main(void)
{
    static double a[N * N], c[N * N];
    const int n = N;
    const double one = 1;
    for (int call = 0; call < 3; call++) {
        for (int i = 0; i < N * N; i++)
            a[i] = c[i] = 2;
        dgemm_("n", "t", &n, &n, &n, &one, a, &n, a, &n, &one, c, &n, 1, 1);
        int right = 0, missing = 0;
        for (int i = 0; i < N * N; i++) {
            right += c[i] == 4 * N + 2;
            missing += isnan(c[i]) != 0;
        }
        puts(right == N * N ? "right" : missing == N * N ? "NaN" : "wrong");
    }
    return 0;
}
