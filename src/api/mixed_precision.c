/* dsposv and zcposv: a single-precision factor, refined to double accuracy. The bound on the
 * residual and the reasons for falling back are LAPACK's. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "algorithms/triangular.h"
#include "api/routines.h"
#include "kernels_cpu/elementwise.h"
#include "runtime/parallel_loop.h"

enum { MOST_STEPS = 30, TOO_LARGE = -2, SINGLE_FAILED = -3, NO_CONVERGENCE = -MOST_STEPS - 1 };

/* The pass over A is cut into strips of columns by its order alone, so that the norm has the same
 * bits on any number of threads. */
enum { LEAST_STRIP_COLS = 256, MOST_STRIPS = 64 };

struct refinement {
    struct view a, b, x;
    struct view single_a, single_r, r;
    struct view row_sums; /* a column for each strip */
    atomic_bool too_large;
};

/* Laid out as `model`, so that no conversion transposes. */
static struct view carve_like(struct carver *carver, struct view model, enum precision precision)
{
    struct view stored = view_stored(model);
    model.precision = precision;
    model.ld = padded_ld(precision, stored.rows);
    model.data = carve(carver, scratch_view_bytes(precision, stored.rows, stored.cols));
    return model;
}

static void lay_out(struct refinement *w, struct carver *carver)
{
    enum precision single = is_complex(w->a.precision) ? PRECISION_C : PRECISION_S;
    w->single_a = carve_like(carver, w->a, single);
    w->single_r = carve_like(carver, w->b, single);
    w->r = carve_like(carver, w->b, w->b.precision);
    int64_t n = w->a.rows, strips = min64(ceil_div(n, LEAST_STRIP_COLS), MOST_STRIPS);
    w->row_sums = carve_like(carver, view_of(PRECISION_D, NULL, n, strips, n), PRECISION_D);
}

/* Each column is summed while the conversion has it in cache. */
static void convert_strip(void *argument, int64_t strip)
{
    struct refinement *w = argument;
    const struct elementwise *ops = elementwise(w->a);
    int64_t n = w->a.rows, strips = w->row_sums.cols;
    double *sums = (double *)view_cols(w->row_sums, strip, 1).data;
    memset(sums, 0, n * sizeof *sums);
    for (int64_t j = n * strip / strips; j < n * (strip + 1) / strips; j++) {
        if (!ops->convert_column(w->a, j, w->single_a))
            w->too_large = true;
        ops->add_to_row_sums(w->a, j, sums);
    }
}

/* Fills single_a, or sets too_large. Returns A's infinity norm. */
static double convert_matrix(struct call *call, struct refinement *w)
{
    parallel_loop(&call->resources->workers, options_threads(&call->settings.options),
                  w->row_sums.cols, convert_strip, w);
    struct view total = view_cols(w->row_sums, 0, 1);
    double *sums = (double *)total.data;
    for (int64_t strip = 1; strip < w->row_sums.cols; strip++)
        for (int64_t i = 0; i < total.rows; i++)
            sums[i] += sums[i + strip * total.ld];
    return elementwise(total)->largest(total);
}

/* R = B - A X */
static void compute_residual(struct call *call, const struct refinement *w)
{
    if (view_is_empty(w->b))
        return;
    double cost = (double)w->a.rows * (double)w->a.rows * (double)w->b.cols;
    call_host_kernels(call)->copy(NULL, w->b, w->r);
    if (call_start(call, &(struct problem){STEP_RESIDUAL, cost, .a = w->a, .b = w->r, .x = w->x})) {
        RUN(&call->graph, INPUTS_STAY,
            subtract_hermitian_product(&call->graph, call->a, call->x, call->b));
        call_finish(call);
    }
}

static bool has_converged(const struct refinement *w, double tolerance)
{
    const struct elementwise *ops = elementwise(w->x);
    for (int64_t j = 0; j < w->x.cols; j++) {
        double bound = tolerance * ops->largest(view_cols(w->x, j, 1));
        if (!(isfinite(bound) && ops->largest(view_cols(w->r, j, 1)) <= bound))
            return false;
    }
    return true;
}

/* Returns the number of refinement steps, or the reason to fall back. */
static int64_t refine(struct call *call, struct refinement *w)
{
    const struct elementwise *ops = elementwise(w->a);
    double tolerance = convert_matrix(call, w) * (DBL_EPSILON / 2) * sqrt((double)w->a.rows);
    if (w->too_large || !ops->convert(w->b, w->single_r))
        return TOO_LARGE;
    call->tentative = true;
    run_cholesky(call, STEP_CHOLESKY | STEP_SOLVE, w->single_a, w->single_r);
    call->tentative = false;
    if (call->status == ASHLAR_ERROR_NOT_POSITIVE_DEFINITE) {
        call->status = ASHLAR_SUCCESS;
        call->pivot = 0;
        return SINGLE_FAILED;
    }
    bool was_within = false;
    for (int64_t step = 0; step <= MOST_STEPS && !call->status; step++) {
        elementwise(w->single_r)->convert(w->single_r, step == 0 ? w->x : w->r);
        if (step > 0)
            call_host_kernels(call)->add(NULL, 1, w->r, w->x);
        compute_residual(call, w);
        /* Near the bound, another way to round the residual could put it over. One more step
         * leaves only rounding errors. */
        bool within = has_converged(w, tolerance);
        if (within && (was_within || has_converged(w, tolerance / 4)))
            return step;
        was_within |= within;
        if (!ops->convert(w->r, w->single_r))
            return TOO_LARGE;
        run_cholesky(call, STEP_SOLVE, w->single_a, w->single_r);
    }
    return NO_CONVERGENCE;
}

static int64_t solve(struct call *call, struct refinement *w)
{
    struct carver sizes = {0};
    struct memory memory = {0};
    lay_out(w, &sizes);
    if (!call_hold_resources(call) ||
        !resources_take_workspace(call->resources, sizes.used, &memory)) {
        call_fail(call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for the single-precision copy");
        return 0;
    }
    lay_out(w, &(struct carver){.base = memory.data});
    int64_t steps = refine(call, w);
    resources_return_workspace(call->resources, &memory);
    if (steps < 0 && !call->status) {
        call_host_kernels(call)->copy(NULL, w->b, w->x);
        run_cholesky(call, STEP_CHOLESKY | STEP_SOLVE, w->a, w->x);
    }
    return steps;
}

ashlar_status api_mixed_posv(ashlar_context *context, enum precision precision, int layout,
                             char uplo, int64_t n, int64_t nrhs, struct array a, struct array b,
                             struct array x, int64_t *iterations, int64_t *pivot)
{
    struct call call;
    struct refinement w = {0};
    call_begin(&call, context, precision, is_complex(precision) ? "cposv" : "sposv");
    check_layout(&call, layout);
    w.a = check_triangle(&call, uplo, n, a);
    check_size(&call, "nrhs", nrhs);
    w.b = check_matrix(&call, "b", b, n, nrhs);
    w.x = check_matrix(&call, "x", x, n, nrhs);
    w.a = on_host(&call, w.a);
    w.b = on_host(&call, w.b);
    w.x = on_host(&call, w.x);
    int64_t steps = call.status || n == 0 ? 0 : solve(&call, &w);
    if (steps < 0)
        write_back(&call, w.a);
    if (!call.status)
        write_back(&call, w.x);
    if (iterations)
        *iterations = steps;
    return call_end(&call, pivot);
}
