/* LU, and what is done with its factors. */
#include "api/lu.h"

#include <inttypes.h>

#include "api/inverses.h"
#include "api/routines/routines.h"
#include "base/element.h"

static struct view check_square(struct call *call, int64_t n, struct array a)
{
    check_size(call, "n", n);
    return check_matrix(call, "a", a, n, n);
}

static struct view check_right_sides(struct call *call, int64_t n, int64_t nrhs, struct array b)
{
    check_size(call, "nrhs", nrhs);
    return check_matrix(call, "b", b, n, nrhs);
}

static void check_pivots(struct call *call, int64_t n, const int64_t *ipiv)
{
    check_pointer(call, "ipiv", ipiv, n > 0);
    for (int64_t k = 0; !call->status && k < n; k++)
        if (ipiv[k] <= k || ipiv[k] > n)
            call_fail(call, ASHLAR_ERROR_ARGUMENT,
                      "ipiv[%" PRId64 "] is %" PRId64 ", but getrf's is from %" PRId64
                      " to %" PRId64,
                      k, ipiv[k], k + 1, n);
}

ashlar_status PUBLIC(getrf)(ashlar_context *context, int layout, int64_t m, int64_t n, scalar *a,
                            int64_t lda, int64_t *ipiv, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, PRECISION, "getrf", layout);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    struct view matrix = check_matrix(&call, "a", ARRAY(a), m, n);
    check_pointer(&call, "ipiv", ipiv, !view_is_empty(matrix));
    run_lu(&call, matrix, ipiv, (struct view){0});
    return call_end(&call, pivot);
}

ashlar_status PUBLIC(gesv)(ashlar_context *context, int layout, int64_t n, int64_t nrhs, scalar *a,
                           int64_t lda, int64_t *ipiv, scalar *b, int64_t ldb, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, PRECISION, "gesv", layout);
    struct view matrix = check_square(&call, n, ARRAY(a));
    check_pointer(&call, "ipiv", ipiv, n > 0);
    run_lu(&call, matrix, ipiv, check_right_sides(&call, n, nrhs, ARRAY(b)));
    return call_end(&call, pivot);
}

ashlar_status PUBLIC(getrs)(ashlar_context *context, int layout, char trans, int64_t n,
                            int64_t nrhs, const scalar *a, int64_t lda, const int64_t *ipiv,
                            scalar *b, int64_t ldb)
{
    struct call call;
    call_begin(&call, context, PRECISION, "getrs", layout);
    trans = check_letter(&call, "trans", trans, "NTC");
    struct view factors = check_square(&call, n, ARRAY(a));
    struct view x = check_right_sides(&call, n, nrhs, ARRAY(b));
    check_pivots(&call, x.cols ? n : 0, ipiv);
    run_lu_solve(&call, trans, factors, ipiv, x);
    return call_end(&call, NULL);
}

ashlar_status PUBLIC(getri)(ashlar_context *context, int layout, int64_t n, scalar *a, int64_t lda,
                            const int64_t *ipiv, int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, PRECISION, "getri", layout);
    struct view factors = check_square(&call, n, ARRAY(a));
    check_pivots(&call, n, ipiv);
    run_lu_inverse(&call, factors, ipiv);
    return call_end(&call, pivot);
}

ashlar_status PUBLIC(gelogdet)(ashlar_context *context, int64_t n, const scalar *a, int64_t lda,
                               const int64_t *ipiv, double *logdet, scalar *sign)
{
    struct call call;
    call_begin(&call, context, PRECISION, "gelogdet", ASHLAR_COL_MAJOR);
    struct view factors = check_square(&call, n, ARRAY(a));
    check_pivots(&call, n, ipiv);
    check_pointer(&call, "logdet", logdet, true);
    check_pointer(&call, "sign", sign, true);
    struct view diagonal = diagonal_on_host(&call, factors);
    double sum = 0;
    double complex turn = 1;
    for (int64_t k = 0; k < diagonal.cols && turn != 0; k++) {
        double size = element_size(diagonal, 0, k);
        double complex z = element_get(diagonal, 0, k);
        z = size == 0 ? 0 : isinf(size) ? cexp(I * carg(z)) : z / size; /* so that |z| is finite */
        sum = size == 0 ? -INFINITY : sum + log(size) + log(cabs(z));
        turn *= size == 0 ? 0 : z / (ipiv[k] == k + 1 ? cabs(z) : -cabs(z));
    }
    if (!call.status) {
        *logdet = sum;
        *sign = (scalar)(turn == 0 ? 0 : turn / cabs(turn));
        exceptions_note_result(&call.exceptions, view_of(PRECISION_D, logdet, 1, 1, 1));
    }
    return call_end(&call, NULL);
}
