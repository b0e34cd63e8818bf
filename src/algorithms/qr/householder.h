/* Block reflectors H = I - V T V^H on any executor. */
#ifndef ASHLAR_ALGORITHMS_QR_HOUSEHOLDER_H
#define ASHLAR_ALGORITHMS_QR_HOUSEHOLDER_H

#include "base/primitives/executor.h"

/* V is a square head on top of a tail. The head and T are written in full, zeros included. */
struct reflector {
    struct view t;    /* T, or T^H to stand for H^H */
    struct view head; /* empty if it is the identity */
    struct view tail;
    struct view tail_adjoint; /* may be another copy, packed for that use */
};

/* A = H R, with rows >= cols. R replaces A's upper triangle, and V the rest, as in LAPACK. `head`
 * receives V's first rows. */
void householder_factor(const struct executor *outer, struct view a, struct view t,
                        struct view head);

/* The same, but V replaces all of A, zeros and ones included, and R goes to the upper triangle of
 * `r`. */
void householder_factor_apart(const struct executor *x, struct view a, struct view t,
                              struct view r);

/* Completes T, which holds tau on its diagonal and zeros elsewhere. */
void householder_form_t(const struct executor *outer, struct view head, struct view tail,
                        struct view t);

/* [top; bottom] = H [top; bottom] */
void householder_apply(const struct executor *x, const struct reflector *h, struct view top,
                       struct view bottom);

/* A - D = L U on the host, for Q's first rows A. The signs D go to a diagonal. Each is against its
 * pivot's, which keeps the pivots at least 1 in size. At a zero it is against R's, as in LAPACK. */
void householder_lu_with_signs(const struct executor *x, struct view a, struct view r,
                               struct view signs);

/* Enough for all of these, with reflectors `width` wide and `cols` columns to apply them to.
 * `gathered` is the height of a panel that is an adjoint, or 0. */
int64_t householder_scratch_bytes(enum precision precision, int64_t width, int64_t cols,
                                  int64_t gathered, int64_t inner_block);

#endif
