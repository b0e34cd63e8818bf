/* The host kernel sets, and which of them this CPU can run. */
#ifndef ASHLAR_KERNELS_CPU_KERNEL_SETS_H
#define ASHLAR_KERNELS_CPU_KERNEL_SETS_H

#include <ashlar/ashlar.h>

#include "base/primitives/executor.h"

/* A row has an instruction set's enumerator, its name, its core_rate, and what the CPU must have.
 * Its vector layer is simd/NAME.h, or else simd/portable.h. src/CMakeLists.txt reads the rows too,
 * and compiles native/ for each, with -mFEATURE for every HAS(FEATURE). */
#define INSTRUCTION_SETS(X86_64, AARCH64)                               \
    X86_64(AVX2, avx2, 35e9, HAS(avx2) && HAS(fma))                     \
    X86_64(AVX512, avx512, 60e9, HAS(avx2) && HAS(fma) && HAS(avx512f)) \
    AARCH64(NEON, neon, 26e9, true)

#define NUMBER_SET(ID, ...) KERNEL_SET_##ID,
enum { KERNEL_SET_BLAS, INSTRUCTION_SETS(NUMBER_SET, NUMBER_SET) KERNEL_SETS };

struct kernel_set {
    const char *name;
    double core_rate; /* a rough double-precision flop/s for one core, to share work with GPUs */
    bool (*supported)(void); /* NULL for `blas`, and in a build for another architecture */
    const struct primitives *primitives[PRECISIONS];
    const struct block_kernels *blocks[PRECISIONS];
    const struct inverse_kernels *inverses[PRECISIONS];
    const struct pstrf_kernels *pstrf[PRECISIONS];
    const struct rotation_kernels *rotations[PRECISIONS];
    const struct reflector_kernels *reflectors[PRECISIONS];
    const struct tiny_kernels *tiny[PRECISIONS];
    const struct batch_kernels *batches[PRECISIONS];
};

/* Indexed by ashlar_kernels. */
extern const struct kernel_set kernel_sets[KERNEL_SETS];

bool kernels_supported(ashlar_kernels kernels);
ashlar_kernels best_kernels(void);

#endif
