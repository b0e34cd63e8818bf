#include "tools/ashlar/matrices/matrix.h"

#include "tools/common/failure.h"

#include <float.h>
#include <stdlib.h>

struct matrix matrix_zeros(int64_t rows, int64_t columns, bool is_complex)
{
    const size_t size = is_complex ? sizeof(double complex) : sizeof(double);
    return (struct matrix){rows, columns, is_complex, allocate(rows * columns, size)};
}

void matrix_free(struct matrix *a)
{
    free(a->data);
    a->data = NULL;
}

struct matrix matrix_random(int64_t rows, int64_t columns, bool is_complex)
{
    unsigned short seed[3] = {0x4153, 0x484c, (unsigned short)columns};
    struct matrix a = matrix_zeros(rows, columns, is_complex);
    for (int64_t j = 0; j < columns; j++)
        for (int64_t i = 0; i < rows; i++)
            set_entry(&a, i, j, 2 * erand48(seed) - 1);
    return a;
}

void matrix_make_complex(struct matrix *a)
{
    if (a->is_complex)
        return;
    double *parts = a->data = reallocate(a->data, a->rows * a->columns, sizeof(double complex));
    for (int64_t k = a->rows * a->columns - 1; k >= 0; k--) {
        parts[2 * k] = parts[k];
        parts[2 * k + 1] = 0;
    }
    a->is_complex = true;
}

struct matrix matrix_adjoint(const struct matrix *a)
{
    struct matrix adjoint = matrix_zeros(a->columns, a->rows, a->is_complex);
    for (int64_t j = 0; j < a->columns; j++)
        for (int64_t i = 0; i < a->rows; i++)
            set_entry(&adjoint, j, i, conj(entry(a, i, j)));
    return adjoint;
}

double matrix_norm(const struct matrix *a)
{
    double norm = 0;
    for (int64_t j = 0; j < a->columns; j++) {
        double sum = 0;
        for (int64_t i = 0; i < a->rows; i++)
            sum += modulus(entry(a, i, j));
        if (sum > norm || isnan(sum))
            norm = sum;
    }
    return norm;
}

bool matrix_is_finite(const struct matrix *a)
{
    for (int64_t j = 0; j < a->columns; j++)
        for (int64_t i = 0; i < a->rows; i++)
            if (!is_finite(entry(a, i, j)))
                return false;
    return true;
}

bool equal_to_rounding(double complex x, double complex y, double scale)
{
    return larger_part(x - y) <= 8 * DBL_EPSILON * fmax(larger_part(x), scale);
}

/* In a computed positive definite matrix, the error of a_ij is relative to sqrt(a_ii a_jj). */
static bool mirrors(const struct matrix *a, int64_t i, int64_t j)
{
    const double complex x = entry(a, i, j), y = conj(entry(a, j, i));
    return x == y ||
           equal_to_rounding(x, y,
                             sqrt(larger_part(entry(a, i, i))) * sqrt(larger_part(entry(a, j, j))));
}

bool matrix_is_hermitian(const struct matrix *a, int64_t *row, int64_t *column)
{
    const int64_t band = 32; /* rows at a time, whose mirror images then stay in the cache */
    for (int64_t top = 0; top < a->rows; top += band)
        for (int64_t j = 0; j < top + band; j++)
            for (int64_t i = top > j ? top : j; i < top + band && i < a->rows; i++)
                if (!mirrors(a, i, j)) {
                    *row = i, *column = j;
                    return false;
                }
    return true;
}
