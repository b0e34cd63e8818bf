/* Householder reflectors in LAPACK's format, on one thread and in host memory. */
#ifndef ASHLAR_KERNELS_CPU_REFLECTOR_KERNELS_H
#define ASHLAR_KERNELS_CPU_REFLECTOR_KERNELS_H

#include "base/view.h"

/* Up to this many columns are reflected where they lie, with no scratch, if neither they nor the
 * reflectors are an adjoint. */
enum { FEW_REFLECTED = 3 };

/* The most that `factor`, `apply` and `form` take with any instruction set. */
static inline int64_t reflector_scratch_bytes(int64_t rows, int64_t reflectors)
{
    return 256 * rows + 80 * reflectors + 4096;
}

/* A norm that comes from a difference of squares has enough digits until it is this share of the
 * norm before. */
static inline double trusted_drop(enum precision precision)
{
    return is_single(precision) ? 0x1p-5 : 0x1p-10;
}

struct reflector_kernels {
    /* LAPACK's geqrf, ormqr from the left, and orgqr. The matrices are not empty, and are far from
     * overflow. `tau` is a contiguous column, with an element for each reflector. Any of the views
     * may be an adjoint. The scratch is aligned. */
    void (*factor)(const struct view *a, const struct view *tau, void *scratch);
    void (*apply)(const struct view *v, const struct view *tau, bool adjoint, const struct view *c,
                  void *scratch);
    void (*form)(const struct view *a, const struct view *tau, void *scratch);

    /* geqp3 with no fixed columns, on an A that is not an adjoint. `norms` has room for two of each
     * column. It stops unless the longest column left has a normal norm under `most`, and returns
     * the number of reflectors. If that is 0, A and `order` are as they were. */
    int64_t (*factor_with_pivots)(const struct view *a, const struct view *tau, int64_t *order,
                                  double most, double *norms);

    /* As in struct primitives, for all of a full view. */
    double (*largest)(const struct view *a);

    /* The rest are single steps, on full views that are not adjoints. What a column gets does not
     * depend on the columns beside it. */

    /* LAPACK's larfg: beta replaces the column's first element, and v the rest. Returns tau. */
    double _Complex (*make)(const struct view *column);

    /* C -= conj(tau) v v^H C. V's first element counts as 1. */
    void (*reflect)(const struct view *v, double _Complex tau, const struct view *c);

    /* Each column's 2-norm, or DBL_MAX if that is less; not finite unless the column is. C may
     * also be an upper triangle, or an adjoint. */
    void (*measure)(const struct view *c, double *norms);

    /* Takes C's first row out of its columns' norms. A column is measured again once its norm is
     * under trusted_drop times the last one measured. */
    void (*downdate)(const struct view *c, double *norms, double *measured);

    /* Exchanges column j with column with[j], for each j < count in turn. */
    void (*swap)(const struct view *c, int64_t count, const int64_t *with);
};

#endif
