/* Three native primitives that take their views by address, since copying those costs as much as a
 * tiny problem does. No view is packed. */
#ifndef ASHLAR_KERNELS_CPU_TINY_KERNELS_H
#define ASHLAR_KERNELS_CPU_TINY_KERNELS_H

#include "base/primitives/executor.h"

struct tiny_kernels {
    int64_t (*potrf)(const struct executor *x, const struct view *a);
    void (*trsm)(const struct executor *x, const struct view *t, const struct view *b);
    void (*getf2)(const struct view *a, const struct view *pivots);
};

#endif
