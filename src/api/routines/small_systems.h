/* What the direct paths of Cholesky, LU and their solves share. */
#ifndef ASHLAR_API_ROUTINES_SMALL_SYSTEMS_H
#define ASHLAR_API_ROUTINES_SMALL_SYSTEMS_H

#include "api/lu.h"
#include "api/routines/routines.h"
#include "kernels_cpu/tiny_kernels.h"

/* Whether a system of order n needs no graph. The factorization costs as much as
 * `choleskys` of those. Beyond SMALL_ORDER a packed triangle would not fit the scratch. */
INLINE bool is_small_system(int64_t n, int64_t choleskys, int64_t nrhs)
{
    enum { SMALL_ORDER = 160, LARGEST_ORDER = 2048, MOST_PRODUCTS = (4 << 20) / (PARTS * PARTS) };
    return n <= (nrhs > UNPACKED_SIDES ? SMALL_ORDER : LARGEST_ORDER) &&
           n * n * (n * choleskys / 3 + nrhs) <= MOST_PRODUCTS;
}

INLINE const struct tiny_kernels *tiny_kernels_of(const struct call *call)
{
    return kernel_sets[call->kernels].tiny[PRECISION];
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

/* As laswp, by LAPACK's pivots. */
INLINE void exchange_rows(struct view b, const int64_t *ipiv, bool backward)
{
    int64_t down = b.adjoint ? b.ld : 1, across = b.adjoint ? 1 : b.ld;
    for (int64_t first = 0, run; first < b.cols; first += run) {
        run = b.adjoint ? b.cols : min64(b.cols - first, 8);
        scalar *x = elements(b) + first * across;
        for (int64_t step = 0; step < b.rows; step++) {
            int64_t k = backward ? b.rows - 1 - step : step;
            scalar *row = x + k * down, *other = x + (ipiv[k] - 1) * down;
            for (int64_t j = 0; j < run; j++) {
                scalar kept = row[j * across];
                row[j * across] = other[j * across];
                other[j * across] = kept;
            }
        }
    }
}

/* What the `a` of a solve is: T, the L of L L^H, or L and U with their `ipiv`. */
enum factors { ONE_TRIANGLE, CHOLESKY_FACTOR, LU_FACTORS };

/* B = op(A)^-1 B. One triangle is given as its adjoint already, unless `trans` is 'N'. */
INLINE void solve_alone(const struct call *call, const struct executor *x, enum factors factors,
                        struct view a, const int64_t *ipiv, char trans, struct view b)
{
    struct view b_h = view_adjoint(b);
    conjugate_if(IS_COMPLEX && trans == 'T', b);
    if (factors == LU_FACTORS && trans == 'N')
        exchange_rows(b, ipiv, false);
    struct view t_h = view_adjoint(factors == LU_FACTORS ? lu_triangle(a, trans != 'N', false) : a);
    tiny_kernels_of(call)->trsm(x, &t_h, &b_h);
    if (factors != ONE_TRIANGLE) {
        struct view s_h =
            view_anew(factors == LU_FACTORS ? view_adjoint(lu_triangle(a, trans != 'N', true)) : a);
        tiny_kernels_of(call)->trsm(x, &s_h, &b_h);
    }
    if (factors == LU_FACTORS && trans != 'N')
        exchange_rows(b, ipiv, true);
    conjugate_if(IS_COMPLEX && trans == 'T', b);
}

/* Cuts right-hand sides into an even number of shares, each of which packs the triangle for itself.
 * The shares do not depend on the threads, and so neither do the bits. */
static inline int64_t share_width(int64_t nrhs)
{
    enum { WIDEST_SHARE = 96 };
    return ceil_div(nrhs, round_up(ceil_div(nrhs, WIDEST_SHARE), 2));
}

/* As solve_alone, on several threads. */
void TYPED(solve_in_shares)(struct call *call, const struct executor *x, enum factors factors,
                            struct view a, const int64_t *ipiv, char trans, struct view b);

/* The faster of those, for a call that has stayed small. */
INLINE void solve_small(struct call *call, const struct executor *x, enum factors factors,
                        struct view a, const int64_t *ipiv, char trans, struct view b)
{
    enum { SHARED_SIDES = 8, SHARED_PRODUCTS = (1600 << 10) / REAL_BYTES / (PARTS * PARTS) };
    if (USUALLY(b.cols < SHARED_SIDES || a.rows * a.rows * b.cols < SHARED_PRODUCTS))
        solve_alone(call, x, factors, a, ipiv, trans, b);
    else
        TYPED(solve_in_shares)(call, x, factors, view_anew(a), ipiv, trans, view_anew(b));
}

#endif
