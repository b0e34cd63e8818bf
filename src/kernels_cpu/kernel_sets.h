/* The host kernel sets, and which of them this CPU can run. */
#ifndef ASHLAR_KERNELS_CPU_KERNEL_SETS_H
#define ASHLAR_KERNELS_CPU_KERNEL_SETS_H

#include <ashlar/ashlar.h>

#include "base/primitives/executor.h"

enum { KERNEL_SETS = ASHLAR_KERNELS_NEON + 1 };

struct kernel_set {
    const char *name;
    double core_rate; /* a rough double-precision flop/s for one core, to share work with GPUs */
    bool (*supported)(void); /* NULL in a build for another architecture */
    const struct primitives *primitives[PRECISIONS];
};

/* Indexed by ashlar_kernels. */
extern const struct kernel_set kernel_sets[KERNEL_SETS];

bool kernels_supported(ashlar_kernels kernels);
ashlar_kernels best_kernels(void);

#endif
