/* The entry points for batches. */
#include "api/batch/batch.h"

#include "api/routines/routines.h"

/* An array's first matrix. A batch notes its own results. With no matrices the array may be NULL,
 * and is checked as one that is never looked at. */
#define FIRST(name) ((struct array){count > 0 ? (name) : &nothing, ld##name, false})

static const scalar nothing;

static ashlar_status finish(struct call *call, const struct batch *batch)
{
    run_batch(call, batch);
    return call_end(call, NULL);
}

ashlar_status PUBLIC(potrf_batch)(ashlar_context *context, int layout, char uplo, int64_t n,
                                  scalar *a, int64_t lda, int64_t stride, int64_t count,
                                  int64_t *pivots)
{
    struct batch batch = {BATCH_POTRF, .count = count, .stride_a = stride, .pivots = pivots};
    struct call call;
    call_begin(&call, context, PRECISION, "potrf_batch", layout);
    batch.a = check_triangle(&call, uplo, n, FIRST(a));
    return finish(&call, &batch);
}

ashlar_status PUBLIC(potrs_batch)(ashlar_context *context, int layout, char uplo, int64_t n,
                                  int64_t nrhs, const scalar *a, int64_t lda, int64_t stride_a,
                                  scalar *b, int64_t ldb, int64_t stride_b, int64_t count)
{
    struct batch batch = {BATCH_POTRS, .count = count, .stride_a = stride_a, .stride_b = stride_b};
    struct call call;
    call_begin(&call, context, PRECISION, "potrs_batch", layout);
    batch.a = check_triangle(&call, uplo, n, FIRST(a));
    batch.b = check_right_sides(&call, n, nrhs, FIRST(b));
    return finish(&call, &batch);
}

ashlar_status PUBLIC(posv_batch)(ashlar_context *context, int layout, char uplo, int64_t n,
                                 int64_t nrhs, scalar *a, int64_t lda, int64_t stride_a, scalar *b,
                                 int64_t ldb, int64_t stride_b, int64_t count, int64_t *pivots)
{
    struct batch batch = {BATCH_POSV, .count = count, .stride_a = stride_a, .stride_b = stride_b,
                          .pivots = pivots};
    struct call call;
    call_begin(&call, context, PRECISION, "posv_batch", layout);
    batch.a = check_triangle(&call, uplo, n, FIRST(a));
    batch.b = check_right_sides(&call, n, nrhs, FIRST(b));
    return finish(&call, &batch);
}

ashlar_status PUBLIC(getrf_batch)(ashlar_context *context, int layout, int64_t m, int64_t n,
                                  scalar *a, int64_t lda, int64_t stride_a, int64_t *ipiv,
                                  int64_t stride_ipiv, int64_t count, int64_t *pivots)
{
    struct batch batch = {BATCH_GETRF,
                          .count = count,
                          .stride_a = stride_a,
                          .ipiv = ipiv,
                          .stride_ipiv = stride_ipiv,
                          .pivots = pivots};
    struct call call;
    call_begin(&call, context, PRECISION, "getrf_batch", layout);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    batch.a = check_matrix(&call, "a", FIRST(a), m, n);
    return finish(&call, &batch);
}

ashlar_status PUBLIC(getrs_batch)(ashlar_context *context, int layout, char trans, int64_t n,
                                  int64_t nrhs, const scalar *a, int64_t lda, int64_t stride_a,
                                  const int64_t *ipiv, int64_t stride_ipiv, scalar *b, int64_t ldb,
                                  int64_t stride_b, int64_t count)
{
    struct batch batch = {
        BATCH_GETRS,          .count = count,          .stride_a = stride_a,
        .stride_b = stride_b, .ipiv = (int64_t *)ipiv, .stride_ipiv = stride_ipiv};
    struct call call;
    call_begin(&call, context, PRECISION, "getrs_batch", layout);
    batch.trans = check_letter(&call, "trans", trans, "NTC");
    batch.a = check_square(&call, n, FIRST(a));
    batch.b = check_right_sides(&call, n, nrhs, FIRST(b));
    return finish(&call, &batch);
}

ashlar_status PUBLIC(gesv_batch)(ashlar_context *context, int layout, int64_t n, int64_t nrhs,
                                 scalar *a, int64_t lda, int64_t stride_a, int64_t *ipiv,
                                 int64_t stride_ipiv, scalar *b, int64_t ldb, int64_t stride_b,
                                 int64_t count, int64_t *pivots)
{
    struct batch batch = {BATCH_GESV,           .count = count, .stride_a = stride_a,
                          .stride_b = stride_b, .ipiv = ipiv,   .stride_ipiv = stride_ipiv,
                          .pivots = pivots};
    struct call call;
    call_begin(&call, context, PRECISION, "gesv_batch", layout);
    batch.a = check_square(&call, n, FIRST(a));
    batch.b = check_right_sides(&call, n, nrhs, FIRST(b));
    return finish(&call, &batch);
}

ashlar_status PUBLIC(geqrf_batch)(ashlar_context *context, int layout, int64_t m, int64_t n,
                                  scalar *a, int64_t lda, int64_t stride_a, scalar *tau,
                                  int64_t stride_tau, int64_t count)
{
    struct batch batch = {BATCH_GEQRF, .count = count, .stride_a = stride_a,
                          .stride_tau = stride_tau};
    struct call call;
    call_begin(&call, context, PRECISION, "geqrf_batch", layout);
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    batch.a = check_matrix(&call, "a", FIRST(a), m, n);
    int64_t k = min64(m, n), ldtau = layout == ASHLAR_ROW_MAJOR ? 1 : k;
    batch.tau = check_matrix(&call, "tau", FIRST(tau), k, 1);
    return finish(&call, &batch);
}

ashlar_status PUBLIC(gels_batch)(ashlar_context *context, int layout, char trans, int64_t m,
                                 int64_t n, int64_t nrhs, scalar *a, int64_t lda, int64_t stride_a,
                                 scalar *b, int64_t ldb, int64_t stride_b, int64_t count,
                                 int64_t *pivots)
{
    struct batch batch = {BATCH_GELS, .count = count, .stride_a = stride_a, .stride_b = stride_b,
                          .pivots = pivots};
    struct call call;
    call_begin(&call, context, PRECISION, "gels_batch", layout);
    batch.trans = check_trans(&call, trans) ? 'C' : 'N';
    check_size(&call, "m", m);
    check_size(&call, "n", n);
    batch.a = check_matrix(&call, "a", FIRST(a), m, n);
    batch.b = check_right_sides(&call, max64(m, n), nrhs, FIRST(b));
    return finish(&call, &batch);
}
