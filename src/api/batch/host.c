/* A batch in host memory, as a loop of single calls. */
#include "api/batch/batch.h"

#define CALL(name, ...)                                                              \
    (call->precision == PRECISION_S   ? ashlar_s##name(context, layout, __VA_ARGS__) \
     : call->precision == PRECISION_D ? ashlar_d##name(context, layout, __VA_ARGS__) \
     : call->precision == PRECISION_C ? ashlar_c##name(context, layout, __VA_ARGS__) \
                                      : ashlar_z##name(context, layout, __VA_ARGS__))

static ashlar_status run_one(struct call *call, struct batch one, int64_t *pivot)
{
    ashlar_context *context = call->context;
    int layout = call->layout;
    char uplo = one.a.adjoint == (layout == ASHLAR_ROW_MAJOR) ? 'L' : 'U';
    int64_t m = one.a.rows, n = one.a.cols, nrhs = one.b.cols, lda = one.a.ld, ldb = one.b.ld;
    void *a = one.a.data, *b = one.b.data;
    switch (one.routine) {
    case BATCH_POTRF:
        return CALL(potrf, uplo, n, a, lda, pivot);
    case BATCH_POTRS:
        return CALL(potrs, uplo, n, nrhs, a, lda, b, ldb);
    case BATCH_POSV:
        return CALL(posv, uplo, n, nrhs, a, lda, b, ldb, pivot);
    case BATCH_GETRF:
        return CALL(getrf, m, n, a, lda, one.ipiv, pivot);
    case BATCH_GETRS:
        return CALL(getrs, one.trans, n, nrhs, a, lda, one.ipiv, b, ldb);
    case BATCH_GESV:
        return CALL(gesv, n, nrhs, a, lda, one.ipiv, b, ldb, pivot);
    case BATCH_GEQRF:
        return CALL(geqrf, m, n, a, lda, (void *)one.tau.data);
    default:
        return CALL(gels, one.trans, m, n, nrhs, a, lda, b, ldb, pivot);
    }
}

void batch_on_host(struct call *call, const struct batch *batch)
{
    int64_t first = 0, first_pivot = 0;
    for (int64_t i = 0; i < batch->count; i++) {
        int64_t pivot = 0;
        ashlar_status status = run_one(call, batch_part(batch, i, 1), &pivot);
        if (status && !pivot) {
            call->status = status;
            return;
        }
        if (batch->pivots)
            batch->pivots[i] = pivot;
        if (pivot && !first_pivot) {
            first = i;
            first_pivot = pivot;
        }
    }
    if (first_pivot)
        batch_fail_at(call, batch, first, first_pivot);
}
