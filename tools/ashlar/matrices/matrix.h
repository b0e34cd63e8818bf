/* Dense column-major matrices of real or complex doubles. Entries are read and written as complex
 * numbers, so that one loop serves both kinds. */
#ifndef ASHLAR_TOOLS_ASHLAR_MATRICES_MATRIX_H
#define ASHLAR_TOOLS_ASHLAR_MATRICES_MATRIX_H

#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

struct matrix {
    int64_t rows, columns;
    bool is_complex;
    void *data;
};

static inline double complex entry(const struct matrix *a, int64_t i, int64_t j)
{
    const int64_t k = i + j * a->rows;
    return a->is_complex ? ((double complex *)a->data)[k] : ((double *)a->data)[k];
}

/* Of row i's first entry. */
static inline void *address_of(const struct matrix *a, int64_t i)
{
    return (double *)a->data + (a->is_complex ? 2 * i : i);
}

/* A real matrix takes the real part. */
static inline void set_entry(struct matrix *a, int64_t i, int64_t j, double complex value)
{
    const int64_t k = i + j * a->rows;
    if (a->is_complex)
        ((double complex *)a->data)[k] = value;
    else
        ((double *)a->data)[k] = creal(value);
}

/* Keeps signed zeros and infinities, which re + im * I does not. */
static inline double complex make_complex(double re, double im)
{
    return __builtin_complex(re, im);
}

static inline double complex times_power_of_two(double complex z, int exponent)
{
    const double re = creal(z), im = cimag(z);
    return make_complex(re == 0 ? 0 : ldexp(re, exponent), im == 0 ? 0 : ldexp(im, exponent));
}

static inline double modulus(double complex z)
{
    return cimag(z) == 0 ? fabs(creal(z)) : cabs(z);
}

/* max(|re|, |im|), which unlike the modulus cannot overflow. */
static inline double larger_part(double complex z)
{
    return fabs(creal(z)) < fabs(cimag(z)) ? fabs(cimag(z)) : fabs(creal(z));
}

static inline bool is_finite(double complex z)
{
    return isfinite(creal(z)) && isfinite(cimag(z));
}

static inline int64_t leading_dimension(const struct matrix *a)
{
    return a->rows > 0 ? a->rows : 1;
}

/* A function that returns a matrix makes a new one, to be given to matrix_free. */
struct matrix matrix_zeros(int64_t rows, int64_t columns, bool is_complex);
void matrix_free(struct matrix *a);

/* Real entries, uniform in [-1, 1) and the same in every run. */
struct matrix matrix_random(int64_t rows, int64_t columns, bool is_complex);

/* In place, unless it is so already. */
void matrix_make_complex(struct matrix *a);

struct matrix matrix_adjoint(const struct matrix *a);

/* The 1-norm: NaN if any entry is. */
double matrix_norm(const struct matrix *a);

bool matrix_is_finite(const struct matrix *a);

/* Whether a square matrix is Hermitian up to rounding. If not, entry (*row, *column) is not the
 * conjugate of its mirror image. */
bool matrix_is_hermitian(const struct matrix *a, int64_t *row, int64_t *column);

/* Whether x and y differ by no more than the rounding errors in numbers of their size or of
 * `scale`. */
bool equal_to_rounding(double complex x, double complex y, double scale);

#endif
