/* The vector layer for AVX-512F: 32 registers of 64 bytes. */
#include <immintrin.h>

#define VECTOR_BYTES 64
#define TILE_REAL_COLS 8
#define BLOCK_DEPTH 384
#define BLOCK_BYTES (576 * 1024)

typedef real vec __attribute__((vector_size(VECTOR_BYTES)));

#if IS_SINGLE
#define INTRINSIC(name) _mm512_##name##_ps
typedef __mmask16 lane_mask;
#else
#define INTRINSIC(name) _mm512_##name##_pd
typedef __mmask8 lane_mask;
#endif

static inline vec vec_fma(vec a, vec b, vec c)
{
    return INTRINSIC(fmadd)(a, b, c);
}

static inline lane_mask lanes_of(uint64_t bits)
{
    return (lane_mask)bits;
}

static inline vec vec_load_masked(const void *p, lane_mask mask)
{
    return INTRINSIC(maskz_loadu)(mask, p);
}

static inline void vec_store_masked(void *p, lane_mask mask, vec v)
{
    INTRINSIC(mask_storeu)(p, mask, v);
}
