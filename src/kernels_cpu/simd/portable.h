/* The vector layer in plain GNU C, on 16 bytes. Every CPU's `blas` set copies with it. On AArch64
 * it compiles to NEON, with 32 registers, and is the whole of the `neon` set. Elsewhere it is
 * the scratchpad layer's last resort. */
#ifdef __aarch64__
#include <arm_neon.h>
#else
#define LAST_RESORT true
#endif

#define VECTOR_BYTES 16
#define TILE_REAL_COLS 6
#define BLOCK_DEPTH 384
#define BLOCK_BYTES (384 * 1024)

typedef real vec __attribute__((vector_size(VECTOR_BYTES)));

typedef uint64_t lane_mask;

static inline vec vec_fma(vec a, vec b, vec c)
{
#if !defined(__aarch64__)
    return a * b + c;
#elif IS_SINGLE
    return vfmaq_f32(c, a, b);
#else
    return vfmaq_f64(c, a, b);
#endif
}

static inline lane_mask lanes_of(uint64_t bits)
{
    return bits;
}

static inline vec vec_load_masked(const void *p, lane_mask mask)
{
    vec v = {0};
    for (int i = 0; i < VECTOR_BYTES / REAL_BYTES; i++)
        if (mask >> i & 1)
            v[i] = ((const real *)p)[i];
    return v;
}

static inline void vec_store_masked(void *p, lane_mask mask, vec v)
{
    for (int i = 0; i < VECTOR_BYTES / REAL_BYTES; i++)
        if (mask >> i & 1)
            ((real *)p)[i] = v[i];
}
