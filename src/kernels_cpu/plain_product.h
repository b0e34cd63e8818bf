/* A product of the caller's arrays as they lie, for sizes at which packing would not pay. */
#ifndef ASHLAR_KERNELS_CPU_PLAIN_PRODUCT_H
#define ASHLAR_KERNELS_CPU_PLAIN_PRODUCT_H

#include "base/view.h"

/* A number or, with `element` set, a semiring's scalar. */
struct factor {
    double re, im;
    const void *element;
};

#define FACTOR_ZERO ((struct factor){0, 0, NULL})
#define FACTOR_ONE ((struct factor){1, 0, NULL})

INLINE bool factor_is(struct factor f, double value)
{
    return !f.element && f.re == value && f.im == 0;
}

enum structure { GENERAL, SYMMETRIC, HERMITIAN, TRIANGULAR, UNIT_TRIANGULAR };

/* Unlike a view, it may be transposed or conjugated alone. */
struct plain_matrix {
    const void *data;
    int64_t ld;
    uint8_t structure; /* enum structure */
    uint8_t shape;     /* of the storage; in a GENERAL one, a hint that it holds zeros elsewhere */
    bool transposed, conjugate;
};

/* C = alpha A B + beta C, where C is m x n and A has k columns. C is not read if beta is zero.
 *
 * If one factor is triangular, the other is C itself and beta is zero. With `solve`, the triangle's
 * inverse takes its place. If C has a structure, only its triangle is touched, and with two `terms`
 * the transpose or adjoint of alpha A B is added too. Such a C may be the first columns of a lower
 * triangle, or the first rows of an upper. At most one of the three has a structure. */
struct plain_product {
    int64_t m, n, k;
    struct plain_matrix a, b, c;
    struct factor alpha, beta;
    int terms;
    bool solve;
};

INLINE bool is_triangular(const struct plain_matrix *x)
{
    return x->structure >= TRIANGULAR;
}

INLINE void plain_transpose(struct plain_matrix *x)
{
    x->transposed = !x->transposed;
}

/* (A B)^T = B^T A^T */
INLINE void plain_transpose_product(struct plain_product *p)
{
    struct plain_matrix a = p->a;
    int64_t m = p->m;
    p->a = p->b, p->m = p->n;
    p->b = a, p->n = m;
    plain_transpose(&p->a);
    plain_transpose(&p->b);
    plain_transpose(&p->c);
}

/* Of a product with two. */
INLINE struct plain_product plain_second_term(const struct plain_product *p)
{
    struct plain_product second = *p;
    bool hermitian = p->c.structure == HERMITIAN;
    plain_transpose_product(&second);
    second.m = p->m;
    second.n = p->n;
    second.c.transposed = false;
    second.a.conjugate ^= hermitian;
    second.b.conjugate ^= hermitian;
    second.alpha.im = hermitian ? -p->alpha.im : p->alpha.im;
    second.beta = FACTOR_ONE;
    return second;
}

/* Moves the first element to (row, col). */
INLINE void plain_advance(struct plain_matrix *x, int64_t row, int64_t col, int64_t element)
{
    x->data =
        (const char *)x->data + (x->transposed ? col + row * x->ld : row + col * x->ld) * element;
}

/* The most depth. A deeper factor with a structure would not fit the scratch, and a deeper sum
 * would lose accuracy, since some kernels add to C after every few terms. */
enum { PLAIN_LARGEST_ORDER = 4096, PLAIN_SCRATCH_BYTES = 1 << 20 };

#endif
