/* The built-in semirings, defined as a user's are. This file is compiled for float and double. */
#include <ashlar/scratchpad.h>

#include "kernels_cpu/precision.h"

#if !IS_COMPLEX

#define INFINITE ((real)__builtin_inf())

#define TRUTH(x) ASHLAR_SELECT((x) != 0, ASHLAR_SPLAT(1), ASHLAR_SPLAT(0))

#define ASHLAR_SEMIRING_NAME min_plus
#define ASHLAR_SEMIRING_TYPE real
#define ASHLAR_SEMIRING_ZERO INFINITE
#define ASHLAR_SEMIRING_ADD(x, y) ASHLAR_MIN(x, y)
#define ASHLAR_SEMIRING_MULTIPLY(x, y) ((x) + (y))
#define ASHLAR_SEMIRING_COMMUTATIVE
#include <ashlar/define_semiring.h>

#define ASHLAR_SEMIRING_NAME max_plus
#define ASHLAR_SEMIRING_TYPE real
#define ASHLAR_SEMIRING_ZERO (-INFINITE)
#define ASHLAR_SEMIRING_ADD(x, y) ASHLAR_MAX(x, y)
#define ASHLAR_SEMIRING_MULTIPLY(x, y) ((x) + (y))
#define ASHLAR_SEMIRING_COMMUTATIVE
#include <ashlar/define_semiring.h>

#define ASHLAR_SEMIRING_NAME max_times
#define ASHLAR_SEMIRING_TYPE real
#define ASHLAR_SEMIRING_ZERO 0
#define ASHLAR_SEMIRING_ADD(x, y) ASHLAR_MAX(x, y)
#define ASHLAR_SEMIRING_MULTIPLY(x, y) ((x) * (y))
#define ASHLAR_SEMIRING_COMMUTATIVE
#include <ashlar/define_semiring.h>

#define ASHLAR_SEMIRING_NAME min_times
#define ASHLAR_SEMIRING_TYPE real
#define ASHLAR_SEMIRING_ZERO INFINITE
#define ASHLAR_SEMIRING_ADD(x, y) ASHLAR_MIN(x, y)
#define ASHLAR_SEMIRING_MULTIPLY(x, y) ((x) * (y))
#define ASHLAR_SEMIRING_COMMUTATIVE
#include <ashlar/define_semiring.h>

#define ASHLAR_SEMIRING_NAME min_max
#define ASHLAR_SEMIRING_TYPE real
#define ASHLAR_SEMIRING_ZERO INFINITE
#define ASHLAR_SEMIRING_ADD(x, y) ASHLAR_MIN(x, y)
#define ASHLAR_SEMIRING_MULTIPLY(x, y) ASHLAR_MAX(x, y)
#define ASHLAR_SEMIRING_COMMUTATIVE
#include <ashlar/define_semiring.h>

#define ASHLAR_SEMIRING_NAME max_min
#define ASHLAR_SEMIRING_TYPE real
#define ASHLAR_SEMIRING_ZERO (-INFINITE)
#define ASHLAR_SEMIRING_ADD(x, y) ASHLAR_MAX(x, y)
#define ASHLAR_SEMIRING_MULTIPLY(x, y) ASHLAR_MIN(x, y)
#define ASHLAR_SEMIRING_COMMUTATIVE
#include <ashlar/define_semiring.h>

#define ASHLAR_SEMIRING_NAME or_and
#define ASHLAR_SEMIRING_TYPE real
#define ASHLAR_SEMIRING_ZERO 0
#define ASHLAR_SEMIRING_ADD(x, y) ASHLAR_MAX(x, y)
#define ASHLAR_SEMIRING_MULTIPLY(x, y) (TRUTH(x) * TRUTH(y))
#define ASHLAR_SEMIRING_COMMUTATIVE
#include <ashlar/define_semiring.h>

/* It is known by its address, and runs as gemm. */
static const ashlar_semiring plus_times = {sizeof plus_times, sizeof(real), NULL};

#if IS_SINGLE
const ashlar_semiring *ashlar_ssemiring(ashlar_semiring_kind kind)
#else
const ashlar_semiring *ashlar_dsemiring(ashlar_semiring_kind kind)
#endif
{
    static const ashlar_semiring *const semirings[] = {
        [ASHLAR_PLUS_TIMES] = &plus_times, [ASHLAR_MIN_PLUS] = &min_plus,
        [ASHLAR_MAX_PLUS] = &max_plus,     [ASHLAR_MAX_TIMES] = &max_times,
        [ASHLAR_MIN_TIMES] = &min_times,   [ASHLAR_MIN_MAX] = &min_max,
        [ASHLAR_MAX_MIN] = &max_min,       [ASHLAR_OR_AND] = &or_and,
    };
    return (unsigned)kind <= ASHLAR_OR_AND ? semirings[kind] : NULL;
}

#endif
