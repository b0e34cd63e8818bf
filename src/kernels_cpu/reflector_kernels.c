#include "kernels_cpu/reflector_kernels.h"

#include "kernels_cpu/block_kernels.h"
#include "kernels_cpu/kernel_sets.h"

#define SKIP(...)
#if defined(__x86_64__)
#define EACH_BUILT(f) INSTRUCTION_SETS(f, SKIP)
#elif defined(__aarch64__)
#define EACH_BUILT(f) INSTRUCTION_SETS(SKIP, f)
#else
#define EACH_BUILT(f)
#endif

#define DECLARE(ID, isa, ...) DECLARE_EACH_PRECISION(reflector_kernels, reflector_kernels_##isa);
#define ROW(ID, isa, ...) [ASHLAR_KERNELS_##ID] = EACH_PRECISION(reflector_kernels_##isa),

EACH_BUILT(DECLARE)
DECLARE_EACH_PRECISION(reflector_kernels, reflector_kernels_portable);

const struct reflector_kernels *reflector_kernels(ashlar_kernels kernels, enum precision precision)
{
    static const struct reflector_kernels *const tables[KERNEL_SETS][PRECISIONS] = {
        [ASHLAR_KERNELS_BLAS] = EACH_PRECISION(reflector_kernels_portable), EACH_BUILT(ROW)};
    return tables[kernels][precision];
}
