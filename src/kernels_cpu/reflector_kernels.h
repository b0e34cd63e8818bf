/* Householder reflectors one at a time, on full views in host memory that are not adjoints. What a
 * column gets does not depend on the columns beside it. */
#ifndef ASHLAR_KERNELS_CPU_REFLECTOR_KERNELS_H
#define ASHLAR_KERNELS_CPU_REFLECTOR_KERNELS_H

#include "base/view.h"

struct reflector_kernels {
    /* LAPACK's larfg: beta replaces the column's first element, and v the rest. Returns tau. */
    double _Complex (*make)(const struct view *column);

    /* C -= conj(tau) v v^H C. V's first element is stored. */
    void (*reflect)(const struct view *v, double _Complex tau, const struct view *c);

    /* Each column's 2-norm, or DBL_MAX if that is less; not finite unless the column is. */
    void (*measure)(const struct view *c, double *norms);

    /* Takes C's first row out of its columns' norms. A column is measured again once its norm is
     * under `drop` times the last one measured. */
    void (*downdate)(const struct view *c, double drop, double *norms, double *measured);

    /* Exchanges column j with column with[j], for each j < count in turn. */
    void (*swap)(const struct view *c, int64_t count, const int64_t *with);
};

#endif
