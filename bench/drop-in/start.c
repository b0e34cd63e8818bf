/* A short program: it factors one matrix of order 500, through LAPACK or through the C API. */
#include <ashlar/ashlar.h>
#include <stddef.h>

enum { N = 500 };

void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t length);

int main(void)
{
    static double a[N * N]; /* min(i, j), whose factor is all ones */
    int n = N, info;
    for (int j = 0; j < n; j++)
        for (int i = j; i < n; i++)
            a[i + j * n] = j + 1;
#ifdef C_API
    info = ashlar_dpotrf(NULL, ASHLAR_COL_MAJOR, 'L', n, a, n, NULL);
#else
    dpotrf_("L", &n, a, &n, &info, 1);
#endif
    return info != 0 || a[N * N - 1] != 1;
}
