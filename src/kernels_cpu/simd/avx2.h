/* The vector layer for AVX2 with FMA: 16 registers of 32 bytes. */
#include <immintrin.h>

#define VECTOR_BYTES 32
#define TILE_REAL_COLS 4
#define BLOCK_DEPTH 384
#define BLOCK_BYTES (216 * 1024)

typedef __m256i lane_mask;

typedef real vec __attribute__((vector_size(VECTOR_BYTES)));

#if IS_SINGLE
#define INTRINSIC(name) _mm256_##name##_ps
#else
#define INTRINSIC(name) _mm256_##name##_pd
#endif

static inline vec vec_fma(vec a, vec b, vec c)
{
    return INTRINSIC(fmadd)(a, b, c);
}

/* A lane counts by its sign bit. */
static inline lane_mask lanes_of(uint64_t bits)
{
    return IS_SINGLE ? _mm256_sllv_epi32(_mm256_set1_epi32((int)bits),
                                         _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24))
                     : _mm256_sllv_epi64(_mm256_set1_epi64x((int64_t)bits),
                                         _mm256_setr_epi64x(63, 62, 61, 60));
}

static inline vec vec_load_masked(const void *p, lane_mask mask)
{
    return INTRINSIC(maskload)(p, mask);
}

/* AVX2's own masked store is microcoded on AMD's cores, and takes longer than this. */
static inline void vec_store_masked(void *p, lane_mask mask, vec v)
{
    unsigned lanes = INTRINSIC(movemask)((vec)mask);
    if (lanes == (1U << VECTOR_BYTES / sizeof(real)) - 1) {
        INTRINSIC(storeu)(p, v);
        return;
    }
    real values[VECTOR_BYTES / sizeof(real)];
    INTRINSIC(storeu)(values, v);
    for (; lanes; lanes &= lanes - 1)
        ((real *)p)[__builtin_ctz(lanes)] = values[__builtin_ctz(lanes)];
}
