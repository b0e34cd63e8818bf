/* Passes over a matrix in host memory that are made outside any task. They respect a view's shape,
 * and take no packed view. */
#ifndef ASHLAR_KERNELS_CPU_ELEMENTWISE_H
#define ASHLAR_KERNELS_CPU_ELEMENTWISE_H

#include "base/view.h"

struct elementwise {
    /* V is one triangle of a Hermitian matrix. Adds the magnitudes in its stored columns first <= j
     * < end, and in their mirror image, to the sums of their rows. */
    void (*add_to_row_sums)(struct view v, int64_t first, int64_t end, double *sums);

    /* Multiplies the real parts by one factor and the imaginary parts by another. */
    void (*scale)(struct view v, double real_factor, double imaginary_factor);

    /* Copies those stored columns to the other precision of the same field, between views that lie
     * alike. False if a value is too large for single precision. A triangle is of a Hermitian
     * matrix, whose diagonal is real. */
    bool (*convert)(struct view from, int64_t first, int64_t end, struct view to);
};

extern const struct elementwise elementwise_0, elementwise_1, elementwise_2, elementwise_3;

static inline const struct elementwise *elementwise(struct view v)
{
    static const struct elementwise *const tables[PRECISIONS] = {&elementwise_0, &elementwise_1,
                                                                 &elementwise_2, &elementwise_3};
    return tables[v.precision];
}

#endif
