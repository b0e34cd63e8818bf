/* Calls a level-3 routine of Ashlar, or of a peer through its Fortran symbols. */
#include <stdio.h>

#include "host/level3.h"

struct letters {
    char side, uplo, transa, transb;
};

static bool call_peer(const struct level3_case *c, struct letters l, const struct level3_arrays *x)
{
    static const char *const stems[][SEMIRING] = {
        {"gemm", "symm", "syrk", "syr2k", "trmm", "trsm"},
        {"gemm", "hemm", "herk", "her2k", "trmm", "trsm"}};
    static const float single_one[2] = {1};
    static const double double_one[2] = {1};
    if (c->routine == SEMIRING || c->dma)
        return false;
    int m = (int)c->m, n = (int)c->n, k = (int)c->k;
    int lda = (int)x->a.ld, ldb = (int)x->b.ld, ldc = (int)x->c.ld;
    const void *one = is_single(c->precision) ? (const void *)single_one : double_one;
    const void *a = x->a.data, *b = x->b.data, *out = x->c.data, *length = (const void *)1;
    const void *arguments[][FORTRAN_ARGUMENTS] = {
        [GEMM] = {&l.transa, &l.transb, &m, &n, &k, one, a, &lda, b, &ldb, one, out, &ldc, length,
                  length},
        [SYMM] = {&l.side, &l.uplo, &m, &n, one, a, &lda, b, &ldb, one, out, &ldc, length, length},
        [SYRK] = {&l.uplo, &l.transa, &n, &k, one, a, &lda, one, out, &ldc, length, length},
        [SYR2K] = {&l.uplo, &l.transa, &n, &k, one, a, &lda, b, &ldb, one, out, &ldc, length,
                   length},
        [TRMM] = {&l.side, &l.uplo, &l.transa, "N", &m, &n, one, a, &lda, out, &ldc, length, length,
                  length, length}};
    char name[16];
    snprintf(name, sizeof name, "%c%s_", "sdcz"[c->precision],
             stems[is_complex(c->precision)][c->routine]);
    return library_call_peer(name, arguments[c->routine == TRSM ? TRMM : c->routine]);
}

#define EITHER(real_name, complex_name, ...)                                                    \
    (c->precision == PRECISION_S   ? ashlar_s##real_name(pad, ASHLAR_COL_MAJOR, __VA_ARGS__)    \
     : c->precision == PRECISION_D ? ashlar_d##real_name(pad, ASHLAR_COL_MAJOR, __VA_ARGS__)    \
     : c->precision == PRECISION_C ? ashlar_c##complex_name(pad, ASHLAR_COL_MAJOR, __VA_ARGS__) \
                                   : ashlar_z##complex_name(pad, ASHLAR_COL_MAJOR, __VA_ARGS__))
#define ARRAY(name) (void *)x->name.data, x->name.ld

static ashlar_status call_ashlar(const struct level3_case *c, ashlar_scratchpad *pad,
                                 struct letters l, const struct level3_arrays *x)
{
    switch (c->routine) {
    case GEMM:
        return EITHER(gemm, gemm, l.transa, l.transb, c->m, c->n, c->k, 1, ARRAY(a), ARRAY(b), 1,
                      ARRAY(c));
    case SYMM:
        return EITHER(symm, hemm, l.side, l.uplo, c->m, c->n, 1, ARRAY(a), ARRAY(b), 1, ARRAY(c));
    case SYRK:
        return EITHER(syrk, herk, l.uplo, l.transa, c->n, c->k, 1, ARRAY(a), 1, ARRAY(c));
    case SYR2K:
        return EITHER(syr2k, her2k, l.uplo, l.transa, c->n, c->k, 1, ARRAY(a), ARRAY(b), 1,
                      ARRAY(c));
    case TRMM:
        return EITHER(trmm, trmm, l.side, l.uplo, l.transa, 'N', c->m, c->n, 1, ARRAY(a), ARRAY(c));
    case TRSM:
        return EITHER(trsm, trsm, l.side, l.uplo, l.transa, 'N', c->m, c->n, 1, ARRAY(a), ARRAY(c));
    default:
        break;
    }
    double one = c->semiring == ASHLAR_MIN_PLUS ? 0 : 1;
    if (is_single(c->precision))
        return ashlar_ssemiring_product(pad, ashlar_ssemiring(c->semiring), ASHLAR_COL_MAJOR,
                                        l.transa, l.transb, c->m, c->n, c->k, (float)one, ARRAY(c),
                                        (float)one, ARRAY(a), ARRAY(b));
    return ashlar_dsemiring_product(pad, ashlar_dsemiring(c->semiring), ASHLAR_COL_MAJOR, l.transa,
                                    l.transb, c->m, c->n, c->k, one, ARRAY(c), one, ARRAY(a),
                                    ARRAY(b));
}

bool level3_call(const struct level3_case *c, ashlar_scratchpad *pad, const struct level3_arrays *x)
{
    struct letters l = {c->right ? 'R' : 'L', c->upper ? 'U' : 'L', c->transa ? 'C' : 'N',
                        c->transb ? 'C' : 'N'};
    return library_is_peer() ? call_peer(c, l, x) : !call_ashlar(c, pad, l, x);
}
