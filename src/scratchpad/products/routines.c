#include "scratchpad/products/routines.h"

static struct checker checker_of(struct arguments *x)
{
    return (struct checker){&x->status, "", x->name, x->precision, x->layout};
}

static void check_dimensions(struct arguments *x)
{
    require_layout(checker_of(x));
    require_size(checker_of(x), "", "m", x->m, 0);
    require_size(checker_of(x), "", "n", x->n, 0);
    require_size(checker_of(x), "", "k", x->k, 0);
}

/* op(array), which is rows x cols. */
static struct operand checked_matrix(struct arguments *x, const char *name, struct array array,
                                     char trans, int64_t rows, int64_t cols,
                                     enum structure structure)
{
    bool by_rows = x->layout == ASHLAR_ROW_MAJOR;
    bool lower =
        structure != GENERAL && require_letter(checker_of(x), "uplo", x->uplo, "LU") == 'L';
    struct view stored =
        require_array(checker_of(x), name, array, trans == 'N' ? rows : cols,
                      trans == 'N' ? cols : rows, array.written || !factor_is(x->alpha, 0));
    if (structure != GENERAL)
        stored.shape = lower != by_rows ? SHAPE_LOWER : SHAPE_UPPER;
    struct operand o = operand_of(stored, structure);
    o = by_rows ? operand_transposed(o) : o;
    return trans == 'N' ? o : trans == 'T' ? operand_transposed(o) : operand_adjoint(o);
}

static struct level3_request request_for(const struct arguments *x, struct operand a,
                                         struct operand b)
{
    return (struct level3_request){
        .name = x->name,
        .product = {.operands = {{a, b}}, .terms = 1, .beta = x->beta, .triangle = NO_SIDE},
        .semiring = x->semiring && x->semiring->kernels ? x->semiring : NULL,
        .constants = x->constants};
}

/* (A B)^T = B^T A^T. A number stays with the first factor, and a semiring's scalar with its own. */
static void transpose_terms(struct product *p)
{
    for (int term = 0; term < p->terms; term++) {
        struct operand *sides = p->operands[term], a = sides[SIDE_A];
        sides[SIDE_A] = operand_transposed(sides[SIDE_B]);
        sides[SIDE_B] = operand_transposed(a);
        if (!a.factor.element) {
            sides[SIDE_A].factor = a.factor;
            sides[SIDE_B].factor = FACTOR_ONE;
        }
    }
    if (p->triangle != NO_SIDE)
        p->triangle = p->triangle == SIDE_A ? SIDE_B : SIDE_A;
}

/* Kernels write by columns, so a row-major C is computed as its transpose. */
static ashlar_status submit(const struct arguments *x, struct level3_request *request,
                            struct operand c)
{
    struct product *p = &request->product;
    if (x->status)
        return x->status;
    if (!p->solve)
        p->operands[0][SIDE_A].factor = x->alpha;
    if (factor_is(x->alpha, 0) || product_depth(p) == 0) {
        p->terms = 0;
        p->triangle = NO_SIDE;
        p->solve = false;
    }
    request->swapped = c.view.adjoint;
    if (request->swapped) {
        transpose_terms(p);
        c = operand_transposed(c);
    }
    p->c = view_shaped(c.view, c.structure == GENERAL ? SHAPE_FULL : operand_shape(&c));
    p->real_diagonal = c.structure == HERMITIAN;
    return platform_call(x->pad, request);
}

ashlar_status level3_gemm(struct arguments *x)
{
    char transa = require_letter(checker_of(x), "transa", x->transa, "NTC");
    char transb = require_letter(checker_of(x), "transb", x->transb, "NTC");
    check_dimensions(x);
    struct operand a = checked_matrix(x, "a", x->a, transa, x->m, x->k, GENERAL);
    struct operand b = checked_matrix(x, "b", x->b, transb, x->k, x->n, GENERAL);
    struct level3_request request = request_for(x, a, b);
    return submit(x, &request, checked_matrix(x, "c", x->c, 'N', x->m, x->n, GENERAL));
}

ashlar_status level3_symm(struct arguments *x, enum structure structure)
{
    bool left = require_letter(checker_of(x), "side", x->side, "LR") == 'L';
    check_dimensions(x);
    int64_t order = left ? x->m : x->n;
    struct operand a = checked_matrix(x, "a", x->a, 'N', order, order, structure);
    struct operand b = checked_matrix(x, "b", x->b, 'N', x->m, x->n, GENERAL);
    struct level3_request request = request_for(x, left ? a : b, left ? b : a);
    return submit(x, &request, checked_matrix(x, "c", x->c, 'N', x->m, x->n, GENERAL));
}

ashlar_status level3_rank_update(struct arguments *x, enum structure structure, int terms)
{
    bool hermitian = structure == HERMITIAN;
    const char *letters = hermitian ? "NC" : is_complex(x->precision) ? "NT" : "NTC";
    char trans = require_letter(checker_of(x), "trans", x->transa, letters);
    check_dimensions(x);
    struct operand a = checked_matrix(x, "a", x->a, trans, x->n, x->k, GENERAL);
    struct operand b = terms == 2 ? checked_matrix(x, "b", x->b, trans, x->n, x->k, GENERAL) : a;
    struct operand (*flipped)(struct operand) = hermitian ? operand_adjoint : operand_transposed;
    struct level3_request request = request_for(x, a, flipped(b));
    struct operand *second = request.product.operands[1];
    request.product.terms = terms;
    second[SIDE_A] = b;
    second[SIDE_A].factor =
        (struct factor){x->alpha.re, hermitian ? -x->alpha.im : x->alpha.im, NULL};
    second[SIDE_B] = flipped(a);
    return submit(x, &request, checked_matrix(x, "c", x->c, 'N', x->n, x->n, structure));
}

ashlar_status level3_triangular(struct arguments *x, bool solve)
{
    bool left = require_letter(checker_of(x), "side", x->side, "LR") == 'L';
    char trans = require_letter(checker_of(x), "trans", x->transa, "NTC");
    bool unit = require_letter(checker_of(x), "diag", x->diag, "NU") == 'U';
    check_dimensions(x);
    int64_t order = left ? x->m : x->n;
    struct operand t =
        checked_matrix(x, "a", x->a, trans, order, order, unit ? UNIT_TRIANGULAR : TRIANGULAR);
    struct operand b = checked_matrix(x, "b", x->b, 'N', x->m, x->n, GENERAL);
    struct level3_request request = request_for(x, left ? t : b, left ? b : t);
    request.product.triangle = left ? SIDE_A : SIDE_B;
    request.product.solve = solve;
    request.product.beta = solve ? x->alpha : FACTOR_ZERO;
    return submit(x, &request, b);
}

static void check_semiring(struct arguments *x, int64_t element_bytes, bool scaled)
{
    const ashlar_semiring *semiring = x->semiring;
    const int64_t first_size = offsetof(ashlar_semiring, kernels) + sizeof semiring->kernels;
    if (semiring->size < first_size) {
        REJECT(checker_of(x), "semiring->size is %lld, but must be sizeof(ashlar_semiring)",
               (long long)semiring->size);
        return;
    }
    int64_t bytes = semiring->element_bytes;
    if (element_bytes ? bytes != element_bytes : bytes != 4 && bytes != 8)
        REJECT(checker_of(x), "the semiring's elements have %lld bytes, but must have %s",
               (long long)bytes,
               element_bytes == 4   ? "4"
               : element_bytes == 8 ? "8"
                                    : "4 or 8");
    if (semiring == ashlar_ssemiring(ASHLAR_PLUS_TIMES) ||
        semiring == ashlar_dsemiring(ASHLAR_PLUS_TIMES))
        return;
    const ashlar_semiring_kernels *kernels = semiring->kernels ? semiring->kernels(16) : NULL;
    if (!kernels || !kernels->update)
        REJECT(checker_of(x), "the semiring has no kernel for vectors of %s bytes", "16");
    else if (scaled && !kernels->scale)
        REJECT(checker_of(x), "%s must be NULL, since the semiring has only an update",
               "alpha and beta");
}

static struct factor factor_of(const ashlar_semiring *semiring, const void *element)
{
    if (!element || semiring->kernels)
        return (struct factor){1, 0, element};
    return (struct factor){
        semiring->element_bytes == 4 ? *(const float *)element : *(const double *)element, 0, NULL};
}

/* Elements are only moved outside the semiring's own kernels, so any type passes for a real one. */
ashlar_status level3_semiring(struct arguments *x, int64_t element_bytes, const void *alpha,
                              const void *beta)
{
    if (!x->semiring)
        return REJECT(checker_of(x), "%s is NULL", "semiring");
    check_semiring(x, element_bytes, alpha || beta);
    if (x->status)
        return x->status;
    x->precision = x->semiring->element_bytes == 4 ? PRECISION_S : PRECISION_D;
    x->alpha = factor_of(x->semiring, beta);
    x->beta = factor_of(x->semiring, alpha);
    return level3_gemm(x);
}

ashlar_status ashlar_semiring_product(ashlar_scratchpad *pad, const ashlar_semiring *semiring,
                                      int layout, char transa, char transb, int64_t m, int64_t n,
                                      int64_t k, const void *alpha, void *c, int64_t ldc,
                                      const void *beta, const void *a, int64_t lda, const void *b,
                                      int64_t ldb, const void *constants)
{
    struct arguments x = {pad,
                          "semiring_product",
                          .layout = layout,
                          .transa = transa,
                          .transb = transb,
                          .m = m,
                          .n = n,
                          .k = k,
                          .a = {a, lda, false},
                          .b = {b, ldb, false},
                          .c = {c, ldc, true},
                          .semiring = semiring,
                          .constants = constants};
    return level3_semiring(&x, 0, alpha, beta);
}
