/* pocon, gecon and trcon: Hager's estimate of the 1-norm of an inverse, with Higham's safeguards.
 */
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms/level3/triangular.h"
#include "api/routines/small_systems.h"
#include "base/element.h"
#include "base/primitives/operations.h"
#include "base/stack.h"

enum { MOST_CLIMBS = 4 };

/* M is T S, for two triangles, of which S may be empty. */
struct estimate {
    struct view t, s;
    double shift; /* the root of M's norm, which keeps both x and M^-1 x in range */
    struct executor host;
    scalar *x; /* two columns, with no gap */
    double condition;
};

/* M^-1 X or M^-H X replaces X, for this many of its columns. */
static void apply_inverse(const struct estimate *e, int64_t cols, bool adjoint)
{
    struct view x = view_of(PRECISION, e->x, e->t.rows, cols, e->t.rows);
    if (!adjoint)
        op_solve(&e->host, e->t, x);
    if (!view_is_empty(e->s))
        op_solve(&e->host, adjoint ? view_adjoint(e->s) : e->s, x);
    if (adjoint)
        op_solve(&e->host, view_adjoint(e->t), x);
}

/* The 1-norm, which is never NaN. */
static double norm_of(const scalar *x, int64_t n)
{
    double norm = 0;
    for (int64_t i = 0; i < n; i++)
        norm += magnitude_of(x[i]);
    return isnan(norm) ? INFINITY : norm;
}

/* Where the gradient M^-H sign(x) is largest, or -1 if it is not finite. */
static int64_t steepest_vertex(const struct estimate *e)
{
    int64_t n = e->t.rows, vertex = 0;
    scalar *x = e->x;
    real shift = (real)e->shift;
    for (int64_t i = 0; i < n; i++)
        x[i] = x[i] == 0 ? shift : (scalar)(x[i] / magnitude_of(x[i])) * shift;
    apply_inverse(e, 1, true);
    double largest = 0, sum = 0;
    for (int64_t i = 0; i < n; i++) {
        double size = magnitude_of(x[i]);
        vertex = size > largest ? i : vertex;
        largest = size > largest ? size : largest;
        sum += size;
    }
    return isfinite(sum) ? vertex : -1;
}

/* Climbs |M^-1 x| over the unit ball, from the image that the first column holds. */
static double climb(const struct estimate *e)
{
    int64_t n = e->t.rows, last = -1;
    double best = norm_of(e->x, n);
    for (int step = 0; step < MOST_CLIMBS && isfinite(best); step++) {
        int64_t vertex = steepest_vertex(e);
        if (vertex < 0)
            return INFINITY;
        if (vertex == last)
            break;
        memset(e->x, 0, n * sizeof(scalar));
        e->x[last = vertex] = (real)e->shift;
        apply_inverse(e, 1, false);
        double norm = norm_of(e->x, n);
        if (norm <= best)
            break;
        best = norm;
    }
    return best;
}

/* The climb starts from equal elements. The second column, with alternating signs and growing
 * sizes, catches the matrices that mislead it. */
static void estimate_condition(void *estimate)
{
    struct estimate *e = estimate;
    int64_t n = e->t.rows;
    double step = e->shift / (double)n;
    for (int64_t i = 0; i < n; i++) {
        e->x[i] = (real)step;
        e->x[n + i] = (real)(step * (double)(i % 2 ? -n - i : n + i));
    }
    apply_inverse(e, n > 1 ? 2 : 1, false);
    double alternating = n > 1 ? norm_of(e->x + n, n) / (1.5 * (double)n - 0.5) : 0;
    double climbed = n > 1 ? climb(e) : norm_of(e->x, 1);
    e->condition = e->shift * (climbed > alternating ? climbed : alternating);
}

/* A graph has no tasks, and only lends its scratch. */
static void estimate_with_graph(struct call *call, struct estimate *e)
{
    e->x = call_allocate(call, 2 * e->t.rows * (int64_t)sizeof(scalar));
    if (call_start_on_host(call, &(struct problem){&triangular_solve, .a = e->t})) {
        e->host = call->graph.engine.host;
        ashlar_private_run_deep(estimate_condition, e);
        call_finish(call);
    }
    free(e->x);
}

/* Checks the last argument, and gives the factors on the host as T. */
INLINE void begin_estimate(struct call *call, struct estimate *e, struct view factors,
                           const real *rcond)
{
    check_pointer(call, "rcond", rcond, true);
    bool is_small = factors.rows <= DIRECT_SCRATCH_BYTES / 4 / (int64_t)sizeof(scalar);
    e->t = call_stays_small(call, is_small, &e->host) ? factors : on_host(call, factors);
    e->s.rows = e->s.cols = 0;
}

/* The same, with the shift. The solves will show any infinity that is off the diagonal. */
INLINE void begin_with_norm(struct call *call, struct estimate *e, struct view factors, real anorm,
                            const real *rcond)
{
    if (!(anorm >= 0))
        call_fail(call, ASHLAR_ERROR_ARGUMENT, "anorm is %g, but must be 0 or more", anorm);
    begin_estimate(call, e, factors, rcond);
    bool finite = true;
    for (int64_t i = 0; i < e->t.rows; i++)
        finite &= isfinite(largest_part(elements(e->t)[i + i * e->t.ld]));
    e->shift = finite ? sqrt((double)anorm) : NAN;
}

INLINE ashlar_status end_estimate(struct call *call, struct estimate *e, real *rcond)
{
    e->condition = e->t.rows == 0 ? 1 : INFINITY;
    bool estimates = e->t.rows > 0 && e->shift > 0 && isfinite(e->shift);
    if (estimates && call->direct) {
        e->x = elements(scratch_view(&e->host, PRECISION, 2 * e->t.rows, 1));
        estimate_condition(e);
    } else if (estimates) {
        estimate_with_graph(call, e);
    }
    if (!call->status)
        *rcond = (real)(e->condition > 0 ? 1 / e->condition : 0);
    return call_end_lightly(call, NULL);
}

ashlar_status PUBLIC(pocon)(ashlar_context *context, int layout, char uplo, int64_t n,
                            const scalar *a, int64_t lda, real anorm, real *rcond)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "pocon", layout);
    struct estimate e;
    begin_with_norm(&call, &e, check_triangle(&call, uplo, n, ARRAY(a)), anorm, rcond);
    e.s = view_adjoint(e.t);
    return end_estimate(&call, &e, rcond);
}

/* Exchanges of rows change neither norm, and the infinity norm is the adjoint's 1-norm. */
ashlar_status PUBLIC(gecon)(ashlar_context *context, int layout, char norm, int64_t n,
                            const scalar *a, int64_t lda, real anorm, real *rcond)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "gecon", layout);
    bool by_rows = check_letter(&call, "norm", norm, "1OI") == 'I';
    check_size(&call, "n", n);
    struct estimate e;
    begin_with_norm(&call, &e, check_matrix(&call, "a", ARRAY(a), n, n), anorm, rcond);
    struct view l = view_unit(e.t, SHAPE_LOWER), u = view_shaped(e.t, SHAPE_UPPER);
    e.t = by_rows ? view_adjoint(u) : l;
    e.s = by_rows ? view_adjoint(l) : u;
    return end_estimate(&call, &e, rcond);
}

/* The root of the 1-norm, which unlike the norm cannot overflow. */
static double root_of_norm(struct call *call, struct view t)
{
    double largest = fmax(pass_largest(call, t), t.unit ? 1 : DBL_MIN), norm = 0;
    for (int64_t j = 0; j < t.cols; j++) {
        struct range rows = t.shape == SHAPE_LOWER ? range(j, t.rows) : range(0, j + 1);
        double sum = 0;
        for (int64_t i = rows.begin; i < rows.end; i++)
            sum += magnitude_of((scalar)(element_get(t, i, j) / largest));
        norm = sum > norm ? sum : norm;
    }
    return sqrt(largest) * sqrt(norm);
}

ashlar_status PUBLIC(trcon)(ashlar_context *context, int layout, char norm, char uplo, char diag,
                            int64_t n, const scalar *a, int64_t lda, real *rcond)
{
    struct call call;
    call_begin_lightly(&call, context, PRECISION, "trcon", layout);
    bool by_rows = check_letter(&call, "norm", norm, "1OI") == 'I';
    bool is_upper = check_letter(&call, "uplo", uplo, "LU") == 'U';
    bool unit = check_letter(&call, "diag", diag, "NU") == 'U';
    struct estimate e;
    begin_estimate(&call, &e, check_triangle(&call, uplo, n, ARRAY(a)), rcond);
    e.t.unit = unit;
    e.t = is_upper != by_rows ? view_adjoint(e.t) : e.t;
    e.shift = root_of_norm(&call, e.t);
    return end_estimate(&call, &e, rcond);
}
