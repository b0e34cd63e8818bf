/* A batch, by cuBLAS's and cuSOLVER's batched calls. Those know only columns, may overwrite the
 * other triangle, and promise nothing for special values. So they work on copies, and a result goes
 * back only if it shows that its matrix was an ordinary one. */
#include "base/memory.h"
#include "kernels_gpu/blas.h"
#include "kernels_gpu/launch.h"
#include "kernels_gpu/methods.h"
#include "kernels_gpu/solver.h"

#include <float.h>

struct copies {
    struct stream *stream;
    const struct batch *batch;
    const struct batch_notes *notes;
    struct stack a, b, tau, inverse; /* in the scratch */
    int *info;
    struct carver scratch;
};

static bool is_cholesky(const struct batch *batch)
{
    return batch->a.shape != SHAPE_FULL;
}

/* All its matrices are aligned alike, in case the libraries' sums depend on that. */
static struct stack take_stack(struct copies *w, int64_t rows, int64_t cols, int64_t slots)
{
    enum precision p = w->batch->a.precision;
    int64_t stride = round_up(rows * cols, 16 / element_bytes(p));
    if (stride == 0)
        return (struct stack){0};
    struct view first =
        view_of(p, carve(&w->scratch, slots * stride * element_bytes(p)), rows, cols, rows);
    return (struct stack){first, stride, slots,
                          carve(&w->scratch, slots * (int64_t)sizeof(void *))};
}

static void lay_out(struct copies *w, int64_t slots)
{
    const struct batch *batch = w->batch;
    struct view a = batch_factored(batch);
    bool is_gels = batch->routine == BATCH_GELS;
    w->a = take_stack(w, a.rows, a.cols, slots);
    w->b = take_stack(w, batch->b.rows, batch->b.cols, slots);
    w->tau = take_stack(w, is_gels ? a.cols : batch->tau.rows, 1, slots);
    w->inverse = take_stack(w, is_gels ? a.cols : 0, a.cols, slots);
    w->info = carve(&w->scratch, slots * (int64_t)sizeof(int));
}

int64_t batches_scratch(const struct batch *batch, int64_t slots)
{
    struct copies w = {.batch = batch};
    if (view_is_empty(batch->a) ||
        (batch->routine == BATCH_GETRF && batch->a.rows != batch->a.cols))
        return 0;
    lay_out(&w, slots);
    return w.scratch.used;
}

static struct grid elements_of(struct stack s)
{
    enum { THREADS = 128 };
    return (struct grid){ceil_div(s.first.rows * s.first.cols * s.count, THREADS), THREADS, 1};
}

static struct stack with_first(struct stack s, struct view first)
{
    s.first = first;
    return s;
}

static struct stack given(const struct copies *w, struct view first, int64_t stride)
{
    return (struct stack){first, stride, w->batch->count, NULL};
}

static void vet(const struct copies *w, struct stack s, double most)
{
    LAUNCH(w->stream, vet, elements_of(s), s, most, w->notes->declined);
}

/* cuBLAS does not choose LAPACK's pivots among complex numbers. Returns the `info` to vet. */
static const int *factor_lu(const struct copies *w)
{
    if (!is_complex(w->a.first.precision)) {
        blas_getrf_batch(w->stream, w->a, w->notes->ipiv, w->info);
        return w->info;
    }
    struct grid grid = {w->a.count, (unsigned)min64(w->a.first.rows, GETF2_THREADS), 1};
    LAUNCH(w->stream, getf2_each, grid, w->a, w->notes->ipiv);
    return NULL;
}

static void factor(const struct copies *w)
{
    const struct batch *batch = w->batch;
    bool is_qr = w->tau.count > 0, factors = batch_factors(batch);
    int *ipiv = is_qr || is_cholesky(batch) ? NULL : w->notes->ipiv;
    const int *info = factors && !is_qr ? w->info : NULL;
    if (is_qr)
        blas_geqrf_batch(w->stream, w->a, w->tau);
    else if (factors && ipiv)
        info = factor_lu(w);
    else if (factors)
        solver_potrf_batch(w->stream, w->a, w->info);
    LAUNCH(w->stream, vet_steps, elements_of(with_first(w->a, diagonal_as_row(w->a.first))), w->a,
           w->tau, info, ipiv, w->notes->declined);
    if (factors)
        vet(w, with_first(w->a, view_shaped(w->a.first, batch->a.shape)), DBL_MAX);
}

static void solve_with_l(const struct copies *w)
{
    struct view l = view_shaped(w->a.first, SHAPE_LOWER);
    blas_trsm_batch(w->stream, with_first(w->a, l), w->b);
    blas_trsm_batch(w->stream, with_first(w->a, view_adjoint(l)), w->b);
}

/* With N for the norms of R's columns, the least singular value of R N^-1 is at least
 * 1 / (sqrt(2) n) over the largest part in R^-H N. The rest of the factor 6 is for rounding. */
static void solve_with_qr(const struct copies *w, bool least_norm)
{
    int64_t n = w->a.first.cols;
    struct stack r = with_first(w->a, view_shaped(view_rows(w->a.first, 0, n), SHAPE_UPPER));
    struct stack r_adjoint = with_first(r, view_adjoint(r.first));
    LAUNCH(w->stream, norms, elements_of(w->inverse), r, w->inverse);
    blas_trsm_batch(w->stream, r_adjoint, w->inverse);
    vet(w, w->inverse, 1 / (6 * (double)n * w->notes->rank_tolerance));

    if (least_norm)
        blas_trsm_batch(w->stream, r_adjoint, w->b);
    LAUNCH(w->stream, reflect, thread_each(w->b.first.cols * w->b.count), w->a, w->tau, w->b,
           !least_norm);
    if (!least_norm)
        blas_trsm_batch(w->stream, r, w->b);
}

/* gels on the host scales a B that is near underflow. */
static void solve(const struct copies *w)
{
    const struct batch *batch = w->batch;
    bool is_gels = batch->routine == BATCH_GELS;
    bool least_norm = is_gels && batch_is_least_norm(batch);
    struct view b = least_norm ? view_rows(batch->b, 0, w->a.first.cols) : batch->b;
    double least = is_single(b.precision) ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON;
    LAUNCH(w->stream, gather, elements_of(w->b), given(w, b, batch->stride_b), w->b, false,
           is_gels ? least : 0, w->notes->declined);
    if (is_gels)
        solve_with_qr(w, least_norm);
    else if (is_cholesky(batch))
        solve_with_l(w);
    else
        blas_getrs_batch(w->stream, (char)(batch->routine == BATCH_GETRS ? batch->trans : 'N'),
                         w->a, w->notes->ipiv, w->b);
    vet(w, w->b, DBL_MAX);
}

static void give_back(const struct copies *w, struct stack from, struct view to, int64_t stride)
{
    struct stack results = given(w, to, stride);
    LAUNCH(w->stream, scatter, elements_of(results), from, results, w->notes->declined);
}

void batches_compute(const struct executor *x, const struct batch *batch,
                     const struct batch_notes *notes)
{
    struct copies w = {x->stream, batch, notes, .scratch.base = x->scratch};
    lay_out(&w, notes->slots);
    const struct stack stacks[] = {w.a, w.b, w.tau, w.inverse};
    for (int i = 0; i < 4; i++)
        LAUNCH(w.stream, point, thread_each(stacks[i].count), stacks[i]);
    blas_clear(x, view_of(PRECISION_S, notes->declined, notes->slots, 1, notes->slots));
    LAUNCH(w.stream, gather, elements_of(w.a), given(&w, batch_factored(batch), batch->stride_a),
           w.a, is_cholesky(batch) && batch_factors(batch), 0, notes->declined);
    factor(&w);
    if (w.b.count)
        solve(&w);
    if (batch_factors(batch))
        give_back(&w, w.a, batch_factored(batch), batch->stride_a);
    give_back(&w, w.b, batch->b, batch->stride_b);
    give_back(&w, w.tau, batch->tau, batch->stride_tau);
}
