/* The inverse of a small matrix replaces its factors, which are in host memory and have no zero on
 * their diagonal. The scratch holds a scratch_view of their size, and an index for each column. */
#ifndef ASHLAR_KERNELS_CPU_INVERSE_KERNELS_H
#define ASHLAR_KERNELS_CPU_INVERSE_KERNELS_H

#include "base/view.h"

struct inverse_kernels {
    void (*from_cholesky)(const struct view *l, void *scratch);

    /* `ipiv` is LAPACK's. */
    void (*from_lu)(const struct view *a, const int64_t *ipiv, void *scratch);
};

#endif
