#include "api/routines/small_systems.h"

struct shares {
    const struct call *call;
    struct executor x;
    enum factors factors;
    struct view a, b;
    const int64_t *ipiv;
    char trans;
    int64_t width;
};

static void solve_share(void *shares, int64_t i, char *scratch)
{
    const struct shares *s = shares;
    struct executor x = s->x;
    x.scratch = scratch;
    int64_t first = i * s->width;
    solve_alone(s->call, &x, s->factors, s->a, s->ipiv, s->trans,
                view_cols(s->b, first, min64(s->width, s->b.cols - first)));
}

void TYPED(solve_in_shares)(struct call *call, const struct executor *x, enum factors factors,
                            struct view a, const int64_t *ipiv, char trans, struct view b)
{
    int64_t even = share_width(b.cols);
    int64_t sliver = x->ops->sliver, width = round_up(even, even > 2 * sliver ? sliver : 4);
    struct shares s = {call, *x, factors, a, b, ipiv, trans, width};
    direct_loop(call, x, ceil_div(b.cols, width), solve_share, &s);
}
