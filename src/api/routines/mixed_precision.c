/* dsposv and zcposv: a single-precision factor, refined to double accuracy. The bound on the
 * residual and the reasons for falling back are LAPACK's. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "algorithms/cholesky/cholesky.h"
#include "algorithms/level3/triangular.h"
#include "api/routines/small_systems.h"
#include "base/primitives/hermitian.h"
#include "base/primitives/operations.h"
#include "kernels_cpu/elementwise.h"
#include "runtime/schedule/parallel_loop.h"

#if !IS_SINGLE

#define SINGLE (IS_COMPLEX ? PRECISION_C : PRECISION_S)

enum { MOST_STEPS = 30, TOO_LARGE = -2, SINGLE_FAILED = -3, NO_CONVERGENCE = -MOST_STEPS - 1 };

/* The pass over A is cut into shares of columns by its order alone, so that the norm has the same
 * bits on any number of threads. */
enum { LEAST_SHARE_COLS = 256, MOST_SHARES = 64, CACHED_COLS = 8 };

enum { COLUMNS_AT_ONCE = 256 };

/* All in host memory, or all on one GPU. */
struct refinement {
    struct view a, b, x;
    struct view single_a, single_r, r;
    struct view row_sums; /* a column for each share */
    atomic_bool too_large;
    double tolerance;
    char *scratch; /* the caller's, if the threads share the right-hand sides; otherwise NULL */
    struct executor host, single_host; /* with no primitives, unless one thread does the steps */
    struct view full_a; /* with both triangles, if the call is direct and A is small */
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
    w->single_a = carve_like(carver, w->a, SINGLE);
    w->single_r = carve_like(carver, w->b, SINGLE);
    w->r = carve_like(carver, w->b, w->b.precision);
    int64_t n = w->a.rows, shares = min64(ceil_div(n, LEAST_SHARE_COLS), MOST_SHARES);
    w->row_sums = carve_like(carver, view_of(PRECISION_D, NULL, n, shares, n), PRECISION_D);
}

/* Each column is summed while the conversion has it in cache. */
static void convert_share(void *argument, int64_t share)
{
    struct refinement *w = argument;
    const struct elementwise *ops = elementwise(w->a);
    int64_t n = w->a.rows, shares = w->row_sums.cols;
    double *sums = (double *)view_cols(w->row_sums, share, 1).data;
    memset(sums, 0, n * sizeof *sums);
    int64_t end = n * (share + 1) / shares;
    for (int64_t j = n * share / shares; j < end; j += CACHED_COLS) {
        if (!ops->convert(w->a, j, min64(j + CACHED_COLS, end), w->single_a))
            w->too_large = true;
        ops->add_to_row_sums(w->a, j, min64(j + CACHED_COLS, end), sums);
    }
}

/* Fills single_a, or sets too_large. Returns A's infinity norm. */
static double convert_matrix(struct call *call, struct refinement *w)
{
    if (is_on_device(call, w->a)) {
        w->too_large = !pass_convert(call, w->a, w->single_a);
        return pass_hermitian_norm(call, w->a);
    }
    if (w->row_sums.cols == 1)
        convert_share(w, 0);
    else
        parallel_loop(&call->resources->workers, options_threads(&call->settings.options),
                      w->row_sums.cols, convert_share, w);
    struct view total = view_cols(w->row_sums, 0, 1);
    double *sums = (double *)total.data;
    for (int64_t share = 1; share < w->row_sums.cols; share++)
        for (int64_t i = 0; i < total.rows; i++)
            sums[i] += sums[i + share * total.ld];
    return pass_largest(call, total);
}

/* R = B - A X */
static void compute_residual(struct call *call, const struct refinement *w)
{
    if (view_is_empty(w->b))
        return;
    pass_copy(call, w->b, w->r);
    if (w->full_a.data)
        op_gemm(&w->host, -1, w->full_a, w->x, 1, w->r);
    else if (w->host.ops)
        op_hemm(&w->host, -1, w->a, w->x, w->r);
    else
        call_compute(call, &(struct problem){&hermitian_residual, w->a, w->r, .x = w->x});
}

/* The largest residual of any column, as a multiple of its bound. */
static double excess(struct call *call, const struct refinement *w)
{
    double worst = 0, x[COLUMNS_AT_ONCE], r[COLUMNS_AT_ONCE];
    for (int64_t first = 0; first < w->x.cols; first += COLUMNS_AT_ONCE) {
        int64_t count = min64(COLUMNS_AT_ONCE, w->x.cols - first);
        pass_largest_of_columns(call, view_cols(w->x, first, count), x);
        pass_largest_of_columns(call, view_cols(w->r, first, count), r);
        for (int64_t j = 0; j < count; j++) {
            double bound = w->tolerance * x[j];
            if (!isfinite(bound) || isnan(r[j]))
                return INFINITY;
            worst = r[j] > worst * bound ? r[j] / bound : worst;
        }
    }
    return worst;
}

static void solve_single(struct call *call, const struct refinement *w)
{
    if (!w->host.ops) {
        run_cholesky(call, &cholesky_solve, w->single_a, w->single_r);
    } else if (!view_is_empty(w->b)) {
        op_solve(&w->single_host, w->single_a, w->single_r);
        op_solve(&w->single_host, view_adjoint(w->single_a), w->single_r);
    }
}

/* Also solves for single_r, unless the threads are to share that. False if A is not definite in
 * single precision. */
static bool factor_single(struct call *call, const struct refinement *w)
{
    if (w->host.ops) {
        if (w->single_host.ops->potrf(&w->single_host, w->single_a))
            return false;
        solve_single(call, w);
        return true;
    }
    unsigned tolerated = call->tolerated;
    call->tolerated |= 1U << ASHLAR_ERROR_NOT_POSITIVE_DEFINITE;
    run_cholesky(call, &cholesky, w->single_a, w->scratch ? (struct view){0} : w->single_r);
    bool failed =
        call->status == ASHLAR_ERROR_NOT_POSITIVE_DEFINITE && call_tolerates_failure(call);
    call->tolerated = tolerated;
    return !failed;
}

/* From the first solution, in single_r. Returns the number of steps, or the reason to fall back. */
static int64_t iterate(struct call *call, const struct refinement *w)
{
    bool settles = false;
    double last = 0;
    for (int64_t step = 0; step <= MOST_STEPS && !call->status; step++) {
        pass_convert(call, w->single_r, step == 0 ? w->x : w->r);
        if (step > 0)
            pass_add(call, w->r, w->x);
        compute_residual(call, w);
        /* Near the bound, another way to round the residual could put it over. So the steps go on
         * until they leave only rounding errors: after one that was within it, or one that at the
         * last step's rate would be far within. */
        double ratio = excess(call, w);
        if (ratio <= (settles ? 1 : 0.25))
            return step;
        settles |= ratio <= 1 || (isfinite(last) && ratio * ratio < 0x1p-8 * last);
        last = ratio;
        if (!pass_convert(call, w->r, w->single_r))
            return TOO_LARGE;
        solve_single(call, w);
    }
    return NO_CONVERGENCE;
}

static void take_kernels(const struct call *call, struct refinement *w, char *scratch)
{
    w->host = w->single_host = (struct executor){.scratch = scratch};
    w->host.ops = kernel_sets[call->kernels].primitives[PRECISION];
    w->single_host.ops = kernel_sets[call->kernels].primitives[SINGLE];
}

static int64_t scratch_bytes(const struct call *call)
{
    const struct primitives *const *ops = kernel_sets[call->kernels].primitives;
    return max64(ops[PRECISION]->scratch_bytes, ops[SINGLE]->scratch_bytes) +
           scratch_view_bytes(PRECISION, HEMM_LEAF, HEMM_LEAF);
}

/* With many right-hand sides for its order, a share of them goes through all its steps on one
 * thread, and in its cache. */
enum { SHARED_ORDER = 1024, LEAST_SHARED_SIDES = 64, SHARE_UNIT = 12 };

struct shares {
    struct call *call;
    const struct refinement *whole;
    int64_t width;
    _Atomic int64_t most_steps, reason;
};

static void raise_to(_Atomic int64_t *most, int64_t value)
{
    for (int64_t old = *most; old < value && !atomic_compare_exchange_weak(most, &old, value);)
        continue;
}

static void iterate_share(void *argument, int64_t i, char *scratch)
{
    struct shares *s = argument;
    struct refinement w = *s->whole;
    struct view *views[] = {&w.b, &w.x, &w.r, &w.single_r};
    int64_t first = i * s->width, count = min64(s->width, w.b.cols - first);
    for (size_t k = 0; k < sizeof views / sizeof views[0]; k++)
        *views[k] = view_cols(*views[k], first, count);
    take_kernels(s->call, &w, scratch);
    solve_single(s->call, &w);
    int64_t steps = iterate(s->call, &w);
    raise_to(steps < 0 ? &s->reason : &s->most_steps, steps);
}

static int64_t iterate_in_shares(struct call *call, const struct refinement *w)
{
    int64_t cols = w->b.cols;
    struct shares s = {call, w, round_up(share_width(cols), SHARE_UNIT), 0, INT64_MIN};
    parallel_loop_with_scratch(&call->resources->workers, options_threads(&call->settings.options),
                               ceil_div(cols, s.width), w->scratch, scratch_bytes(call),
                               iterate_share, &s);
    return s.reason == INT64_MIN ? s.most_steps : s.reason;
}

/* Returns as iterate does. */
static int64_t refine(struct call *call, struct refinement *w)
{
    w->tolerance = convert_matrix(call, w) * (DBL_EPSILON / 2) * sqrt((double)w->a.rows);
    if (w->too_large || !pass_convert(call, w->b, w->single_r))
        return TOO_LARGE;
    if (!factor_single(call, w))
        return SINGLE_FAILED;
    return w->scratch && !call->status ? iterate_in_shares(call, w) : iterate(call, w);
}

static int64_t refine_on_host(struct call *call, struct refinement *w)
{
    bool shares = w->a.rows <= SHARED_ORDER && settings_allow_direct(&call->settings) &&
                  w->b.cols >= max64(LEAST_SHARED_SIDES, w->a.rows / 4);
    struct carver sizes = {.used = shares ? round_up(scratch_bytes(call), SCRATCH_ALIGNMENT) : 0};
    struct carver parts = sizes;
    struct memory memory = {0};
    lay_out(w, &sizes);
    if (!call_hold_resources(call) ||
        !resources_take_workspace(call->resources, sizes.used, &memory)) {
        call_fail(call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for the single-precision copy");
        return 0;
    }
    parts.base = memory.data;
    w->scratch = shares ? memory.data : NULL;
    lay_out(w, &parts);
    int64_t steps = refine(call, w);
    resources_return_workspace(call->resources, &memory);
    return steps;
}

/* False unless the workspace leaves most of a direct call's scratch to the primitives. */
static bool refine_directly(struct call *call, struct refinement *w, int64_t *steps)
{
    struct carver sizes = {0};
    if (w->a.rows > LEAST_SHARE_COLS ||
        (w->b.cols >= LEAST_SHARED_SIDES && w->a.rows >= LEAST_SHARED_SIDES))
        return false;
    lay_out(w, &sizes);
    if (sizes.used > DIRECT_SCRATCH_BYTES / 4 || !call_go_direct(call, &w->host))
        return false;
    lay_out(w, &(struct carver){.base = w->host.scratch});
    w->host.scratch += sizes.used;
    if (8 * view_bytes(w->a) <= DIRECT_SCRATCH_BYTES)
        w->full_a = op_mirrored(&w->host, w->a);
    take_kernels(call, w, w->host.scratch);
    *steps = refine(call, w);
    return true;
}

static struct problem single_problem(const struct refinement *w)
{
    struct problem problem = {&cholesky, w->a, .b = w->b};
    problem.a.precision = problem.b.precision = SINGLE;
    return problem;
}

/* The one with the arrays, or else the fastest that the factorization would get; or HOST. One GPU
 * that keeps A beats several that fetch it again for every residual. */
static int choose_one_gpu(struct call *call, const struct refinement *w)
{
    if (call->residence.count > 0)
        return call->residence.device;
    struct problem problem = single_problem(w);
    struct graph_plan plan;
    if (!call_plan(call, &problem, &(struct limits){0}, &plan))
        return HOST;
    int best = HOST, place = 0;
    double fastest = 0;
    for (uint64_t left = plan.gpus; left; left &= left - 1, place++) {
        if (plan.gpu_rates[place] > fastest)
            best = __builtin_ctzll(left);
        fastest = fmax(fastest, plan.gpu_rates[place]);
    }
    return best;
}

/* What is not on the GPU yet gets a place there: for A, by columns. */
static void lay_out_on_gpu(struct call *call, const struct refinement *given, struct refinement *w,
                           struct carver *carver)
{
    struct view by_columns = given->a;
    by_columns.adjoint = false;
    w->a =
        is_on_device(call, given->a) ? given->a : carve_like(carver, by_columns, call->precision);
    w->b = is_on_device(call, given->b) ? given->b : carve_like(carver, given->b, call->precision);
    w->x = is_on_device(call, given->x) ? given->x : carve_like(carver, given->x, call->precision);
    lay_out(w, carver);
}

static void upload(struct call *call, const struct refinement *given, const struct refinement *w)
{
    struct problem whole = single_problem(w);
    if (w->a.data != given->a.data)
        call_compute(call,
                     &(struct problem){&triangle_copy, given->a, view_shaped(w->a, SHAPE_FULL),
                                       .cost = problem_cost(&whole)});
    call->statistics[ASHLAR_STATISTIC_TILE] = 0; /* so that it is the factorization's */
    if (w->b.data != given->b.data)
        residence_copy(call, given->b, w->b, true);
}

/* False if the host must do it after all. A and B are as they were. */
static bool refine_on_gpu(struct call *call, const struct refinement *given, int64_t *steps)
{
    int device = choose_one_gpu(call, given);
    if (device == HOST)
        return false;
    struct refinement w = {0};
    struct carver sizes = {0};
    lay_out_on_gpu(call, given, &w, &sizes);
    if (!residence_hold(call, device, sizes.used))
        return false;
    lay_out_on_gpu(call, given, &w, &(struct carver){.base = call->residence.held->arena.data});
    call->tolerated = 1U << ASHLAR_ERROR_OUT_OF_MEMORY |
                      (call->residence.count == 0 ? 1U << ASHLAR_ERROR_DEVICE : 0);
    upload(call, given, &w);
    *steps = call->status ? 0 : refine(call, &w);
    if (*steps >= 0 && w.x.data != given->x.data)
        residence_copy(call, w.x, given->x, false);
    residence_let_go(call);
    return !call_tolerates_failure(call);
}

static void solve_in_double(struct call *call, struct refinement *w)
{
    bool together = is_on_device(call, w->b) && is_on_device(call, w->x);
    w->b = (together ? for_passes : on_host)(call, w->b);
    w->x = (is_on_device(call, w->b) ? for_passes : on_host)(call, w->x);
    pass_copy(call, w->b, w->x);
    begin_trying_on_gpu(call);
    run_cholesky(call, &cholesky, w->a, w->x);
    if (call_tolerates_failure(call)) {
        w->a = on_host(call, w->a);
        w->x = on_host(call, w->x);
        run_cholesky(call, &cholesky, w->a, w->x);
    }
    write_back(call, w->a);
}

static int64_t solve(struct call *call, struct refinement *w)
{
    int64_t steps = 0;
    if (!refine_directly(call, w, &steps) && !refine_on_gpu(call, w, &steps)) {
        w->a = on_host(call, w->a);
        w->b = on_host(call, w->b);
        w->x = on_host(call, w->x);
        steps = call->status ? 0 : refine_on_host(call, w);
    }
    if (steps < 0 && !call->status)
        solve_in_double(call, w);
    if (!call->status)
        write_back(call, w->x);
    return steps;
}

ashlar_status PUBLIC_EITHER(sposv, cposv)(ashlar_context *context, int layout, char uplo, int64_t n,
                                          int64_t nrhs, scalar *a, int64_t lda, const scalar *b,
                                          int64_t ldb, scalar *x, int64_t ldx, int64_t *iterations,
                                          int64_t *pivot)
{
    struct call call;
    struct refinement w = {0};
    call_begin(&call, context, PRECISION, IS_COMPLEX ? "cposv" : "sposv", layout);
    w.a = check_triangle(&call, uplo, n, (struct array){a, lda, .written = false});
    w.b = check_right_sides(&call, n, nrhs, ARRAY(b));
    w.x = check_matrix(&call, "x", ARRAY(x), n, nrhs);
    struct view given = w.a; /* which solve may replace by a mirror */
    int64_t steps = call.status || n == 0 ? 0 : solve(&call, &w);
    if (steps < 0 && !is_on_device(&call, given))
        exceptions_note_result(&call.exceptions, given);
    if (iterations)
        *iterations = steps;
    return call_end(&call, pivot);
}

#endif
