#include "kernels_cpu/kernel_sets.h"

#include <stdatomic.h>

#define DECLARE_TYPED(name) extern const struct primitives name##_0, name##_1, name##_2, name##_3
#define ALL_TYPED(name) &name##_0, &name##_1, &name##_2, &name##_3

static bool always(void)
{
    return true;
}

DECLARE_TYPED(blas_primitives);

#if defined(__x86_64__)
DECLARE_TYPED(native_primitives_avx2);
DECLARE_TYPED(native_primitives_avx512);

static bool has_avx2(void)
{
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avx512(void)
{
    return has_avx2() && __builtin_cpu_supports("avx512f");
}
#elif defined(__aarch64__)
DECLARE_TYPED(native_primitives_neon);
#endif

const struct kernel_set kernel_sets[KERNEL_SETS] = {
    [ASHLAR_KERNELS_BLAS] = {"blas", 25e9, always, {ALL_TYPED(blas_primitives)}},
#if defined(__x86_64__)
    [ASHLAR_KERNELS_AVX2] = {"avx2", 35e9, has_avx2, {ALL_TYPED(native_primitives_avx2)}},
    [ASHLAR_KERNELS_AVX512] = {"avx512", 60e9, has_avx512, {ALL_TYPED(native_primitives_avx512)}},
#else
    [ASHLAR_KERNELS_AVX2] = {.name = "avx2"},
    [ASHLAR_KERNELS_AVX512] = {.name = "avx512"},
#endif
#if defined(__aarch64__)
    [ASHLAR_KERNELS_NEON] = {"neon", 26e9, always, {ALL_TYPED(native_primitives_neon)}},
#else
    [ASHLAR_KERNELS_NEON] = {.name = "neon"},
#endif
};

bool kernels_supported(ashlar_kernels kernels)
{
    return kernel_sets[kernels].supported && kernel_sets[kernels].supported();
}

static ashlar_kernels find_best(void)
{
    ashlar_kernels best = ASHLAR_KERNELS_BLAS;
    for (int k = 0; k < KERNEL_SETS; k++)
        if (kernels_supported(k) && kernel_sets[k].core_rate > kernel_sets[best].core_rate)
            best = k;
    return best;
}

ashlar_kernels best_kernels(void)
{
    static atomic_int best = ASHLAR_AUTO;
    if (best == ASHLAR_AUTO)
        best = find_best();
    return best;
}
