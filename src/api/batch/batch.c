/* The rules for a batch's own arguments, and its failures. */
#include "api/batch/batch.h"

#include <inttypes.h>

#include "api/arguments.h"
#include "api/batch/device.h"

/* Elements from a stored matrix's first to its last. */
static int64_t span_of(struct view stored)
{
    return (stored.cols - 1) * stored.ld + stored.rows;
}

/* Matrices may interleave, as the blocks of rows of one tall array do. */
static bool would_overlap(struct view stored, int64_t stride, int64_t count)
{
    for (int64_t i = 1; i < count && i * stride < span_of(stored); i++) {
        int64_t row = i * stride % stored.ld;
        if (row < stored.rows || row > stored.ld - stored.rows)
            return true;
    }
    return false;
}

/* `bytes` is the size of an element. */
static void check_stride(struct call *call, const char *name, int64_t stride, int64_t count,
                         struct view v, int64_t bytes, bool written)
{
    struct view stored = view_stored(v);
    if (stride < 0)
        call_fail(call, ASHLAR_ERROR_ARGUMENT, "%s is %" PRId64 ", but must not be negative", name,
                  stride);
    if (call->status || count < 2)
        return;
    int64_t span = view_is_empty(v) ? 0 : span_of(stored), reach;
    if (__builtin_mul_overflow(stride, count - 1, &reach) || reach > PTRDIFF_MAX / bytes - span)
        call_fail(call, ASHLAR_ERROR_ARGUMENT,
                  "%s is %" PRId64 ", so %" PRId64 " matrices do not fit in the address space",
                  name, stride, count);
    else if (written && span && would_overlap(stored, stride, count))
        call_fail(call, ASHLAR_ERROR_ARGUMENT,
                  "%s is %" PRId64 ", so results would overlap: each spans %" PRId64 " elements",
                  name, stride, span);
}

static void check_exchanges(struct call *call, const struct batch *batch)
{
    int64_t n = batch->a.rows, count = batch->stride_ipiv ? batch->count : 1;
    for (int64_t i = 0; i < count; i++) {
        const int64_t *ipiv = batch->ipiv + i * batch->stride_ipiv;
        for (int64_t k = 0; k < n; k++) {
            if (ipiv[k] > k && ipiv[k] <= n)
                continue;
            call_fail(call, ASHLAR_ERROR_ARGUMENT,
                      "matrix %" PRId64 ": ipiv[%" PRId64 "] is %" PRId64
                      ", but getrf's is from %" PRId64 " to %" PRId64,
                      i, k, ipiv[k], k + 1, n);
            return;
        }
    }
}

static bool has_results(const struct batch *batch)
{
    bool needs_b = !batch_factors(batch) || batch->routine == BATCH_GELS;
    return batch->count > 0 && !view_is_empty(needs_b ? batch->b : batch->a);
}

static void check_batch(struct call *call, const struct batch *batch)
{
    enum batch_routine routine = batch->routine;
    int64_t count = batch->count, bytes = element_bytes(call->precision);
    bool factors = batch_factors(batch);
    check_size(call, "count", count);
    check_stride(call, routine == BATCH_POTRF ? "stride" : "stride_a", batch->stride_a, count,
                 batch->a, bytes, factors);
    check_stride(call, "stride_b", batch->stride_b, count, batch->b, bytes, true);
    check_stride(call, "stride_tau", batch->stride_tau, count, batch->tau, bytes, true);
    if (routine != BATCH_GETRF && routine != BATCH_GETRS && routine != BATCH_GESV)
        return;
    int64_t steps = min64(batch->a.rows, batch->a.cols);
    check_pointer(call, "ipiv", batch->ipiv, has_results(batch));
    check_stride(call, "stride_ipiv", batch->stride_ipiv, count,
                 view_of(call->precision, NULL, steps, 1, steps), sizeof(int64_t), factors);
    if (!factors && !call->status && has_results(batch))
        check_exchanges(call, batch);
}

void run_batch(struct call *call, const struct batch *batch)
{
    check_batch(call, batch);
    if (call->status)
        return;
    if (has_results(batch)) {
        (call->residence.count > 0 ? batch_on_device : batch_on_host)(call, batch);
        return;
    }
    for (int64_t i = 0; batch->pivots && i < batch->count; i++)
        batch->pivots[i] = 0;
}

void batch_fail_at(struct call *call, const struct batch *batch, int64_t index, int64_t pivot)
{
    if (batch->routine == BATCH_POTRF || batch->routine == BATCH_POSV)
        call_fail(call, ASHLAR_ERROR_NOT_POSITIVE_DEFINITE,
                  "matrix %" PRId64 ": the leading minor of order %" PRId64
                  " is not positive definite",
                  index, pivot);
    else
        call_fail(call, ASHLAR_ERROR_RANK_DEFICIENT,
                  "matrix %" PRId64 ": the triangular factor is singular, at column %" PRId64,
                  index, pivot);
}
