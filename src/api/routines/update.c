/* poupdate and poappend */
#include "algorithms/cholesky/changes.h"
#include "api/routines/small_systems.h"

/* Whether the scratch has room for it, and a second thread would not pay. */
INLINE bool is_small_update(struct view x)
{
    enum { MOST_ROTATED = 1 << 19 }; /* memory takes as long as four more columns */
    return view_bytes(x) <= DIRECT_SCRATCH_BYTES / 32 &&
           x.rows * x.rows * (x.cols + 4) <= MOST_ROTATED / (PARTS * PARTS);
}

static void update(struct call *call, struct view l, struct view x, double alpha)
{
    x = on_host(call, x);
    l = on_host(call, l);
    call_compute_on_host(call, &(struct problem){&cholesky_update, l, .x = x, .details = &alpha});
    if (!call->status)
        write_back(call, l);
}

ashlar_status PUBLIC(poupdate)(ashlar_context *context, int layout, char uplo, int64_t n, int64_t k,
                               real alpha, const scalar *v, int64_t ldv, scalar *a, int64_t lda,
                               int64_t *pivot)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "poupdate", layout);
    struct view l = check_triangle(&call, uplo, n, ARRAY(a));
    check_size(&call, "k", k);
    struct view x = check_matrix(&call, "v", ARRAY(v), n, k);
    if (view_is_empty(x) || alpha == 0)
        return call_end(&call, pivot);
    struct executor host;
    int64_t failed = 0;
    if (call_stays_small(&call, is_small_update(x), &host))
        failed =
            cholesky_update_here(host, kernel_sets[call.kernels].rotations[PRECISION], l, x, alpha);
    else
        update(&call, l, x, alpha);
    if (failed)
        call_fail_at_pivot(&call, failed);
    return call_end_lightly(&call, pivot);
}

/* The solve would divide by it. */
static bool require_regular_diagonal(struct call *call, struct view l, int64_t n)
{
    for (int64_t i = 0; i < n && !call->status; i++)
        if (!(fabs((double)re(elements(l)[i + i * l.ld])) > 0))
            call_fail_at_pivot(call, i + 1);
    return !call->status;
}

static void append(struct call *call, struct view l, int64_t n)
{
    if (!require_regular_diagonal(call, l, n))
        return;
    call->tolerated = 1U << ASHLAR_ERROR_NOT_POSITIVE_DEFINITE;
    call_compute_on_host(call, &(struct problem){&cholesky_append, l, .details = &n});
    int64_t pivot = call->pivot;
    if (call_tolerates_failure(call))
        call_fail_at_pivot(call, n + pivot);
    else
        write_back(call, l);
}

ashlar_status PUBLIC(poappend)(ashlar_context *context, int layout, char uplo, int64_t n, int64_t k,
                               scalar *a, int64_t lda, int64_t *pivot)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "poappend", layout);
    check_size(&call, "n", n);
    check_size(&call, "k", k);
    int64_t order = call.status ? 0 : n + k;
    check_size(&call, "n + k", order);
    struct view l = check_triangle(&call, uplo, order, ARRAY(a));
    if (k == 0)
        return call_end(&call, pivot);
    struct executor host;
    int64_t failed = 0;
    bool is_small = !call.status && view_bytes(view_rows(l, n, k)) <= DIRECT_SCRATCH_BYTES / 8 &&
                    is_small_system(order, 0, k);
    if (!call_stays_small(&call, is_small, &host))
        append(&call, on_host(&call, l), n);
    else if (require_regular_diagonal(&call, l, n))
        failed = cholesky_append_here(host, l, n);
    if (failed)
        call_fail_at_pivot(&call, n + failed);
    return call_end_lightly(&call, pivot);
}
