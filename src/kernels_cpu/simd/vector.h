/* The vector layer that the typed kernels are written over.
 *
 * The build names an instruction set in ASHLAR_ISA, and its header in ASHLAR_ISA_HEADER. That
 * gives:
 *
 *     vec, VECTOR_BYTES           a GNU C vector of reals, so that + and * work
 *     vec_fma(a, b, c)            a b + c
 *     lanes_of(bits)              a lane_mask from the low bits, one for each lane
 *     vec_load_masked, vec_store_masked    which touch no other lane's memory, and load zeros there
 *     TILE_REAL_COLS              columns of three vectors that the registers can accumulate
 *     BLOCK_DEPTH, BLOCK_BYTES    the depth and size of a block of A that stays in the L2 cache
 *     LAST_RESORT                 true, if the kernels are not worth compiling for each layout
 */
#ifndef ASHLAR_KERNELS_CPU_SIMD_VECTOR_H
#define ASHLAR_KERNELS_CPU_SIMD_VECTOR_H

#include "kernels_cpu/precision.h"

#include ASHLAR_ISA_HEADER

#ifndef LAST_RESORT
#define LAST_RESORT false
#endif

/* A name for this instruction set's and precision's copy of a global. */
#define VARIANT(name) TYPED(PASTE(name, ASHLAR_ISA))

/* For a body whose constant arguments select its registers. */
#ifdef ASHLAR_UNSPECIALIZED
#define SPECIALIZED static inline
#define UNROLLED
#else
#define SPECIALIZED static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#endif

#define LANES (VECTOR_BYTES / REAL_BYTES)

/* Scalars in a vector. */
#define WIDTH (LANES / PARTS)

#if LANES == 2
#define EACH_LANE(f) f(0), f(1)
#elif LANES == 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#elif LANES == 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define EACH_LANE(f)                                                                               \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#endif

/* A vector's bits, and the result of comparing two. */
typedef real_bits vec_bits __attribute__((vector_size(VECTOR_BYTES)));

/* Lane i of the result is lane f(i) of a and b laid end to end. */
#ifdef __clang__
#define SHUFFLE(a, b, f) __builtin_shufflevector(a, b, EACH_LANE(f))
#else
#define SHUFFLE(a, b, f) __builtin_shuffle(a, b, (vec_bits){EACH_LANE(f)})
#endif

#define ITSELF(i) (i)
#define OTHER_PART(i) ((i) ^ 1)
#define ALTERNATE(i) ((i) % 2 ? (i) + LANES : (i))
#define EVENS(i) ((i) / PARTS * 2 * PARTS + (i) % PARTS)
#define ODDS(i) (EVENS(i) + PARTS)

typedef real unaligned_vec __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

static inline vec vec_load(const void *p)
{
    return *(const unaligned_vec *)p;
}

static inline void vec_store(void *p, vec v)
{
    *(unaligned_vec *)p = v;
}

/* Keeps the compiler from loading the vector again for each of its uses. */
static inline vec vec_in_register(vec v)
{
#ifdef __AVX__
    __asm__("" : "+v"(v));
#endif
    return v;
}

static inline vec vec_zero(void)
{
    return (vec){0};
}

static inline vec vec_splat(real x)
{
    return x - vec_zero();
}

static inline vec vec_abs(vec v)
{
    return (vec)((vec_bits)v & ~(vec_bits)-vec_zero());
}

/* b, unless a is greater. */
static inline vec vec_max(vec a, vec b)
{
#ifdef INTRINSIC
    return INTRINSIC(max)(a, b);
#else
    return (vec)((vec_bits)b ^ (((vec_bits)a ^ (vec_bits)b) & (a > b)));
#endif
}

static inline vec vec_sqrt(vec v)
{
#ifdef INTRINSIC
    return INTRINSIC(sqrt)(v);
#else
#define ROOT_OF_LANE(i) REAL_MATH(sqrt)(v[i])
    return (vec){EACH_LANE(ROOT_OF_LANE)};
#endif
}

/* Bit i is lane i's sign. */
static inline unsigned vec_signs(vec_bits v)
{
#if VECTOR_BYTES == 32
    return INTRINSIC(movemask)((vec)v);
#else
    unsigned signs = 0;
    for (int i = 0; i < LANES; i++)
        signs |= (unsigned)(v[i] < 0) << i;
    return signs;
#endif
}

/* (even, odd, even, odd, ...) */
static inline vec vec_pairs(real even, real odd)
{
    return SHUFFLE(vec_splat(even), vec_splat(odd), ALTERNATE);
}

static inline vec vec_swap_parts(vec v)
{
    return SHUFFLE(v, v, OTHER_PART);
}

static inline vec vec_conjugate(vec v)
{
    return IS_COMPLEX ? v * vec_pairs(1, -1) : v;
}

/* v z + sum */
static inline vec vec_scale_add(vec v, scalar z, vec sum)
{
    sum = vec_fma(v, vec_splat(re(z)), sum);
    return IS_COMPLEX ? vec_fma(vec_swap_parts(v), vec_pairs(-im(z), im(z)), sum) : sum;
}

static inline vec vec_scale(vec v, scalar z)
{
    vec product = v * re(z);
    return IS_COMPLEX ? vec_fma(vec_swap_parts(v), vec_pairs(-im(z), im(z)), product) : product;
}

/* Scalars first <= i < end of a vector, for any two integers. */
static inline lane_mask scalars_between(int64_t first, int64_t end)
{
    uint64_t below_first = (UINT64_C(1) << min64(max64(first, 0), WIDTH) * PARTS) - 1;
    uint64_t below_end = (UINT64_C(1) << min64(max64(end, 0), WIDTH) * PARTS) - 1;
    return lanes_of(below_end & ~below_first);
}

/* All bits set in the scalars from `first` on. */
static inline vec_bits lanes_from(int64_t first)
{
    return (vec_bits){EACH_LANE(ITSELF)} >= (real_bits)(first * PARTS);
}

/* The sums of neighbouring scalars: a's, then b's. */
static inline vec vec_fold(vec a, vec b)
{
    return SHUFFLE(a, b, EVENS) + SHUFFLE(a, b, ODDS);
}

/* Folds n vectors' sums into the first n scalars of v, laid end to end. */
SPECIALIZED void fold_sums(vec *v, int n)
{
    UNROLLED
    for (int terms = WIDTH; terms > 1; terms /= 2, n = (n + 1) / 2) {
        UNROLLED
        for (int i = 0; i < n; i += 2)
            v[i / 2] = vec_fold(v[i], v[i + 1 < n ? i + 1 : i]);
    }
}

static inline scalar vec_sum(vec v)
{
    UNROLLED
    for (int left = WIDTH; left > 1; left /= 2)
        v = vec_fold(v, v);
    return make_scalar(v[0], v[1]);
}

/* The terms of a^H b, from the lane-wise sums of a b and, if complex, of swap_parts(a) b. */
static inline vec vec_dot_terms(const vec sum[PARTS])
{
    if (!IS_COMPLEX)
        return sum[0];
    vec straight = sum[0] + vec_swap_parts(sum[0]);
    vec crossed = sum[PARTS - 1] - vec_swap_parts(sum[PARTS - 1]);
    return SHUFFLE(straight, crossed, ALTERNATE);
}

/* Within each GROUP of lanes, interleaves the UNITs of the low halves, or of the high ones. */
#define ZIP_LOW(i) \
    ((i) / UNIT % 2 * LANES + (i) / GROUP * GROUP + (i) % GROUP / UNIT / 2 * UNIT + (i) % UNIT)
#define ZIP_HIGH(i) (ZIP_LOW(i) + GROUP / 2)

/* Zips the vectors that are d apart, taking `parts` reals as a scalar. It moves blocks of d scalars
 * if those have 16 bytes or more, and otherwise single scalars within each 16 bytes. Either is one
 * instruction with AVX2, where a zip of whole vectors takes three. */
#define ZIP_ROWS(v, d, parts)                                                \
    do {                                                                     \
        enum {                                                               \
            UNIT = (d) * (parts)*REAL_BYTES >= 16 ? (d) * (parts) : (parts), \
            GROUP = UNIT * REAL_BYTES >= 16 ? 2 * UNIT : 16 / REAL_BYTES     \
        };                                                                   \
        UNROLLED                                                             \
        for (int pair = 0; pair < LANES / (parts) / 2; pair++) {             \
            int row = pair + pair / (d) * (d);                               \
            vec upper = (v)[row], lower = (v)[row + (d)];                    \
            (v)[row] = SHUFFLE(upper, lower, ZIP_LOW);                       \
            (v)[row + (d)] = SHUFFLE(upper, lower, ZIP_HIGH);                \
        }                                                                    \
    } while (0)

SPECIALIZED void vec_transpose(vec v[WIDTH])
{
#if WIDTH > 8
    ZIP_ROWS(v, 8, PARTS);
#endif
#if WIDTH > 4
    ZIP_ROWS(v, 4, PARTS);
#endif
#if WIDTH > 2
    ZIP_ROWS(v, 2, PARTS);
#endif
#if WIDTH > 1
    ZIP_ROWS(v, 1, PARTS);
#endif
    (void)v;
}

SPECIALIZED void vec_transpose_reals(vec v[LANES])
{
#if LANES > 8
    ZIP_ROWS(v, 8, 1);
#endif
#if LANES > 4
    ZIP_ROWS(v, 4, 1);
#endif
#if LANES > 2
    ZIP_ROWS(v, 2, 1);
#endif
    ZIP_ROWS(v, 1, 1);
}

#endif
