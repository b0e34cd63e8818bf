/* pocon, gecon and trcon: Hager's estimate of the 1-norm of an inverse, with Higham's safeguards.
 */
#include <float.h>
#include <stdlib.h>

#include "algorithms/level3/triangular.h"
#include "api/routines/routines.h"
#include "base/element.h"

enum { MOST_CLIMBS = 4 };

/* M is T S, for two triangles, of which S may be empty. */
struct estimate {
    struct call *call;
    struct view t, s, x;
    double shift; /* the root of M's norm, which keeps both x and M^-1 x in range */
};

/* M^-1 x or M^-H x, times the shift, replaces x. Returns its 1-norm, which is never NaN. */
static double apply_inverse(const struct estimate *e, bool adjoint)
{
    pass_scale(e->call, e->x, e->shift, e->shift);
    if (!adjoint)
        pass_solve(e->call, e->t, e->x);
    if (!view_is_empty(e->s))
        pass_solve(e->call, adjoint ? view_adjoint(e->s) : e->s, e->x);
    if (adjoint)
        pass_solve(e->call, view_adjoint(e->t), e->x);
    double norm = 0;
    for (int64_t i = 0; i < e->x.rows; i++)
        norm += cabs(element_get(e->x, i, 0));
    return isnan(norm) ? INFINITY : norm;
}

static void replace_by_signs(struct view x)
{
    for (int64_t i = 0; i < x.rows; i++) {
        double complex z = element_get(x, i, 0);
        element_set(x, i, 0, z == 0 ? 1 : z / cabs(z));
    }
}

/* The unit vector at the largest element. */
static void replace_by_vertex(struct view x)
{
    int64_t largest = 0;
    for (int64_t i = 1; i < x.rows; i++)
        if (cabs(element_get(x, i, 0)) > cabs(element_get(x, largest, 0)))
            largest = i;
    for (int64_t i = 0; i < x.rows; i++)
        element_set(x, i, 0, i == largest);
}

/* Climbs |M^-1 x| over the unit ball along its gradient, M^-H sign(M^-1 x). */
static double climb(const struct estimate *e)
{
    for (int64_t i = 0; i < e->x.rows; i++)
        element_set(e->x, i, 0, 1 / (double)e->x.rows);
    double best = apply_inverse(e, false);
    for (int step = 0; step < MOST_CLIMBS && isfinite(best); step++) {
        replace_by_signs(e->x);
        if (isinf(apply_inverse(e, true)))
            return INFINITY;
        replace_by_vertex(e->x);
        double norm = apply_inverse(e, false);
        if (norm <= best)
            break;
        best = norm;
    }
    return best;
}

/* Alternating signs and growing sizes catch the matrices that mislead the climb. */
static double try_alternating(const struct estimate *e)
{
    double n = (double)e->x.rows;
    for (int64_t i = 0; i < e->x.rows; i++)
        element_set(e->x, i, 0, (i % 2 ? -1 : 1) * (1 + (double)i / n));
    return apply_inverse(e, false) / (1.5 * n - 0.5);
}

/* T is in host memory. The graph has no tasks, and only lends its scratch. */
static double reciprocal_condition(struct estimate e)
{
    struct call *call = e.call;
    int64_t n = e.t.rows;
    if (n == 0 || !(e.shift > 0 && isfinite(e.shift)))
        return n == 0;
    double condition = INFINITY;
    e.x =
        view_of(call->precision, call_allocate(call, n * element_bytes(call->precision)), n, 1, n);
    if (call_start_on_host(call, &(struct problem){&triangular_solve, .a = e.t})) {
        condition = e.shift * fmax(climb(&e), try_alternating(&e));
        call_finish(call);
    }
    free(e.x.data);
    return condition > 0 ? 1 / condition : 0;
}

static ashlar_status end_with(struct call *call, double value, real *rcond)
{
    if (!call->status)
        *rcond = (real)value;
    return call_end(call, NULL);
}

/* Checks the last two arguments, and gives the factors on the host with their shift. */
static struct estimate check_factors(struct call *call, struct view factors, real anorm,
                                     const real *rcond)
{
    if (!(anorm >= 0))
        call_fail(call, ASHLAR_ERROR_ARGUMENT, "anorm is %g, but must be 0 or more", anorm);
    check_pointer(call, "rcond", rcond, true);
    factors = on_host(call, factors);
    return (struct estimate){
        call, factors, .shift = isfinite(pass_largest(call, factors)) ? sqrt((double)anorm) : NAN};
}

ashlar_status PUBLIC(pocon)(ashlar_context *context, int layout, char uplo, int64_t n,
                            const scalar *a, int64_t lda, real anorm, real *rcond)
{
    struct call call;
    call_begin(&call, context, PRECISION, "pocon", layout);
    struct estimate e =
        check_factors(&call, check_triangle(&call, uplo, n, ARRAY(a)), anorm, rcond);
    e.s = view_adjoint(e.t);
    return end_with(&call, reciprocal_condition(e), rcond);
}

/* Exchanges of rows change neither norm, and the infinity norm is the adjoint's 1-norm. */
ashlar_status PUBLIC(gecon)(ashlar_context *context, int layout, char norm, int64_t n,
                            const scalar *a, int64_t lda, real anorm, real *rcond)
{
    struct call call;
    call_begin(&call, context, PRECISION, "gecon", layout);
    bool by_rows = check_letter(&call, "norm", norm, "1OI") == 'I';
    check_size(&call, "n", n);
    struct estimate e =
        check_factors(&call, check_matrix(&call, "a", ARRAY(a), n, n), anorm, rcond);
    struct view l = view_unit(e.t, SHAPE_LOWER), u = view_shaped(e.t, SHAPE_UPPER);
    e.t = by_rows ? view_adjoint(u) : l;
    e.s = by_rows ? view_adjoint(l) : u;
    return end_with(&call, reciprocal_condition(e), rcond);
}

/* The root of the 1-norm, which unlike the norm cannot overflow. */
static double root_of_norm(struct call *call, struct view t)
{
    double largest = fmax(pass_largest(call, t), t.unit ? 1 : DBL_MIN), norm = 0;
    for (int64_t j = 0; j < t.cols; j++) {
        struct range rows = t.shape == SHAPE_LOWER ? range(j, t.rows) : range(0, j + 1);
        double sum = 0;
        for (int64_t i = rows.begin; i < rows.end; i++)
            sum += cabs(element_get(t, i, j) / largest);
        norm = fmax(norm, sum);
    }
    return sqrt(largest) * sqrt(norm);
}

ashlar_status PUBLIC(trcon)(ashlar_context *context, int layout, char norm, char uplo, char diag,
                            int64_t n, const scalar *a, int64_t lda, real *rcond)
{
    struct call call;
    call_begin(&call, context, PRECISION, "trcon", layout);
    bool by_rows = check_letter(&call, "norm", norm, "1OI") == 'I';
    bool is_upper = check_letter(&call, "uplo", uplo, "LU") == 'U';
    bool unit = check_letter(&call, "diag", diag, "NU") == 'U';
    struct view l = check_triangle(&call, uplo, n, ARRAY(a));
    check_pointer(&call, "rcond", rcond, true);
    l = on_host(&call, l);
    l.unit = unit;
    struct view t = is_upper != by_rows ? view_adjoint(l) : l;
    struct estimate e = {&call, t, .shift = root_of_norm(&call, t)};
    return end_with(&call, reciprocal_condition(e), rcond);
}
