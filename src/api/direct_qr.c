#include "api/direct_qr.h"

#include "api/headroom.h"
#include "api/rank.h"
#include "base/element.h"
#include "kernels_cpu/elementwise.h"

static inline void rescale(struct view v, double factor)
{
    if (factor != 1)
        elementwise(v)->scale(v, factor, factor);
}

__attribute__((cold, noinline)) static void
factor_with_headroom(const struct executor *x, const struct view *a, const struct view *tau)
{
    struct executor rest = *x;
    double *largest = (double *)scratch_view(&rest, PRECISION_D, a->cols, 1).data;
    x->ops->largest(x, *a, a->cols, largest);
    scale_for_headroom(NULL, *a, largest, SHAPE_FULL, 1 / HEADROOM);
    x->ops->reflectors->factor(a, tau, rest.scratch);
    scale_for_headroom(NULL, *a, largest, SHAPE_UPPER, HEADROOM);
}

void direct_geqrf(const struct executor *x, const struct view *a, const struct view *tau)
{
    if (may_need_headroom(a->precision, x->ops->reflectors->largest(a)))
        factor_with_headroom(x, a, tau);
    else
        x->ops->reflectors->factor(a, tau, x->scratch);
}

__attribute__((cold, noinline)) static void apply_with_headroom(const struct executor *x,
                                                                const struct view *v,
                                                                const struct view *tau,
                                                                bool adjoint, const struct view *c)
{
    for (int64_t j = 0; j < c->cols; j++) {
        struct view column = view_cols(*c, j, 1);
        double room =
            needs_headroom(c->precision, x->ops->reflectors->largest(&column)) ? HEADROOM : 1;
        rescale(column, 1 / room);
        x->ops->reflectors->apply(v, tau, adjoint, &column, x->scratch);
        rescale(column, room);
    }
}

void direct_ormqr(const struct executor *x, const struct view *v, const struct view *tau,
                  bool adjoint, const struct view *c)
{
    if (may_need_headroom(c->precision, x->ops->reflectors->largest(c)))
        apply_with_headroom(x, v, tau, adjoint, c);
    else
        x->ops->reflectors->apply(v, tau, adjoint, c, x->scratch);
}

static inline struct view r_of(const struct least_squares *p)
{
    return view_shaped(view_rows(p->a, 0, p->a.cols), SHAPE_UPPER);
}

/* For some columns of B, with the factors of A times `a_scale`. */
static void solve(const struct executor *x, const struct least_squares *p, const struct view *tau,
                  double a_scale, const struct view *b)
{
    int64_t m = p->a.rows, n = p->a.cols, unknowns = p->least_norm ? m : n;
    struct view given = view_rows(*b, 0, p->least_norm ? n : m);
    double largest = x->ops->reflectors->largest(&given),
           b_scale = scale_of_side(b->precision, largest);
    if (b->cols > 1 && !(isfinite(largest) && b_scale == 1)) {
        for (int64_t j = 0; j < b->cols; j++) {
            struct view column = view_cols(*b, j, 1);
            solve(x, p, tau, a_scale, &column);
        }
        return;
    }
    rescale(given, b_scale);
    if (p->least_norm) {
        x->ops->trsm(x, r_of(p), view_adjoint(given));
        if (m > n)
            x->ops->clear(x, view_stored(view_rows(*b, n, m - n)));
    }
    x->ops->reflectors->apply(&p->a, tau, !p->least_norm, b, x->scratch);
    if (!p->least_norm)
        x->ops->trsm(x, view_adjoint(r_of(p)), view_adjoint(view_rows(*b, 0, n)));
    rescale(view_rows(*b, 0, unknowns), a_scale / b_scale);
    rescale(view_rows(*b, unknowns, m - unknowns), 1 / b_scale);
}

static int64_t test_and_solve(const struct executor *x, const struct least_squares *p,
                              const struct view *tau, double a_scale)
{
    struct view diagonal = diagonal_as_row(p->a);
    for (int64_t j = 0; j < diagonal.cols; j++)
        if (element_get(diagonal, 0, j) == 0)
            return j + 1;
    int64_t column = p->tests_rank ? find_dependent_column_here(x, r_of(p), p->a.rows) : 0;
    if (!column)
        solve(x, p, tau, a_scale, &p->b);
    return column;
}

int64_t direct_qr_solve(const struct executor *x, const struct least_squares *p,
                        const struct view *tau)
{
    return test_and_solve(x, p, tau, 1);
}

int64_t direct_gels(const struct executor *outer, const struct least_squares *p)
{
    struct executor x = *outer;
    struct view tau = scratch_view(&x, p->a.precision, p->a.cols, 1);
    double largest = x.ops->reflectors->largest(&p->a),
           a_scale = scale_of_matrix(p->a.precision, largest);
    if (largest == 0) {
        x.ops->clear(&x, view_stored(p->b));
        return 0;
    }
    rescale(p->a, a_scale);
    x.ops->reflectors->factor(&p->a, &tau, x.scratch);
    int64_t column = test_and_solve(&x, p, &tau, a_scale);
    rescale(r_of(p), 1 / a_scale);
    return column;
}

static bool has_fixed_columns(const int64_t *jpvt, int64_t n)
{
    while (n > 0 && !jpvt[n - 1])
        n--;
    return n > 0;
}

/* The scratch has room for the norms. */
static int64_t pivot(const struct executor *x, const struct view *a, const struct view *tau,
                     int64_t *order)
{
    return x->ops->reflectors->factor_with_pivots(a, tau, order, headroom_limit(a->precision),
                                                  (double *)x->scratch);
}

int64_t direct_geqp3(const struct executor *outer, const struct view *a, int64_t *jpvt,
                     const struct view *tau)
{
    if (has_fixed_columns(jpvt, a->cols))
        return 0;
    if (!a->adjoint)
        return pivot(outer, a, tau, jpvt);
    struct executor x = *outer;
    struct view copy = scratch_view(&x, a->precision, a->rows, a->cols);
    x.ops->copy(&x, *a, copy);
    int64_t done = pivot(&x, &copy, tau, jpvt);
    x.ops->copy(&x, copy, *a);
    return done;
}

/* The rank of a pivoted R with `done` rows, or 0 if it is in doubt. A pivot under rcond times the
 * first puts the incremental estimate past the limit. Before that, pivoting keeps the condition
 * number of order k under k 2^k times the fall of the diagonal, and the estimate is never over the
 * true one. */
static int64_t plain_rank(const struct view *r, int64_t done, double rcond)
{
    if (done == 0)
        return 0;
    double limit = rcond * element_size(*r, 0, 0), last = 0;
    int64_t k = 0;
    for (double size; k < done && (size = element_size(*r, k, k)) > limit / 2; k++)
        last = size;
    bool rest_is_negligible = k < done || k == min64(r->rows, r->cols) ||
                              limit / 2 > (is_single(r->precision) ? FLT_MIN : DBL_MIN);
    return rest_is_negligible && last > limit * (double)(k << k) ? k : 0;
}

static void undo_pivots(const struct view *x, const int64_t *order, int64_t n)
{
    for (int64_t j = 0; j < x->cols; j++) {
        double complex column[TINY_GELSY_COLS];
        for (int64_t i = 0; i < n; i++)
            column[i] = element_get(*x, i, j);
        for (int64_t i = 0; i < n; i++)
            element_set(*x, order[i] - 1, j, column[i]);
    }
}

/* With A P = Q [R1; R2], X is P times the solution of least norm of R1 Y = Q1^H B. */
int64_t direct_gelsy(const struct executor *outer, const struct view *a, const struct view *b,
                     int64_t *jpvt, double rcond)
{
    struct executor x = *outer;
    enum precision precision = a->precision;
    const struct reflector_kernels *kernels = x.ops->reflectors;
    int64_t n = a->cols, order[TINY_GELSY_COLS];
    struct view given = view_rows(*b, 0, a->rows);
    double b_largest = kernels->largest(&given);
    if (has_fixed_columns(jpvt, n) || scale_of_matrix(precision, kernels->largest(a)) != 1 ||
        !isfinite(b_largest) || scale_of_side(precision, b_largest) != 1)
        return 0;
    struct view f = scratch_view(&x, precision, a->rows, n);
    struct view tau = scratch_view(&x, precision, n, 1);
    x.ops->copy(&x, *a, f);
    int64_t rank = tau.rows = plain_rank(&f, pivot(&x, &f, &tau, order), rcond);
    if (rank == 0)
        return 0;
    kernels->apply(&f, &tau, true, &given, x.scratch);
    struct view r = view_shaped(view_rows(f, 0, rank), SHAPE_UPPER);
    if (rank == n) {
        x.ops->trsm(&x, view_adjoint(r), view_adjoint(view_rows(*b, 0, n)));
    } else {
        struct least_squares p = {scratch_view(&x, precision, n, rank), view_rows(*b, 0, n),
                                  .least_norm = true};
        x.ops->clear(&x, p.a);
        x.ops->copy(&x, view_adjoint(r), p.a);
        kernels->factor(&p.a, &tau, x.scratch);
        solve(&x, &p, &tau, 1, &p.b);
        r = r_of(&p);
    }
    x.ops->copy(&x, r, view_block(*a, 0, 0, rank, rank));
    undo_pivots(b, order, n);
    for (int64_t j = 0; j < n; j++)
        jpvt[j] = order[j];
    return rank;
}
