/* What the direct paths of Cholesky, LU and their solves share. */
#ifndef ASHLAR_API_ROUTINES_SMALL_SYSTEMS_H
#define ASHLAR_API_ROUTINES_SMALL_SYSTEMS_H

#include "api/routines/routines.h"
#include "kernels_cpu/tiny_kernels.h"

/* Whether a system of order n is for the calling thread alone. The factorization costs as much as
 * `choleskys` of those. Beyond SMALL_ORDER a packed triangle would not fit the scratch. */
INLINE bool is_small_system(int64_t n, int64_t choleskys, int64_t nrhs)
{
    enum { SMALL_ORDER = 160, LARGEST_ORDER = 1536, MOST_PRODUCTS = (3 << 20) / (PARTS * PARTS) };
    return n <= (nrhs > UNPACKED_SIDES ? SMALL_ORDER : LARGEST_ORDER) &&
           n * n * (n * choleskys / 3 + nrhs) <= MOST_PRODUCTS;
}

INLINE const struct tiny_kernels *tiny_kernels_of(const struct call *call)
{
    return kernel_sets[call->kernels].tiny[PRECISION];
}

/* B = T^-1 B */
INLINE void solve_directly(const struct executor *x, struct view t, struct view b)
{
    x->ops->trsm(x, view_adjoint(t), view_adjoint(b));
}

/* The same in the call's own precision, after call_stays_small. */
INLINE void solve_small(const struct call *call, const struct executor *x, struct view t,
                        struct view b)
{
    struct view t_h = view_adjoint(t), b_h = view_adjoint(b);
    tiny_kernels_of(call)->trsm(x, &t_h, &b_h);
}

/* As call_require_full_rank. */
INLINE bool require_full_rank_directly(struct call *call, struct view t)
{
    for (int64_t k = 0; k < min64(t.rows, t.cols); k++) {
        if (elements(t)[k * (t.ld + 1)] == 0) {
            call_fail_at_zero(call, k + 1);
            return false;
        }
    }
    return true;
}

/* A^T X = B is A^H conj(X) = conj(B). */
INLINE void conjugate_if(bool conjugated, struct view b)
{
    b = view_stored(b);
    for (int64_t j = 0; conjugated && j < b.cols; j++)
        for (int64_t i = 0; i < b.rows; i++)
            elements(b)[i + j * b.ld] = conjugate(elements(b)[i + j * b.ld]);
}

#endif
