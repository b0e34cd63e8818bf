#include "base/primitives/hermitian.h"

#include "base/element.h"
#include "base/primitives/operations.h"

struct view op_mirrored(struct executor *x, struct view hermitian)
{
    struct view stored = view_stored(hermitian);
    struct view full = scratch_view(x, stored.precision, stored.rows, stored.cols);
    x->ops->copy(x, view_adjoint(view_unit(stored, stored.shape)), full);
    x->ops->copy(x, stored, full);
    for (int64_t i = 0; is_complex(full.precision) && i < full.rows; i++)
        element_set(full, i, i, creal(element_get(full, i, i)));
    return full;
}

void op_hemm(const struct executor *x, double alpha, struct view a, struct view b, struct view c)
{
    if (a.rows <= HEMM_LEAF) {
        struct executor inner = *x;
        op_gemm(&inner, alpha, op_mirrored(&inner, a), b, 1, c);
        return;
    }
    int64_t n1 = round_up(a.rows / 2, HEMM_LEAF / 2), n2 = a.rows - n1;
    struct view a21 = view_block(a, n1, 0, n2, n1);
    struct view b1 = view_rows(b, 0, n1), b2 = view_rows(b, n1, n2);
    struct view c1 = view_rows(c, 0, n1), c2 = view_rows(c, n1, n2);
    op_hemm(x, alpha, view_diagonal_block(a, 0, n1), b1, c1);
    op_gemm(x, alpha, a21, b1, 1, c2);
    op_gemm(x, alpha, view_adjoint(a21), b2, 1, c1);
    op_hemm(x, alpha, view_diagonal_block(a, n1, n2), b2, c2);
}
