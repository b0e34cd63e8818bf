#include "base/primitives/operations.h"

/* The fewest rows of B that op_trmm sets aside at a time. */
enum { TRMM_ROWS = 384 };

void op_gemm(const struct executor *x, double alpha, struct view a, struct view b, double beta,
             struct view c)
{
    if (view_is_empty(c) || (a.cols == 0 && beta == 1))
        return;
    if (a.cols == 0)
        x->ops->clear(x, view_stored(c));
    else if (c.adjoint)
        x->ops->gemm(x, alpha, view_adjoint(b), view_adjoint(a), beta, view_adjoint(c));
    else
        x->ops->gemm(x, alpha, a, b, beta, c);
}

void op_herk(const struct executor *x, double alpha, struct view a, double beta, struct view c)
{
    if (!view_is_empty(a))
        x->ops->herk(x, alpha, a, beta, view_stored(c));
}

void op_copy(const struct executor *x, struct view from, struct view to)
{
    if (!view_is_empty(from))
        x->ops->copy(x, to.adjoint ? view_adjoint(from) : from, view_stored(to));
}

void op_expand(const struct executor *x, struct view triangle, struct view to)
{
    struct view blank = view_shaped(view_stored(to), SHAPE_FULL);
    blank.unit = triangle.unit;
    x->ops->clear(x, blank);
    op_copy(x, triangle, to);
}

/* Scratch that lies as `model` does, so that copies between them do not transpose. */
static struct view scratch_like(struct executor *x, struct view model)
{
    struct view stored = view_stored(model);
    struct view v = scratch_view(x, model.precision, stored.rows, stored.cols);
    return model.adjoint ? view_adjoint(v) : v;
}

struct view op_expanded(struct executor *x, struct view triangle)
{
    struct view full = scratch_like(x, triangle);
    op_expand(x, triangle, full);
    return view_shaped(full, triangle.shape);
}

int64_t trmm_scratch_bytes(enum precision precision, int64_t order)
{
    int64_t rows = max64(order, TRMM_ROWS);
    return scratch_view_bytes(precision, order, order) +
           max64(scratch_view_bytes(precision, rows, order),
                 scratch_view_bytes(precision, order, rows));
}

void op_trmm(const struct executor *x, double alpha, struct view t, struct view b)
{
    struct executor outer = *x;
    t = op_expanded(&outer, t);
    int64_t step = max64(t.rows, TRMM_ROWS);
    for (int64_t row = 0; row < b.rows; row += step) {
        struct executor inner = outer;
        struct view part = view_rows(b, row, min64(step, b.rows - row));
        struct view product = scratch_like(&inner, part);
        op_gemm(&inner, alpha, part, t, 0, product);
        op_copy(&inner, product, part);
    }
}
