/* The one header that branches on precision. A typed source is compiled four times, with
 * ASHLAR_PRECISION set to 0, 1, 2 and 3 for s, d, c and z. */
#ifndef ASHLAR_KERNELS_CPU_PRECISION_H
#define ASHLAR_KERNELS_CPU_PRECISION_H

#include <float.h>
#if __STDC_HOSTED__
#include <complex.h>
#include <math.h>
#endif

#include "base/view.h"

#define PRECISION ((enum precision)ASHLAR_PRECISION)
#define IS_SINGLE (ASHLAR_PRECISION % 2 == 0)
#define IS_COMPLEX (ASHLAR_PRECISION >= 2)

#if IS_SINGLE
typedef float real;
typedef int32_t real_bits;
#define REAL_BYTES 4
#define REAL_MIN FLT_MIN
#define REAL_MAX FLT_MAX
#define REAL_EPSILON FLT_EPSILON
#define REAL_MATH(name) __builtin_##name##f
#else
typedef double real;
typedef int64_t real_bits;
#define REAL_BYTES 8
#define REAL_MIN DBL_MIN
#define REAL_MAX DBL_MAX
#define REAL_EPSILON DBL_EPSILON
#define REAL_MATH(name) __builtin_##name
#endif

#if !IS_COMPLEX
typedef real scalar;
#elif IS_SINGLE
typedef float _Complex scalar;
#else
typedef double _Complex scalar;
#endif

/* Reals in a scalar. */
#define PARTS (IS_COMPLEX + 1)

#define PASTE_(a, b) a##_##b
#define PASTE(a, b) PASTE_(a, b)

/* A name for this precision's copy of a global: name_0 to name_3. */
#define TYPED(name) PASTE(name, ASHLAR_PRECISION)

/* A name with this precision's letter between two parts, either of which may be empty. */
#define LETTERED(before, after) TYPED(WITH_LETTER)(before, after)
#define WITH_LETTER_0(before, after) before##s##after
#define WITH_LETTER_1(before, after) before##d##after
#define WITH_LETTER_2(before, after) before##c##after
#define WITH_LETTER_3(before, after) before##z##after

static inline real re(scalar z)
{
    return REAL_MATH(creal)(z);
}

static inline real im(scalar z)
{
    return REAL_MATH(cimag)(z);
}

/* The imaginary part is dropped in a real precision. */
static inline scalar make_scalar(real real_part, real imaginary_part)
{
    union {
        real parts[2];
        scalar z;
    } u = {{real_part, imaginary_part}};
    return u.z;
}

static inline scalar conjugate(scalar z)
{
    return make_scalar(re(z), -im(z));
}

/* Without the recovery of infinities that makes C's complex product a library call. */
static inline scalar times(scalar a, scalar b)
{
    return IS_COMPLEX ? make_scalar(re(a) * re(b) - im(a) * im(b), re(a) * im(b) + im(a) * re(b))
                      : a * b;
}

static inline real squared(scalar z)
{
    return IS_COMPLEX ? re(z) * re(z) + im(z) * im(z) : re(z) * re(z);
}

/* |z|, with no library call unless its square is out of range. */
static inline double magnitude_of(scalar z)
{
    if (!IS_COMPLEX)
        return __builtin_fabs(re(z));
    double a = re(z), b = im(z), square = a * a + b * b;
    bool in_range = square > DBL_MIN / DBL_EPSILON && square <= DBL_MAX;
    return in_range ? __builtin_sqrt(square) : __builtin_hypot(a, b);
}

/* max(|re|, |im|), or NaN if either is. */
static inline real largest_part(scalar z)
{
    real a = REAL_MATH(fabs)(re(z)), b = REAL_MATH(fabs)(im(z));
    return __builtin_isgreaterequal(a, b) || __builtin_isnan(a) ? a : b;
}

/* Whether multiplying by inverse(z) is as good as dividing by z. */
static inline bool is_invertible(scalar z)
{
    return has_safe_reciprocal(PRECISION, IS_COMPLEX ? largest_part(z) : REAL_MATH(fabs)(re(z)));
}

/* By Smith's formula, where C's complex quotient is a library call. */
static inline scalar inverse(scalar z)
{
    if (!IS_COMPLEX)
        return 1 / re(z);
    bool flat = REAL_MATH(fabs)(re(z)) >= REAL_MATH(fabs)(im(z));
    real large = flat ? re(z) : im(z), small = flat ? im(z) : re(z);
    real ratio = small / large, size = 1 / (large + small * ratio);
    return flat ? make_scalar(size, -ratio * size) : make_scalar(ratio * size, -size);
}

static inline scalar *elements(struct view v)
{
    return (scalar *)v.data;
}

#endif
