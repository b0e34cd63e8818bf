/* The two forms of struct reflector_kernels' `factor`, `apply` and `form`. */
#ifndef ASHLAR_KERNELS_CPU_NATIVE_REFLECTORS_H
#define ASHLAR_KERNELS_CPU_NATIVE_REFLECTORS_H

#include "kernels_cpu/native/native.h"
#include "kernels_cpu/reflector_kernels.h"

#define factor_unblocked VARIANT(factor_unblocked)
#define apply_unblocked VARIANT(apply_unblocked)
#define form_unblocked VARIANT(form_unblocked)
#define factor_by_slivers VARIANT(factor_by_slivers)
#define apply_by_slivers VARIANT(apply_by_slivers)
#define form_by_slivers VARIANT(form_by_slivers)

extern const struct reflector_kernels VARIANT(reflector_kernels);

static inline scalar tau_at(const struct view *tau, int64_t j, bool conjugated)
{
    return tau->adjoint != conjugated ? conjugate(elements(*tau)[j]) : elements(*tau)[j];
}

/* One reflector at a time, on matrices that are not adjoints. Tau's elements are `step` apart. */
void factor_unblocked(const struct view *a, scalar *tau, int64_t step);
void apply_unblocked(const struct view *v, const struct view *tau, bool adjoint,
                     const struct view *c);
void form_unblocked(const struct view *a, const struct view *tau);

/* These pass the smallest problems on to those. */
void factor_by_slivers(const struct view *a, const struct view *tau, void *scratch);
void apply_by_slivers(const struct view *v, const struct view *tau, bool adjoint,
                      const struct view *c, void *scratch);
void form_by_slivers(const struct view *a, const struct view *tau, void *scratch);

#endif
