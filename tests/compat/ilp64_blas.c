/* As much of a BLAS with 64-bit integers as it takes to be recognised. */
#include <math.h>
#include <stdint.h>

__attribute__((visibility("default"))) int64_t idamax_(const int64_t *n, const double *x,
                                                       const int64_t *step);

int64_t idamax_(const int64_t *n, const double *x, const int64_t *step)
{
    int64_t largest = 0;
    for (int64_t i = 1; i < *n; i++)
        if (fabs(x[i * *step]) > fabs(x[largest * *step]))
            largest = i;
    return *n > 0 ? largest + 1 : 0;
}
