#include "scratchpad/products/routines.h"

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
    return platform_call(x->pad, &x->request);
}

INLINE void put_a_on_the_right(struct plain_product *p)
{
    struct plain_matrix a = p->a;
    p->a = p->b;
    p->b = a;
}

ashlar_status level3_gemm(struct arguments *x)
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

ashlar_status level3_symm(struct arguments *x, enum structure structure)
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

ashlar_status level3_rank_update(struct arguments *x, enum structure structure, int terms)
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

ashlar_status level3_triangular(struct arguments *x, bool solve)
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

static void check_semiring(struct arguments *x, int64_t element_bytes, bool scaled)
{
    const ashlar_semiring *semiring = x->request.semiring;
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
    struct level3_request *request = &x->request;
    const ashlar_semiring *semiring = request->semiring;
    if (!semiring)
        return REJECT(checker_of(x), "%s is NULL", "semiring");
    check_semiring(x, element_bytes, alpha || beta);
    if (x->status)
        return x->status;
    request->precision = semiring->element_bytes == 4 ? PRECISION_S : PRECISION_D;
    request->product.alpha = factor_of(semiring, beta);
    request->product.beta = factor_of(semiring, alpha);
    request->semiring = semiring->kernels ? semiring : NULL;
    return level3_gemm(x);
}

ashlar_status ashlar_semiring_product(ashlar_scratchpad *pad, const ashlar_semiring *semiring,
                                      int layout, char transa, char transb, int64_t m, int64_t n,
                                      int64_t k, const void *alpha, void *c, int64_t ldc,
                                      const void *beta, const void *a, int64_t lda, const void *b,
                                      int64_t ldb, const void *constants)
{
    struct arguments x = {.pad = pad,
                          .request = {.name = "semiring_product",
                                      .routine = "semiring_product",
                                      .product = {.m = m,
                                                  .n = n,
                                                  .k = k,
                                                  .a = {.data = a, .ld = lda},
                                                  .b = {.data = b, .ld = ldb},
                                                  .c = {.data = c, .ld = ldc}},
                                      .semiring = semiring,
                                      .constants = constants},
                          .layout = layout,
                          .transa = transa,
                          .transb = transb};
    return level3_semiring(&x, 0, alpha, beta);
}
