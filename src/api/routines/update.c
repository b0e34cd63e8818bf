/* poupdate and poappend */
#include "algorithms/cholesky/changes.h"
#include "api/routines/small_systems.h"

enum { TINY_ORDER = 12 };

/* Copies L's rows from `first` on, or puts them back after a breakdown. */
INLINE void keep_rows(struct view l, int64_t first, scalar *copy, bool back)
{
    int64_t down = l.adjoint ? l.ld : 1, across = l.adjoint ? 1 : l.ld;
    for (int64_t i = first; i < l.rows; i++) {
        scalar *home = elements(l) + i * down;
        for (int64_t j = 0; j <= i; j++, home += across, copy++)
            *(back ? home : copy) = *(back ? copy : home);
    }
}

/* For a tiny factor, a copy costs less than a rehearsal. Returns 0 or the pivot. */
INLINE int64_t update_tiny(struct executor host, const struct rotation_kernels *kernels,
                           struct view l, struct view x, real alpha)
{
    scalar *copy = elements(scratch_view(&host, PRECISION, l.rows, l.rows));
    struct sweep sweep = {l, scratch_view(&host, PRECISION, x.rows, x.cols), .downdates = alpha < 0,
                          .writes = true};
    sweep.rotations = host.scratch;
    real factor = REAL_MATH(sqrt)(REAL_MATH(fabs)(alpha));
    for (int64_t t = 0; t < x.cols; t++)
        for (int64_t i = 0; i < x.rows; i++)
            elements(sweep.v)[i + t * sweep.v.ld] =
                factor *
                (x.adjoint ? conjugate(elements(x)[t + i * x.ld]) : elements(x)[i + t * x.ld]);
    keep_rows(l, 0, copy, false);
    int64_t pivot = kernels->make(&sweep);
    if (pivot)
        keep_rows(l, 0, copy, true);
    return pivot;
}

/* Whether the scratch has room for it, and a second thread would not pay. */
INLINE bool is_small_update(struct view x)
{
    enum { MOST_ROTATED = 1 << 19 }; /* memory takes as long as four more columns */
    return 32 * view_bytes(x) <= DIRECT_SCRATCH_BYTES &&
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
    if (!call_stays_small(&call, is_small_update(x), &host))
        update(&call, l, x, alpha);
    else if (n <= TINY_ORDER)
        failed = update_tiny(host, kernel_sets[call.kernels].rotations[PRECISION], l, x, alpha);
    else
        failed =
            cholesky_update_here(host, kernel_sets[call.kernels].rotations[PRECISION], l, x, alpha);
    if (failed)
        call_fail_at_pivot(&call, failed);
    return call_end_lightly(&call, pivot);
}

/* The solve would divide by it. */
INLINE bool require_regular_diagonal(struct call *call, struct view l, int64_t n)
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

/* In place. Returns 0, or the pivot among the new rows. */
INLINE int64_t append_directly(const struct call *call, struct executor host, struct view l,
                               int64_t n)
{
    int64_t k = l.rows - n;
    scalar *copy = elements(scratch_view(&host, PRECISION, l.rows * k, 1));
    struct view rows = view_block(l, n, 0, k, n), corner = view_diagonal_block(l, n, k);
    keep_rows(l, n, copy, false);
    if (n > 0) {
        struct view old_h = view_adjoint(view_diagonal_block(l, 0, n));
        tiny_kernels_of(call)->trsm(&host, &old_h, &rows);
        host.ops->herk(&host, -1, rows, 1, view_stored(corner));
    }
    int64_t pivot = tiny_kernels_of(call)->potrf(&host, &corner);
    if (pivot)
        keep_rows(l, n, copy, true);
    return pivot;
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
    bool is_small = !call.status && 8 * view_bytes(view_rows(l, n, k)) <= DIRECT_SCRATCH_BYTES &&
                    is_small_system(order, 0, k);
    if (!call_stays_small(&call, is_small, &host))
        append(&call, on_host(&call, l), n);
    else if (require_regular_diagonal(&call, l, n))
        failed = append_directly(&call, host, l, n);
    if (failed)
        call_fail_at_pivot(&call, n + failed);
    return call_end_lightly(&call, pivot);
}
