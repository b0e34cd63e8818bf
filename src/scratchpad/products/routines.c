#include "scratchpad/products/routines.h"

static void check_semiring(struct arguments *x, const ashlar_semiring *semiring,
                           int64_t element_bytes, bool scaled)
{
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
bool take_semiring(struct arguments *x, const ashlar_semiring *semiring, int64_t element_bytes,
                   const void *alpha, const void *beta)
{
    struct level3_request *request = &x->request;
    request->precision = PRECISION_D;
    require_pointer(checker_of(x), "semiring", semiring, true);
    if (semiring)
        check_semiring(x, semiring, element_bytes, alpha || beta);
    if (!semiring || x->status)
        return false;
    request->precision = semiring->element_bytes == 4 ? PRECISION_S : PRECISION_D;
    request->product.alpha = factor_of(semiring, beta);
    request->product.beta = factor_of(semiring, alpha);
    request->semiring = semiring->kernels ? semiring : NULL;
    return true;
}

ashlar_status ashlar_semiring_product(ashlar_scratchpad *pad, const ashlar_semiring *semiring,
                                      int layout, char transa, char transb, int64_t m, int64_t n,
                                      int64_t k, const void *alpha, void *c, int64_t ldc,
                                      const void *beta, const void *a, int64_t lda, const void *b,
                                      int64_t ldb, const void *constants)
{
    struct arguments x;
    begin_arguments(&x, pad, "semiring_product", 0, layout);
    x.request.constants = constants;
    if (!take_semiring(&x, semiring, 0, alpha, beta))
        return x.status;
    return level3_gemm(&x, transa, transb, m, n, k, (struct array){a, lda, false},
                       (struct array){b, ldb, false}, (struct array){c, ldc, true});
}
