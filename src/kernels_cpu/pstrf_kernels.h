/* The typed parts of a step of pivoted Cholesky, on views in host memory. */
#ifndef ASHLAR_KERNELS_CPU_PSTRF_KERNELS_H
#define ASHLAR_KERNELS_CPU_PSTRF_KERNELS_H

#include "base/primitives/executor.h"

struct pstrf_kernels {
    /* A is the lower triangle of a Hermitian matrix, in which index j is to be exchanged with p >=
     * j. For rows from `first` > j: the new column j goes to `column`, and the old one takes the
     * place of row and column p. The diagonal is left alone. */
    void (*take_column)(struct view a, int64_t j, int64_t p, int64_t first, struct view column);

    /* column -= A row^H. Both factors are packed, or neither is. */
    void (*subtract_projection)(const struct executor *x, struct view a, struct view row,
                                struct view column);

    /* to = factor column, and diagonal -= |to|^2. `to` may be packed. */
    void (*scale_column)(struct view column, double factor, struct view to, double *diagonal);

    /* Unlike laswp's, this A may be packed. It is not an adjoint. */
    void (*exchange_rows)(struct view a, int64_t i, int64_t p);
};

#endif
