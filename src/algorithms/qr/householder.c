#include "algorithms/qr/householder.h"

#include "base/element.h"
#include "base/primitives/operations.h"

/* A panel that is stored by rows is turned into columns once a part of it is this small. */
enum { GATHERED_BYTES = 2 << 20 };

/* LAPACK's recurrence for T's columns is the substitution that solves T (I + S D) = D, where
 * D = diag(tau) and S is the strict upper triangle of V^H V. It divides by nothing. */
void householder_form_t(const struct executor *outer, struct view head, struct view tail,
                        struct view t)
{
    struct executor x = *outer;
    struct view gram = scratch_view(&x, t.precision, t.rows, t.cols);
    struct view scaled = scratch_view(&x, t.precision, t.rows, t.cols);
    op_gemm(&x, 1, view_adjoint(head), head, 0, gram);
    op_gemm(&x, 1, view_adjoint(tail), tail, 1, gram);
    op_gemm(&x, 1, gram, t, 0, scaled);
    x.ops->trsm(&x, view_unit(scaled, SHAPE_UPPER), t);
}

static void apply_at_once(const struct executor *outer, const struct reflector *h, struct view top,
                          struct view bottom)
{
    struct executor x = *outer;
    struct view projection = scratch_view(&x, top.precision, top.rows, top.cols);
    struct view w = scratch_view(&x, top.precision, top.rows, top.cols);
    if (view_is_empty(h->head))
        op_copy(&x, top, projection);
    else
        op_gemm(&x, 1, view_adjoint(h->head), top, 0, projection);
    op_gemm(&x, 1, h->tail_adjoint, bottom, 1, projection);
    op_gemm(&x, 1, h->t, projection, 0, w);
    if (view_is_empty(h->head))
        x.ops->add(&x, -1, top.adjoint ? view_adjoint(w) : w, view_stored(top));
    else
        op_gemm(&x, -1, h->head, w, 1, top);
    op_gemm(&x, -1, h->tail, w, 1, bottom);
}

/* A GPU may be given more columns than were planned for, and takes as many at a time as fit. */
void householder_apply(const struct executor *x, const struct reflector *h, struct view top,
                       struct view bottom)
{
    int64_t step = top.cols;
    while (x->scratch_end && step > 1 &&
           2 * scratch_view_bytes(top.precision, top.rows, step) > x->scratch_end - x->scratch)
        step = ceil_div(step, 2);
    for (int64_t j = 0; j < top.cols; j += step) {
        int64_t count = min64(step, top.cols - j);
        apply_at_once(x, h, view_cols(top, j, count),
                      view_is_empty(bottom) ? view_of(top.precision, NULL, 0, count, 1)
                                            : view_cols(bottom, j, count));
    }
}

/* Below, R is set aside as it is found and V is written in full, so that V is a plain matrix. */

static void factor_leaf(const struct executor *x, struct view a, struct view t, struct view r)
{
    x->ops->geqrf(x, a, t);
    struct view top = view_shaped(view_rows(a, 0, a.cols), SHAPE_UPPER);
    op_copy(x, top, r);
    struct executor inner = *x;
    struct view identity = scratch_view(&inner, a.precision, a.cols, a.cols);
    x->ops->clear(&inner, view_unit(identity, SHAPE_FULL));
    op_copy(&inner, view_shaped(identity, SHAPE_UPPER), top);
    householder_form_t(x, a, view_rows(a, 0, 0), t);
}

/* T12 = -T11 V1^H V2 T22 */
static void join_t(const struct executor *outer, struct view v1, struct view v2, struct view t)
{
    struct executor x = *outer;
    int64_t n1 = v1.cols, n2 = v2.cols;
    struct view t12 = view_block(t, 0, n1, n1, n2);
    struct view partial = scratch_view(&x, t.precision, n1, n2);
    op_gemm(&x, 1, view_adjoint(v1), v2, 0, t12);
    op_gemm(&x, 1, t12, view_shaped(view_diagonal_block(t, n1, n2), SHAPE_UPPER), 0, partial);
    op_gemm(&x, -1, view_shaped(view_diagonal_block(t, 0, n1), SHAPE_UPPER), partial, 0, t12);
}

/* A2 -= V1 T11^H V1^H A2 */
static void update_right_half(const struct executor *outer, struct view v1, struct view t11,
                              struct view a2)
{
    struct executor x = *outer;
    struct view projection = scratch_view(&x, a2.precision, v1.cols, a2.cols);
    struct view w = scratch_view(&x, a2.precision, v1.cols, a2.cols);
    op_gemm(&x, 1, view_adjoint(v1), a2, 0, projection);
    op_gemm(&x, 1, view_adjoint(view_shaped(t11, SHAPE_UPPER)), projection, 0, w);
    op_gemm(&x, -1, v1, w, 1, a2);
}

static void factor_by_halves(const struct executor *x, struct view a, struct view t, struct view r)
{
    if (a.adjoint && (a.cols <= x->inner_block ||
                      scratch_view_bytes(a.precision, a.rows, a.cols) <= GATHERED_BYTES)) {
        struct executor inner = *x;
        struct view gathered = scratch_view(&inner, a.precision, a.rows, a.cols);
        op_copy(&inner, a, gathered);
        factor_by_halves(&inner, gathered, t, r);
        op_copy(&inner, gathered, a);
        return;
    }
    if (a.cols <= x->inner_block) {
        factor_leaf(x, a, t, r);
        return;
    }
    int64_t n1 = round_up(a.cols / 2, x->inner_block), n2 = a.cols - n1;
    struct view left = view_cols(a, 0, n1), right = view_cols(a, n1, n2);
    factor_by_halves(x, left, view_diagonal_block(t, 0, n1), view_diagonal_block(r, 0, n1));
    update_right_half(x, left, view_diagonal_block(t, 0, n1), right);
    op_copy(x, view_rows(right, 0, n1), view_block(r, 0, n1, n1, n2));
    x->ops->clear(x, view_stored(view_rows(right, 0, n1)));

    left = view_rows(left, n1, a.rows - n1);
    right = view_rows(right, n1, a.rows - n1);
    factor_by_halves(x, right, view_diagonal_block(t, n1, n2), view_diagonal_block(r, n1, n2));
    join_t(x, left, right, t);
}

void householder_factor_apart(const struct executor *x, struct view a, struct view t, struct view r)
{
    x->ops->clear(x, t);
    factor_by_halves(x, a, t, r);
}

void householder_factor(const struct executor *outer, struct view a, struct view t,
                        struct view head)
{
    if (outer->methods & FAST_PANELS && outer->ops->geqrt(outer, a, t, head))
        return;
    struct executor x = *outer;
    struct view r = scratch_view(&x, a.precision, a.cols, a.cols);
    struct view top = view_rows(a, 0, a.cols);
    householder_factor_apart(&x, a, t, r);
    op_copy(&x, top, head);
    op_copy(&x, view_shaped(r, SHAPE_UPPER), top);
}

void householder_lu_with_signs(const struct executor *x, struct view a, struct view r,
                               struct view signs)
{
    if (a.rows == 1) {
        double complex pivot = element_get(a, 0, 0);
        double sign = creal(creal(pivot) != 0 ? pivot : element_get(r, 0, 0)) < 0 ? 1 : -1;
        element_set(signs, 0, 0, sign);
        element_set(a, 0, 0, pivot - sign);
        return;
    }
    int64_t n1 = a.rows / 2, n2 = a.rows - n1;
    struct view a11 = view_diagonal_block(a, 0, n1), a22 = view_diagonal_block(a, n1, n2);
    struct view a21 = view_block(a, n1, 0, n2, n1), a12 = view_block(a, 0, n1, n1, n2);
    householder_lu_with_signs(x, a11, r, view_diagonal_block(signs, 0, n1));
    x->ops->trsm(x, view_shaped(a11, SHAPE_UPPER), a21);
    x->ops->trsm(x, view_adjoint(view_unit(a11, SHAPE_LOWER)), view_adjoint(a12));
    op_gemm(x, -1, a21, a12, 1, a22);
    householder_lu_with_signs(x, a22, view_diagonal_block(r, n1, n2),
                              view_diagonal_block(signs, n1, n2));
}

int64_t householder_scratch_bytes(enum precision precision, int64_t width, int64_t cols,
                                  int64_t gathered, int64_t inner_block)
{
    int64_t leaf = scratch_view_bytes(precision, gathered, min64(width, inner_block));
    int64_t factor = 4 * scratch_view_bytes(precision, width, width) +
                     (gathered ? max64(leaf, GATHERED_BYTES) : 0);
    return max64(factor, 2 * scratch_view_bytes(precision, width, cols));
}
