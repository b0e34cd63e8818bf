/* Single elements of a view in host memory, in any precision. */
#ifndef ASHLAR_BASE_ELEMENT_H
#define ASHLAR_BASE_ELEMENT_H

#include "base/view.h"

#include <complex.h>
#include <math.h>

static inline void *element_address(struct view v, int64_t i, int64_t j)
{
    return v.data + (v.adjoint ? j + i * v.ld : i + j * v.ld) * element_bytes(v.precision);
}

/* Whether the view's shape and `unit` leave the element to its storage. */
static inline bool element_is_stored(struct view v, int64_t i, int64_t j)
{
    if (i == j)
        return !v.unit;
    return v.shape == SHAPE_FULL || (v.shape == SHAPE_LOWER) == (i > j);
}

static inline double complex element_get(struct view v, int64_t i, int64_t j)
{
    if (!element_is_stored(v, i, j))
        return i == j;
    const void *at = element_address(v, i, j);
    double complex value = v.precision == PRECISION_S   ? *(const float *)at
                           : v.precision == PRECISION_D ? *(const double *)at
                           : v.precision == PRECISION_C ? *(const float complex *)at
                                                        : *(const double complex *)at;
    return v.adjoint ? conj(value) : value;
}

/* The larger of the absolute values of its parts, or NaN if either is. */
static inline double element_size(struct view v, int64_t i, int64_t j)
{
    double complex z = element_get(v, i, j);
    return isunordered(creal(z), cimag(z)) ? NAN : fmax(fabs(creal(z)), fabs(cimag(z)));
}

/* Other libraries' triangular solves multiply by the reciprocals of the diagonal, given here as a
 * row. This is whether that would spoil the result. */
static inline bool needs_division(struct view diagonal)
{
    for (int64_t k = 0; k < diagonal.cols; k++)
        if (!has_safe_reciprocal(diagonal.precision, element_size(diagonal, 0, k)))
            return true;
    return false;
}

/* Of a row of pivots, as laswp takes it. */
static inline int64_t pivot_get(struct view pivots, int64_t k)
{
    return *(const pivot_offset *)element_address(pivots, 0, k);
}

static inline void pivot_set(struct view pivots, int64_t k, int64_t offset)
{
    *(pivot_offset *)element_address(pivots, 0, k) = (pivot_offset)offset;
}

/* A real precision drops the imaginary part. */
static inline void element_set(struct view v, int64_t i, int64_t j, double complex value)
{
    void *at = element_address(v, i, j);
    value = v.adjoint ? conj(value) : value;
    if (v.precision == PRECISION_S)
        *(float *)at = (float)creal(value);
    else if (v.precision == PRECISION_D)
        *(double *)at = creal(value);
    else if (v.precision == PRECISION_C)
        *(float complex *)at = (float complex)value;
    else
        *(double complex *)at = value;
}

#endif
