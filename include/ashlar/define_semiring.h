/* Defines `static const ashlar_semiring NAME`, with kernels for each vector width, in a C file
 * compiled by GCC or Clang with optimisation. It may be included once for each semiring:
 *
 *     #define ASHLAR_SEMIRING_NAME hops
 *     #define ASHLAR_SEMIRING_TYPE int32_t
 *     #define ASHLAR_SEMIRING_ZERO (INT32_MAX / 2)
 *     #define ASHLAR_SEMIRING_ADD(x, y) ASHLAR_MIN(x, y)
 *     #define ASHLAR_SEMIRING_MULTIPLY(x, y) ((x) + (y))
 *     #include <ashlar/define_semiring.h>
 *
 * TYPE has 4 or 8 bytes, and ZERO is the identity of ADD. ADD's second argument is the sum so far.
 * Defining ASHLAR_SEMIRING_COMMUTATIVE, for a MULTIPLY that is, halves the code.
 *
 * For any other update c = E(c, a, b), define ASHLAR_SEMIRING_UPDATE(c, a, b) in place of the last
 * three. Its product takes no alpha or beta.
 *
 * The arguments are GNU C vectors of type ASHLAR_VECTOR, so C's operators work on them, and x[i] is
 * a lane. An expression may also use the pointer `constants`, and the macros below. */
#ifndef ASHLAR_DEFINE_SEMIRING_H
#define ASHLAR_DEFINE_SEMIRING_H

#include <ashlar/scratchpad.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define ASHLAR_VECTOR ASHLAR_OWN_(vector)
#define ASHLAR_LANES ((int64_t)(sizeof(ASHLAR_VECTOR) / sizeof(ASHLAR_SEMIRING_TYPE)))
#define ASHLAR_SPLAT(scalar) ASHLAR_OWN_(splat)(scalar)

/* In each lane, x if the comparison holds and otherwise y. */
#define ASHLAR_SELECT(comparison, x, y) ASHLAR_OWN_(select)((ASHLAR_OWN_(bits))(comparison), x, y)

/* Both give y if either is NaN. */
#define ASHLAR_MIN(x, y) ASHLAR_OWN_(extreme)(0, x, y)
#define ASHLAR_MAX(x, y) ASHLAR_OWN_(extreme)(1, x, y)

#define ASHLAR_JOIN_(a, b, c) ashlar_##a##_##b##_##c
#define ASHLAR_NAME_(a, b, c) ASHLAR_JOIN_(a, b, c)
#define ASHLAR_OWN_(part) ASHLAR_NAME_(ASHLAR_SEMIRING_NAME, part, ASHLAR_BYTES_)

#endif

#ifndef ASHLAR_SEMIRING_UPDATE
#define ASHLAR_SEMIRING_UPDATE(c, a, b) ASHLAR_SEMIRING_ADD(ASHLAR_SEMIRING_MULTIPLY(a, b), c)
#endif

/* A tile is three vectors high. COLUMNS of its columns fit in the registers. */
#define ASHLAR_BYTES_ 16
#define ASHLAR_TARGET_
#ifdef __x86_64__
#define ASHLAR_COLUMNS_ 3
#define ASHLAR_X86_(name) _mm_##name
#else
#define ASHLAR_COLUMNS_ 6
#endif
#include <ashlar/semiring_kernel.h>

#ifdef __x86_64__
#define ASHLAR_BYTES_ 32
#define ASHLAR_TARGET_ __attribute__((target("avx2,fma")))
#define ASHLAR_COLUMNS_ 4
#define ASHLAR_X86_(name) _mm256_##name
#include <ashlar/semiring_kernel.h>

#define ASHLAR_BYTES_ 64
#define ASHLAR_TARGET_ __attribute__((target("avx512f,fma")))
#define ASHLAR_COLUMNS_ 8
#define ASHLAR_X86_(name) _mm512_##name
#include <ashlar/semiring_kernel.h>
#endif

static const ashlar_semiring_kernels *ASHLAR_NAME_(ASHLAR_SEMIRING_NAME, kernels,
                                                   of)(int64_t vector_bytes)
{
#ifdef __x86_64__
    if (vector_bytes == 64)
        return &ASHLAR_NAME_(ASHLAR_SEMIRING_NAME, kernels, 64);
    if (vector_bytes == 32)
        return &ASHLAR_NAME_(ASHLAR_SEMIRING_NAME, kernels, 32);
#endif
    return vector_bytes == 16 ? &ASHLAR_NAME_(ASHLAR_SEMIRING_NAME, kernels, 16) : 0;
}

static const ashlar_semiring ASHLAR_SEMIRING_NAME = {
    sizeof(ashlar_semiring), sizeof(ASHLAR_SEMIRING_TYPE),
    ASHLAR_NAME_(ASHLAR_SEMIRING_NAME, kernels, of)};

#undef ASHLAR_SEMIRING_NAME
#undef ASHLAR_SEMIRING_TYPE
#undef ASHLAR_SEMIRING_ZERO
#undef ASHLAR_SEMIRING_ADD
#undef ASHLAR_SEMIRING_MULTIPLY
#undef ASHLAR_SEMIRING_COMMUTATIVE
#undef ASHLAR_SEMIRING_UPDATE
