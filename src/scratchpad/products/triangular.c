#include "scratchpad/products/triangular.h"

/* Some of the triangle's indices. */
struct span {
    int64_t first, count;
};

/* The product of T's block that takes C's part `from` to C's part `to`. */
static struct product piece(const struct product *p, struct span from, struct span to)
{
    bool left = p->triangle == SIDE_A;
    struct span rows = left ? to : from, cols = left ? from : to;
    struct product q = *p;
    struct operand *t = &q.operands[0][p->triangle], *x = &q.operands[0][!p->triangle];
    *t = operand_block(t, (struct rectangle){rows.first, cols.first, rows.count, cols.count});
    x->view = (left ? view_rows : view_cols)(p->c, from.first, from.count);
    q.c = (left ? view_rows : view_cols)(p->c, to.first, to.count);
    return q;
}

/* With T = [T11 0; T21 T22] on the left:
 *
 *     solve:     X1 = T11^-1 beta C1,   C2 = beta C2 - T21 X1,   X2 = T22^-1 C2
 *     multiply:  X2 = T22 C2,           X2 = X2 + T21 C1,        X1 = T11 C1 */
bool split_triangle(const struct product *p, int64_t order,
                    bool (*visit)(void *visitor, const struct product *piece), void *visitor)
{
    int64_t n = product_depth(p);
    if (p->triangle == NO_SIDE || n <= order)
        return visit(visitor, p);
    int64_t half = ceil_div(n, order) / 2 * order;
    struct span top = {0, half}, bottom = {half, n - half};
    bool forward =
        (operand_shape(&p->operands[0][p->triangle]) == SHAPE_LOWER) == (p->triangle == SIDE_A);
    struct span one = forward ? top : bottom, two = forward ? bottom : top;
    struct span before = p->solve ? one : two, after = p->solve ? two : one;

    struct product q = piece(p, before, before);
    if (!split_triangle(&q, order, visit, visitor))
        return false;
    q = piece(p, one, two);
    q.triangle = NO_SIDE;
    q.solve = false;
    if (p->solve)
        q.operands[0][SIDE_A].factor = (struct factor){-1, 0, NULL};
    else
        q.beta = FACTOR_ONE;
    if (!visit(visitor, &q))
        return false;
    q = piece(p, after, after);
    if (p->solve)
        q.beta = FACTOR_ONE;
    return split_triangle(&q, order, visit, visitor);
}
