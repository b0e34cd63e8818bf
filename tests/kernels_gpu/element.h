/* The reference for a matrix product. */
#ifndef ASHLAR_TESTS_KERNELS_GPU_ELEMENT_H
#define ASHLAR_TESTS_KERNELS_GPU_ELEMENT_H

#include "base/element.h"

/* (A B)(i, j) */
static inline double complex element_of_product(struct view a, struct view b, int64_t i, int64_t j)
{
    double complex sum = 0;
    for (int64_t l = 0; l < a.cols; l++)
        sum += element_get(a, i, l) * element_get(b, l, j);
    return sum;
}

#endif
