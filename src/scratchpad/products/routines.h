/* The routines behind the typed entry points. Each checks its arguments and forms one product. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_ROUTINES_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_ROUTINES_H

#include "base/checks.h"
#include "scratchpad/products/platform.h"

/* Each field is stored once and by itself, since clearing or copying it all would take as long as
 * a tiny product. Kernels write by columns, so a row-major product is formed as its transpose. */
struct arguments {
    struct level3_request request;
    ashlar_scratchpad *pad;
    int layout;
    ashlar_status status; /* the first failure of a check */
};

INLINE void set_factor(struct factor *f, double real_part, double imaginary_part)
{
    f->re = real_part;
    f->im = imaginary_part;
    f->element = NULL;
}

/* The routine's name is `name` without its `letters`. The precision and the scalars are set next.
 */
INLINE void begin_arguments(struct arguments *x, ashlar_scratchpad *pad, const char *name,
                            int letters, int layout)
{
    x->request.name = name;
    x->request.routine = name + letters;
    x->request.swapped = layout == ASHLAR_ROW_MAJOR;
    x->request.semiring = NULL;
    x->request.constants = NULL;
    x->pad = pad;
    x->layout = layout;
    x->status = ASHLAR_SUCCESS;
}

INLINE struct checker checker_of(struct arguments *x)
{
    return (struct checker){&x->status, "", x->request.name, x->request.precision, x->layout};
}

INLINE void check_sizes(struct arguments *x, int64_t m, int64_t n, int64_t k)
{
    require_layout(checker_of(x));
    require_size(checker_of(x), "", "m", m, 0);
    require_size(checker_of(x), "", "n", n, 0);
    require_size(checker_of(x), "", "k", k, 0);
}

/* An array as the routine uses it: op(array) is rows x cols. */
struct role {
    char trans;
    int64_t rows, cols;
    enum structure structure;
    char uplo;
};

INLINE void check_matrix(struct arguments *x, const char *name, struct array array,
                         struct role role, struct plain_matrix *matrix)
{
    bool lower =
        role.structure != GENERAL && require_letter(checker_of(x), "uplo", role.uplo, "LU") == 'L';
    bool transposed = role.trans != 'N';
    struct view stored =
        require_array(checker_of(x), name, array, transposed ? role.cols : role.rows,
                      transposed ? role.rows : role.cols,
                      array.written || !factor_is(x->request.product.alpha, 0));
    matrix->data = stored.data;
    matrix->ld = stored.ld;
    matrix->structure = role.structure;
    matrix->shape = role.structure == GENERAL     ? SHAPE_FULL
                    : lower != x->request.swapped ? SHAPE_LOWER
                                                  : SHAPE_UPPER;
    matrix->transposed = transposed;
    matrix->conjugate = role.trans == 'C';
}

/* Where the caller's left or right factor goes. */
INLINE struct plain_matrix *factor_on(struct arguments *x, bool left)
{
    return left != x->request.swapped ? &x->request.product.a : &x->request.product.b;
}

INLINE ashlar_status submit(struct arguments *x, int64_t m, int64_t n, int64_t k, int terms,
                            bool solve)
{
    struct plain_product *p = &x->request.product;
    p->m = x->request.swapped ? n : m;
    p->n = x->request.swapped ? m : n;
    p->k = k;
    p->terms = terms;
    p->solve = solve;
    return x->status ? x->status : platform_call(x->pad, &x->request);
}

INLINE struct role general(char trans, int64_t rows, int64_t cols)
{
    return (struct role){trans, rows, cols, GENERAL, 0};
}

INLINE ashlar_status level3_gemm(struct arguments *x, char transa, char transb, int64_t m,
                                 int64_t n, int64_t k, struct array a, struct array b,
                                 struct array c)
{
    transa = require_letter(checker_of(x), "transa", transa, "NTC");
    transb = require_letter(checker_of(x), "transb", transb, "NTC");
    check_sizes(x, m, n, k);
    check_matrix(x, "a", a, general(transa, m, k), factor_on(x, true));
    check_matrix(x, "b", b, general(transb, k, n), factor_on(x, false));
    check_matrix(x, "c", c, general('N', m, n), &x->request.product.c);
    return submit(x, m, n, k, 1, false);
}

/* The structure is SYMMETRIC or HERMITIAN. */
INLINE ashlar_status level3_symm(struct arguments *x, enum structure structure, char side,
                                 char uplo, int64_t m, int64_t n, struct array a, struct array b,
                                 struct array c)
{
    bool left = require_letter(checker_of(x), "side", side, "LR") == 'L';
    int64_t order = left ? m : n;
    check_sizes(x, m, n, 0);
    check_matrix(x, "a", a, (struct role){'N', order, order, structure, uplo}, factor_on(x, left));
    check_matrix(x, "b", b, general('N', m, n), factor_on(x, !left));
    check_matrix(x, "c", c, general('N', m, n), &x->request.product.c);
    return submit(x, m, n, order, 1, false);
}

/* With one term, B is A. */
INLINE ashlar_status level3_rank_update(struct arguments *x, enum structure structure, int terms,
                                        char uplo, char trans, int64_t n, int64_t k, struct array a,
                                        struct array b, struct array c)
{
    bool hermitian = structure == HERMITIAN;
    const char *letters = hermitian ? "NC" : is_complex(x->request.precision) ? "NT" : "NTC";
    trans = require_letter(checker_of(x), "trans", trans, letters);
    check_sizes(x, 0, n, k);
    check_matrix(x, "a", a, general(trans, n, k), factor_on(x, true));
    check_matrix(x, "b", b,
                 general((char)(trans != 'N' ? 'N'
                                : hermitian  ? 'C'
                                             : 'T'),
                         k, n),
                 factor_on(x, false));
    check_matrix(x, "c", c, (struct role){'N', n, n, structure, uplo}, &x->request.product.c);
    return submit(x, n, n, k, terms, false);
}

INLINE ashlar_status level3_triangular(struct arguments *x, bool solve, char side, char uplo,
                                       char trans, char diag, int64_t m, int64_t n, struct array a,
                                       struct array b)
{
    bool left = require_letter(checker_of(x), "side", side, "LR") == 'L';
    trans = require_letter(checker_of(x), "trans", trans, "NTC");
    bool unit = require_letter(checker_of(x), "diag", diag, "NU") == 'U';
    int64_t order = left ? m : n;
    check_sizes(x, m, n, 0);
    check_matrix(x, "a", a,
                 (struct role){trans, order, order, unit ? UNIT_TRIANGULAR : TRIANGULAR, uplo},
                 factor_on(x, left));
    check_matrix(x, "b", b, general('N', m, n), factor_on(x, !left));
    check_matrix(x, "b", b, general('N', m, n), &x->request.product.c);
    return submit(x, m, n, order, 1, solve);
}

/* Comes before level3_gemm, and sets the precision and the scalars. With `element_bytes` 0, any
 * type will do. False if a check has failed. */
bool take_semiring(struct arguments *x, const ashlar_semiring *semiring, int64_t element_bytes,
                   const void *alpha, const void *beta);

#endif
