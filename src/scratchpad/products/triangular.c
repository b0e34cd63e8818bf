#include "scratchpad/products/triangular.h"

/* With slabs, no thread waits for another, and C stays in one core's cache. But each packs the
 * whole triangle, and a slow one gets no help. That pays while the triangle is small, and for
 * longer in a solve, which has more pieces. */
struct slabs plan_slabs(const struct chip *chip, const struct product *p)
{
    const struct slabs uncut = {.count = 1, .threads = 1};
    if (p->triangle == NO_SIDE || route_of(chip, p->c.data) != IN_PLACE ||
        route_of(chip, p->operands[0][p->triangle].view.data) != IN_PLACE)
        return uncut;
    bool left = p->triangle == SIDE_A;
    int64_t threads = threads_for(chip, p), order = p->operands[0][p->triangle].view.rows;
    int64_t length = left ? p->c.cols : p->c.rows;
    int64_t widest =
        chip->cache_bytes[2] / (p->solve ? 8 : 16) / element_bytes(p->c.precision) / order;
    if (threads == 1 || order > widest || length / threads < max64(order / 4, FEW) ||
        chip->capacity / threads < LEAST_SHARE)
        return uncut;
    const struct block_kernels *kernels = chip->algebra->kernels;
    int64_t shares = round_up(ceil_div(length, widest), threads);
    int64_t width =
        round_up(ceil_div(length, shares), left ? kernels->tile_cols : kernels->tile_rows);
    int64_t count = ceil_div(length, width);
    return (struct slabs){count, width, min64(threads, count)};
}

struct product slab_of(const struct product *p, const struct slabs *slabs, int64_t number)
{
    struct product q = *p;
    int64_t first = number * slabs->width;
    q.c = p->triangle == SIDE_A ? view_cols(p->c, first, min64(slabs->width, p->c.cols - first))
                                : view_rows(p->c, first, min64(slabs->width, p->c.rows - first));
    q.operands[0][!p->triangle].view = q.c;
    return q;
}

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
