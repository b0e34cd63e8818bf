/* poupdate and poappend */
#include "algorithms/cholesky/changes.h"
#include "api/routines/routines.h"
#include "base/element.h"

/* In elements of L times columns of V, or times new rows: less is not worth a second thread. */
enum { DIRECT_WORK = 1 << 18 };

static void update(struct call *call, struct view l, struct view x, double alpha)
{
    struct executor host;
    if (view_bytes(x) <= DIRECT_SCRATCH_BYTES / 16 &&
        l.rows * l.rows * (x.cols + 4) <= DIRECT_WORK && call_go_direct(call, &host)) {
        int64_t pivot =
            cholesky_update_here(host, kernels_of(call)->rotations[PRECISION], l, x, alpha);
        if (pivot)
            call_fail_at_pivot(call, pivot);
        return;
    }
    call_compute_on_host(call, &(struct problem){&cholesky_update, l, .x = x, .details = &alpha});
    if (!call->status)
        write_back(call, l);
}

ashlar_status PUBLIC(poupdate)(ashlar_context *context, int layout, char uplo, int64_t n, int64_t k,
                               real alpha, const scalar *v, int64_t ldv, scalar *a, int64_t lda,
                               int64_t *pivot)
{
    struct call call;
    call_begin(&call, context, PRECISION, "poupdate", layout);
    struct view l = check_triangle(&call, uplo, n, ARRAY(a));
    check_size(&call, "k", k);
    struct view x = check_matrix(&call, "v", ARRAY(v), n, k);
    if (view_is_empty(x) || alpha == 0)
        return call_end(&call, pivot);
    x = on_host(&call, x);
    update(&call, on_host(&call, l), x, alpha);
    return call_end(&call, pivot);
}

/* The solve would divide by it. */
static void require_regular_diagonal(struct call *call, struct view l, int64_t n)
{
    for (int64_t i = 0; i < n && !call->status; i++)
        if (!(fabs(creal(element_get(l, i, i))) > 0))
            call_fail_at_pivot(call, i + 1);
}

static void append(struct call *call, struct view l, int64_t n)
{
    require_regular_diagonal(call, l, n);
    if (call->status)
        return;
    struct executor host;
    if (l.rows <= 128 && call_go_direct(call, &host)) {
        int64_t pivot = cholesky_append_here(host, l, n);
        if (pivot)
            call_fail_at_pivot(call, n + pivot);
        return;
    }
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
    call_begin(&call, context, PRECISION, "poappend", layout);
    check_size(&call, "n", n);
    check_size(&call, "k", k);
    int64_t order = call.status ? 0 : n + k;
    check_size(&call, "n + k", order);
    struct view l = check_triangle(&call, uplo, order, ARRAY(a));
    if (k > 0)
        append(&call, on_host(&call, l), n);
    return call_end(&call, pivot);
}
