/* The body of every semiring's kernels, for one vector width. Only define_semiring.h includes it.
 */

#define ASHLAR_INLINE_ static inline __attribute__((always_inline, unused)) ASHLAR_TARGET_
#define ASHLAR_UNROLLED_ _Pragma("GCC unroll 16")
#define ASHLAR_ELEMENT_ ASHLAR_SEMIRING_TYPE

typedef ASHLAR_ELEMENT_ ASHLAR_VECTOR __attribute__((vector_size(ASHLAR_BYTES_)));
typedef ASHLAR_ELEMENT_ ASHLAR_OWN_(unaligned)
    __attribute__((vector_size(ASHLAR_BYTES_), aligned(1), may_alias));
typedef __typeof__((ASHLAR_VECTOR){0} < (ASHLAR_VECTOR){1}) ASHLAR_OWN_(bits);

#define ASHLAR_AT_(address) (*(ASHLAR_OWN_(unaligned) *)(address))

ASHLAR_INLINE_ ASHLAR_VECTOR ASHLAR_OWN_(splat)(ASHLAR_ELEMENT_ x)
{
    return x - (ASHLAR_VECTOR){0};
}

ASHLAR_INLINE_ ASHLAR_VECTOR ASHLAR_OWN_(select)(ASHLAR_OWN_(bits) mask, ASHLAR_VECTOR x,
                                                 ASHLAR_VECTOR y)
{
    return (ASHLAR_VECTOR)((mask & (ASHLAR_OWN_(bits))x) | (~mask & (ASHLAR_OWN_(bits))y));
}

ASHLAR_INLINE_ ASHLAR_VECTOR ASHLAR_OWN_(extreme)(int largest, ASHLAR_VECTOR x, ASHLAR_VECTOR y)
{
#ifdef ASHLAR_X86_
    typedef float floats __attribute__((vector_size(ASHLAR_BYTES_)));
    typedef double doubles __attribute__((vector_size(ASHLAR_BYTES_)));
    if (__builtin_types_compatible_p(ASHLAR_ELEMENT_, float))
        return (ASHLAR_VECTOR)(largest ? ASHLAR_X86_(max_ps)((floats)x, (floats)y)
                                       : ASHLAR_X86_(min_ps)((floats)x, (floats)y));
    if (__builtin_types_compatible_p(ASHLAR_ELEMENT_, double))
        return (ASHLAR_VECTOR)(largest ? ASHLAR_X86_(max_pd)((doubles)x, (doubles)y)
                                       : ASHLAR_X86_(min_pd)((doubles)x, (doubles)y));
#endif
    return largest ? ASHLAR_SELECT(x > y, x, y) : ASHLAR_SELECT(x < y, x, y);
}

/* Adding the product to zero treats it as the update would: min and max drop a NaN. */
ASHLAR_INLINE_ ASHLAR_VECTOR ASHLAR_OWN_(scaled)(ASHLAR_ELEMENT_ factor, ASHLAR_VECTOR x,
                                                 const void *constants __attribute__((unused)))
{
#ifdef ASHLAR_SEMIRING_MULTIPLY
    const ASHLAR_ELEMENT_ identity = ASHLAR_SEMIRING_ZERO;
    const ASHLAR_VECTOR left = ASHLAR_SPLAT(factor), zero = ASHLAR_SPLAT(identity);
    return factor == identity ? zero : ASHLAR_SEMIRING_UPDATE(zero, left, x);
#else
    (void)factor;
    return x;
#endif
}

/* One unit of depth. `column` has the offset in B of each of the tile's columns. AVX-512 can spread
 * an element as part of the instruction that uses it, whereas a separate broadcast would take a
 * turn in one of AMD's vector pipes. So there the compiler is kept from sharing one. */
ASHLAR_INLINE_ void ASHLAR_OWN_(step)(ASHLAR_VECTOR sum[][3], const ASHLAR_ELEMENT_ *a,
                                      const ASHLAR_ELEMENT_ *b, const int64_t column[], int swapped,
                                      const void *constants __attribute__((unused)))
{
    ASHLAR_VECTOR left[3] = {ASHLAR_AT_(a), ASHLAR_AT_(a + ASHLAR_LANES),
                             ASHLAR_AT_(a + 2 * ASHLAR_LANES)};
    ASHLAR_UNROLLED_
    for (int j = 0; j < ASHLAR_COLUMNS_; j++) {
        ASHLAR_UNROLLED_
        for (int i = 0; i < 3; i++) {
            if (ASHLAR_BYTES_ == 64)
                __asm__ volatile("" : "+r"(b));
            ASHLAR_VECTOR right = ASHLAR_SPLAT(b[column[j]]);
            ASHLAR_VECTOR x = swapped ? right : left[i], y = swapped ? left[i] : right;
            sum[j][i] = ASHLAR_SEMIRING_UPDATE(sum[j][i], x, y);
        }
    }
}

/* Three vectors by COLUMNS of C. Past the tile's last column, that column of B is used again. The
 * depth is cut into as many stretches as there are columns, each fetching one of the next tile's.
 */
ASHLAR_INLINE_ void ASHLAR_OWN_(accumulate)(const ashlar_tile *tile, int swapped, int64_t first,
                                            ASHLAR_ELEMENT_ *c, int64_t ldc)
{
    const ASHLAR_ELEMENT_ *a = tile->a, *alpha = tile->alpha;
    ASHLAR_VECTOR sum[ASHLAR_COLUMNS_][3];
    int64_t column[ASHLAR_COLUMNS_], b_step = tile->b_step;
    ASHLAR_UNROLLED_
    for (int64_t j = 0; j < ASHLAR_COLUMNS_; j++) {
        column[j] = (first + j < tile->cols ? j : tile->cols - 1 - first) * tile->b_next;
        ASHLAR_UNROLLED_
        for (int64_t i = 0; i < 3; i++)
            sum[j][i] = ASHLAR_AT_(c + i * ASHLAR_LANES + j * ldc);
    }
    if (alpha) {
        ASHLAR_UNROLLED_
        for (int j = 0; j < ASHLAR_COLUMNS_; j++) {
            ASHLAR_UNROLLED_
            for (int i = 0; i < 3; i++)
                sum[j][i] = ASHLAR_OWN_(scaled)(*alpha, sum[j][i], tile->constants);
        }
    }
    const ASHLAR_ELEMENT_ *b = (const ASHLAR_ELEMENT_ *)tile->b + first * tile->b_next;
    int64_t ahead = (const ASHLAR_ELEMENT_ *)tile->b_ahead - b;
    _Pragma("GCC unroll 1") for (int64_t j = 0; j < ASHLAR_COLUMNS_; j++)
    {
        const ASHLAR_ELEMENT_ *next =
            (const ASHLAR_ELEMENT_ *)tile->c_ahead + (first + j) * tile->ldc;
        ASHLAR_UNROLLED_
        for (int64_t i = 0; i <= 3; i++)
            __builtin_prefetch(next + i * ASHLAR_LANES - i / 3, 1, 2);
        const ASHLAR_ELEMENT_ *end = (const ASHLAR_ELEMENT_ *)tile->a +
                                     tile->depth * (j + 1) / ASHLAR_COLUMNS_ * 3 * ASHLAR_LANES;
        for (; a < end; a += 3 * ASHLAR_LANES, b += b_step) {
            __builtin_prefetch(b + ahead, 0, 2);
            ASHLAR_OWN_(step)(sum, a, b, column, swapped, tile->constants);
        }
    }
    __asm__ volatile("" : "+r"(c)); /* keeps the stores' addresses out of the loop's registers */
    ASHLAR_UNROLLED_
    for (int64_t j = 0; j < ASHLAR_COLUMNS_; j++) {
        ASHLAR_UNROLLED_
        for (int64_t i = 0; i < 3; i++)
            ASHLAR_AT_(c + i * ASHLAR_LANES + j * ldc) = sum[j][i];
    }
}

static __attribute__((noinline)) ASHLAR_TARGET_ void
ASHLAR_OWN_(whole)(const ashlar_tile *tile, int64_t first, ASHLAR_ELEMENT_ *c, int64_t ldc)
{
#ifndef ASHLAR_SEMIRING_COMMUTATIVE
    if (tile->swapped) {
        ASHLAR_OWN_(accumulate)(tile, 1, first, c, ldc);
        return;
    }
#endif
    ASHLAR_OWN_(accumulate)(tile, 0, first, c, ldc);
}

/* An edge goes through a whole tile whose spare lanes repeat real ones, so that E meets no value
 * that the product would not have given it anyway. */
static ASHLAR_TARGET_ void ASHLAR_OWN_(update)(const ashlar_tile *tile)
{
    const int64_t height = 3 * ASHLAR_LANES, rows = tile->rows, ldc = tile->ldc;
    for (int64_t first = 0; first < tile->cols; first += ASHLAR_COLUMNS_) {
        ASHLAR_ELEMENT_ *c = (ASHLAR_ELEMENT_ *)tile->c + first * ldc;
        int64_t cols = tile->cols - first < ASHLAR_COLUMNS_ ? tile->cols - first : ASHLAR_COLUMNS_;
        if (rows == height && cols == ASHLAR_COLUMNS_) {
            ASHLAR_OWN_(whole)(tile, first, c, ldc);
            continue;
        }
        ASHLAR_ELEMENT_ edge[3 * ASHLAR_LANES * ASHLAR_COLUMNS_];
        for (int64_t j = 0; j < ASHLAR_COLUMNS_; j++)
            for (int64_t i = 0; i < height; i++)
                edge[i + j * height] =
                    c[(i < rows ? i : rows - 1) + (j < cols ? j : cols - 1) * ldc];
        ASHLAR_OWN_(whole)(tile, first, edge, height);
        for (int64_t j = 0; j < cols; j++)
            for (int64_t i = 0; i < rows; i++)
                c[i + j * ldc] = edge[i + j * height];
    }
}

#ifdef ASHLAR_SEMIRING_MULTIPLY
static ASHLAR_TARGET_ void ASHLAR_OWN_(scale)(const void *factor, void *elements, int64_t count,
                                              const void *constants)
{
    ASHLAR_ELEMENT_ *x = elements, by = *(const ASHLAR_ELEMENT_ *)factor;
    for (; count >= ASHLAR_LANES; count -= ASHLAR_LANES, x += ASHLAR_LANES)
        ASHLAR_AT_(x) = ASHLAR_OWN_(scaled)(by, ASHLAR_AT_(x), constants);
    for (int64_t i = 0; i < count; i++)
        x[i] = ASHLAR_OWN_(scaled)(by, ASHLAR_SPLAT(x[i]), constants)[0];
}

static const ashlar_semiring_kernels ASHLAR_OWN_(kernels) = {ASHLAR_OWN_(update),
                                                             ASHLAR_OWN_(scale)};
#else
static const ashlar_semiring_kernels ASHLAR_OWN_(kernels) = {ASHLAR_OWN_(update), 0};
#endif

#undef ASHLAR_INLINE_
#undef ASHLAR_UNROLLED_
#undef ASHLAR_ELEMENT_
#undef ASHLAR_AT_
#undef ASHLAR_BYTES_
#undef ASHLAR_TARGET_
#undef ASHLAR_COLUMNS_
#undef ASHLAR_X86_
