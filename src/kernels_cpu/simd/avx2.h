/* The vector layer for AVX2 with FMA: 16 registers of 32 bytes. */
#include <immintrin.h>

#define VECTOR_BYTES 32
#define TILE_REAL_COLS 4
#define BLOCK_DEPTH 256
#define BLOCK_BYTES (192 * 1024)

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

static inline lane_mask lanes_between(int first, int end)
{
    __m256i word = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    return _mm256_andnot_si256(_mm256_cmpgt_epi32(_mm256_set1_epi32(first * REAL_BYTES / 4), word),
                               _mm256_cmpgt_epi32(_mm256_set1_epi32(end * REAL_BYTES / 4), word));
}

static inline vec vec_load_masked(const void *p, lane_mask mask)
{
    return INTRINSIC(maskload)(p, mask);
}

static inline void vec_store_masked(void *p, lane_mask mask, vec v)
{
    INTRINSIC(maskstore)(p, mask, v);
}
