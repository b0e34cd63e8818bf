#include "kernels_cpu/kernel_sets.h"

#include <stdatomic.h>

#include "kernels_cpu/batch_kernels.h"
#include "kernels_cpu/block_kernels.h"
#include "kernels_cpu/inverse_kernels.h"
#include "kernels_cpu/pstrf_kernels.h"
#include "kernels_cpu/reflector_kernels.h"
#include "kernels_cpu/rotation_kernels.h"
#include "kernels_cpu/tiny_kernels.h"

#define HAS(feature) (__builtin_cpu_init(), __builtin_cpu_supports(#feature))

/* A set's tables after its primitives, in the order of struct kernel_set. */
#define EACH_TABLE(f, isa)                                                                       \
    f(block_kernels, isa) f(inverse_kernels, isa) f(pstrf_kernels, isa) f(rotation_kernels, isa) \
        f(reflector_kernels, isa) f(tiny_kernels, isa) f(batch_kernels, isa)
#define DECLARE_TABLE(tag, isa) DECLARE_EACH_PRECISION(tag, tag##_##isa);
#define TABLE(tag, isa) EACH_PRECISION(tag##_##isa),

#define DEFINE(ID, isa, rate, needs)                             \
    DECLARE_EACH_PRECISION(primitives, native_primitives_##isa); \
    EACH_TABLE(DECLARE_TABLE, isa)                               \
    static bool has_##isa(void)                                  \
    {                                                            \
        return needs;                                            \
    }
#define SKIP(...)
#define ROW(ID, isa, rate, needs)                                                            \
    [ASHLAR_KERNELS_##ID] = {#isa, rate, has_##isa, EACH_PRECISION(native_primitives_##isa), \
                             EACH_TABLE(TABLE, isa)},
#define NAME_ONLY(ID, isa, ...) [ASHLAR_KERNELS_##ID] = {.name = #isa},

#if defined(__x86_64__)
#define EACH_SET(built, foreign) INSTRUCTION_SETS(built, foreign)
#elif defined(__aarch64__)
#define EACH_SET(built, foreign) INSTRUCTION_SETS(foreign, built)
#else
#define EACH_SET(built, foreign) INSTRUCTION_SETS(foreign, foreign)
#endif

EACH_SET(DEFINE, SKIP)
EACH_TABLE(DECLARE_TABLE, portable)
DECLARE_EACH_PRECISION(primitives, blas_primitives);

/* The `blas` set has no micro-kernel, so the portable ones stand in. */
const struct kernel_set kernel_sets[KERNEL_SETS] = {
    [ASHLAR_KERNELS_BLAS] = {"blas", 25e9, NULL, EACH_PRECISION(blas_primitives),
                             EACH_TABLE(TABLE, portable)},
    EACH_SET(ROW, NAME_ONLY)};

bool kernels_supported(ashlar_kernels kernels)
{
    return kernels == ASHLAR_KERNELS_BLAS ||
           (kernel_sets[kernels].supported && kernel_sets[kernels].supported());
}

ashlar_kernels best_kernels(void)
{
    static atomic_int known = ASHLAR_AUTO;
    if (known != ASHLAR_AUTO)
        return atomic_load(&known);
    ashlar_kernels best = ASHLAR_KERNELS_BLAS;
    for (int k = 0; k < KERNEL_SETS; k++)
        if (kernels_supported(k) && kernel_sets[k].core_rate > kernel_sets[best].core_rate)
            best = k;
    known = best;
    return best;
}
