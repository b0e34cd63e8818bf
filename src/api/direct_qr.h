/* QR and least squares on the calling thread, with no graph. The executor is a native one, with
 * DIRECT_SCRATCH_BYTES of scratch, and the matrices are in host memory and not empty. `tau` is a
 * contiguous column. Values near the ends of the range are scaled as api/headroom.h says. */
#ifndef ASHLAR_API_DIRECT_QR_H
#define ASHLAR_API_DIRECT_QR_H

#include "algorithms/qr/rules.h"
#include "api/call.h"
#include "kernels_cpu/reflector_kernels.h"

/* Whether the scratch is enough to factor A, or to form or apply its Q. Beside the kernels' own, a
 * few vectors have an element for each column. */
INLINE bool direct_qr_fits(struct view a)
{
    return a.rows < DIRECT_SCRATCH_BYTES && a.cols < DIRECT_SCRATCH_BYTES &&
           reflector_scratch_bytes(a.rows, min64(a.rows, a.cols)) + 16 * a.cols <=
               DIRECT_SCRATCH_BYTES;
}

/* The same for a solve with the factors of a tall A. With many columns of B, R is packed whole. */
INLINE bool direct_solve_fits(struct view a, int64_t nrhs)
{
    return direct_qr_fits(a) && (nrhs <= UNPACKED_SIDES ||
                                 (a.cols <= 384 && a.cols * a.cols * element_bytes(a.precision) <=
                                                       (int64_t)DIRECT_SCRATCH_BYTES / 4 * 3));
}

/* Whether so many multiply-adds are done sooner here than on a graph's threads. */
INLINE bool direct_qr_pays(enum precision precision, double cost)
{
    return cost * (is_complex(precision) ? 4 : 1) <= (is_single(precision) ? 2 : 1) * 1e7;
}

/* Whether applying V to C fits and pays. On a few columns it pays at any order, since a graph
 * would spend longer on each panel's T. */
INLINE bool is_direct_product(struct view v, struct view c)
{
    if (c.cols <= FEW_REFLECTED && !v.adjoint && !c.adjoint)
        return c.cols > 0;
    return c.cols > 0 && direct_qr_fits(v) &&
           (c.cols <= 24 || direct_qr_pays(c.precision, reflecting_cost(v.rows, v.cols, c.cols)));
}

void direct_geqrf(const struct executor *x, const struct view *a, const struct view *tau);

/* C = Q C, or with `adjoint` Q^H C. V has a column for each element of tau. */
void direct_ormqr(const struct executor *x, const struct view *v, const struct view *tau,
                  bool adjoint, const struct view *c);

/* What is solved for B, which has the rows of a tall A: the least-squares problem A X = B, or with
 * `least_norm` A^H X = B. */
struct least_squares {
    struct view a, b;
    bool least_norm;
    bool tests_rank; /* as api/rank.h does; or else only a zero on R's diagonal stops it */
};

/* With A's factors. Returns 0, or the 1-based index of a dependent column, and then B is as it was.
 */
int64_t direct_qr_solve(const struct executor *x, const struct least_squares *p,
                        const struct view *tau);

/* Factors A first. If A is all zeros, so is X. */
int64_t direct_gels(const struct executor *outer, const struct least_squares *p);

/* The rest are short cuts through api/pivoted_qr, for an A of up to this size, and values far from
 * the ends of the range. */
enum { SMALL_PIVOTED_BYTES = 1 << 15 };

INLINE bool is_small_to_pivot(struct view a)
{
    return a.rows <= 2048 && a.cols <= 2048 && view_bytes(a) <= SMALL_PIVOTED_BYTES;
}

/* Returns the number of reflectors made, from which run_pivoted_qr can go on. */
int64_t direct_geqp3(const struct executor *outer, const struct view *a, int64_t *jpvt,
                     const struct view *tau);

/* For an A with few columns. Returns the rank, or 0 with nothing written if that is in doubt. */
enum { TINY_GELSY_COLS = 7 };
int64_t direct_gelsy(const struct executor *outer, const struct view *a, const struct view *b,
                     int64_t *jpvt, double rcond);

#endif
