/* The routines behind the typed entry points. Each checks its arguments and forms one product. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_ROUTINES_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_ROUTINES_H

#include "base/checks.h"
#include "scratchpad/products/platform.h"

/* A routine reads only the arguments that it has. */
struct arguments {
    ashlar_scratchpad *pad;
    struct level3_request request; /* with the sizes, scalars and arrays as they were passed */
    int layout;
    char side, uplo, transa, transb, diag;

    ashlar_status status; /* the first failure of a check */
};

INLINE struct checker checker_of(struct arguments *x)
{
    return (struct checker){&x->status, "", x->request.name, x->request.precision, x->layout};
}

INLINE void check_dimensions(struct arguments *x)
{
    require_layout(checker_of(x));
    require_size(checker_of(x), "", "m", x->request.product.m, 0);
    require_size(checker_of(x), "", "n", x->request.product.n, 0);
    require_size(checker_of(x), "", "k", x->request.product.k, 0);
}

/* Makes the array op(array), which is rows x cols. */
INLINE void check_matrix(struct arguments *x, const char *name, struct plain_matrix *matrix,
                         char trans, int64_t rows, int64_t cols, enum structure structure)
{
    const struct plain_product *p = &x->request.product;
    bool by_rows = x->layout == ASHLAR_ROW_MAJOR;
    if (structure != GENERAL) {
        bool lower = require_letter(checker_of(x), "uplo", x->uplo, "LU") == 'L';
        matrix->structure = structure;
        matrix->shape = lower != by_rows ? SHAPE_LOWER : SHAPE_UPPER;
    }
    matrix->ld = require_array(checker_of(x), name, (struct array){matrix->data, matrix->ld, false},
                               trans == 'N' ? rows : cols, trans == 'N' ? cols : rows,
                               matrix == &p->c || !factor_is(p->alpha, 0))
                     .ld;
    matrix->transposed = by_rows != (trans != 'N');
    matrix->conjugate = trans == 'C';
}

/* Kernels write by columns, so a row-major C is computed as its transpose. */
INLINE ashlar_status submit(struct arguments *x, int terms)
{
    struct plain_product *p = &x->request.product;
    if (x->status)
        return x->status;
    p->terms = terms;
    if ((x->request.swapped = p->c.transposed))
        plain_transpose_product(p);
    struct level3_request request;
    request.name = x->request.name;
    request.routine = x->request.routine;
    request.precision = x->request.precision;
    request.semiring = x->request.semiring;
    request.constants = x->request.constants;
    request.swapped = x->request.swapped;
    request.product = *p;
    return platform_call(x->pad, &request);
}

INLINE void put_a_on_the_right(struct plain_product *p)
{
    struct plain_matrix a = p->a;
    p->a = p->b;
    p->b = a;
}

INLINE ashlar_status level3_gemm(struct arguments *x)
{
    struct plain_product *p = &x->request.product;
    char transa = require_letter(checker_of(x), "transa", x->transa, "NTC");
    char transb = require_letter(checker_of(x), "transb", x->transb, "NTC");
    check_dimensions(x);
    check_matrix(x, "a", &p->a, transa, p->m, p->k, GENERAL);
    check_matrix(x, "b", &p->b, transb, p->k, p->n, GENERAL);
    check_matrix(x, "c", &p->c, 'N', p->m, p->n, GENERAL);
    return submit(x, 1);
}

/* The structure is SYMMETRIC or HERMITIAN. */
INLINE ashlar_status level3_symm(struct arguments *x, enum structure structure)
{
    struct plain_product *p = &x->request.product;
    bool left = require_letter(checker_of(x), "side", x->side, "LR") == 'L';
    check_dimensions(x);
    p->k = left ? p->m : p->n;
    check_matrix(x, "a", &p->a, 'N', p->k, p->k, structure);
    check_matrix(x, "b", &p->b, 'N', p->m, p->n, GENERAL);
    check_matrix(x, "c", &p->c, 'N', p->m, p->n, GENERAL);
    if (!left)
        put_a_on_the_right(p);
    return submit(x, 1);
}

/* It has one term, or two with B. */
INLINE ashlar_status level3_rank_update(struct arguments *x, enum structure structure, int terms)
{
    struct plain_product *p = &x->request.product;
    bool hermitian = structure == HERMITIAN;
    const char *letters = hermitian ? "NC" : is_complex(x->request.precision) ? "NT" : "NTC";
    char trans = require_letter(checker_of(x), "trans", x->transa, letters);
    check_dimensions(x);
    p->m = p->n;
    check_matrix(x, "a", &p->a, trans, p->n, p->k, GENERAL);
    check_matrix(x, "b", &p->b, trans, p->n, p->k, GENERAL);
    check_matrix(x, "c", &p->c, 'N', p->n, p->n, structure);
    plain_transpose(&p->b);
    p->b.conjugate ^= hermitian;
    return submit(x, terms);
}

INLINE ashlar_status level3_triangular(struct arguments *x, bool solve)
{
    struct plain_product *p = &x->request.product;
    bool left = require_letter(checker_of(x), "side", x->side, "LR") == 'L';
    char trans = require_letter(checker_of(x), "trans", x->transa, "NTC");
    bool unit = require_letter(checker_of(x), "diag", x->diag, "NU") == 'U';
    check_dimensions(x);
    p->k = left ? p->m : p->n;
    p->solve = solve;
    check_matrix(x, "a", &p->a, trans, p->k, p->k, unit ? UNIT_TRIANGULAR : TRIANGULAR);
    check_matrix(x, "b", &p->c, 'N', p->m, p->n, GENERAL);
    p->b = p->c;
    if (!left)
        put_a_on_the_right(p);
    return submit(x, 1);
}

/* It sets the arguments' precision, alpha and beta. With `element_bytes` 0, any type will do. */
ashlar_status level3_semiring(struct arguments *x, int64_t element_bytes, const void *alpha,
                              const void *beta);

#endif
