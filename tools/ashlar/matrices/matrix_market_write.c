#include "tools/ashlar/matrices/matrix_market.h"

#include "tools/common/progress.h"

#include <float.h>
#include <inttypes.h>

void mm_write(FILE *file, const struct matrix *a)
{
    fprintf(file, "%%%%MatrixMarket matrix array %s general\n%" PRId64 " %" PRId64 "\n",
            a->is_complex ? "complex" : "real", a->rows, a->columns);
    const int64_t count = a->rows * a->columns;
    for (int64_t k = 0; k < count && !ferror(file); k++) {
        const double complex value = entry(a, k % a->rows, k / a->rows);
        fprintf(file, "%.*g", DBL_DECIMAL_DIG, creal(value));
        if (a->is_complex)
            fprintf(file, " %.*g", DBL_DECIMAL_DIG, cimag(value));
        fputc('\n', file);
        if (k % 1024 == 0)
            progress_update((double)k / (double)count);
    }
}
