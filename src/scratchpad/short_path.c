#include "scratchpad/short_path.h"

#include <math.h>

#include "api/direct.h"
#include "base/stack.h"
#include "kernels_cpu/block_kernels.h"
#include "kernels_cpu/kernel_sets.h"

/* Work is counted in the time of a multiply-add in double precision. */
enum {
    SKINNY = 12,
    LARGEST_SOLVE_BYTES = 600 << 10, /* of a triangle that is packed */
    MOST_WORK = 5 << 20,
    MOST_UPDATE = 24 << 20, /* of a triangle of C, whose plan shares the work less evenly */
    SHARE = 64000,          /* makes another thread worth waking */
    LEAST_USES = 3, /* reading an element from a cache takes as long as this many uses of it */
};

_Static_assert((int)PLAIN_SCRATCH_BYTES <= (int)DIRECT_SCRATCH_BYTES, "the scratch is too small");

/* Whether the slices are some rows each. A structured factor is never cut. */
static bool is_cut_into_rows(const struct plain_product *p)
{
    return p->b.structure != GENERAL || p->c.shape == SHAPE_UPPER ||
           (p->a.structure == GENERAL && p->c.structure == GENERAL && p->m > 2 * p->n);
}

int64_t short_path_weigh(const struct plain_product *p, enum precision precision)
{
    bool halved = is_triangular(&p->a) || is_triangular(&p->b) ||
                  (p->c.structure != GENERAL && p->terms == 1);
    double work = (double)max64(p->m, LEAST_USES) * (double)max64(p->n, LEAST_USES) *
                  (double)(p->k + 2) * (is_complex(precision) ? 4 : 1) *
                  (is_single(precision) ? 0.5 : 1) * (halved ? 0.7 : 1);
    bool skinny = min64(min64(p->m, p->n), p->k) <= SKINNY;
    if ((!skinny && work > (p->c.shape == SHAPE_FULL ? MOST_WORK : MOST_UPDATE)) ||
        p->k > PLAIN_LARGEST_ORDER ||
        (p->solve && (is_triangular(&p->a) ? p->n : p->m) > UNPACKED_SIDES &&
         p->k * p->k * element_bytes(precision) > LARGEST_SOLVE_BYTES))
        return 0;
    int64_t slices = is_cut_into_rows(p) ? p->m / 4 : p->n / 4;
    return max64(work < (double)(slices * SHARE) ? (int64_t)(work / SHARE) : slices, 1);
}

struct slicing {
    struct call *call;
    const struct executor *x;
    const struct plain_product *p;
    const struct block_kernels *kernels;
    int64_t count;
};

/* The slices of a triangle have equal areas. */
static int64_t start_of_slice(const struct slicing *s, int64_t slice)
{
    const struct plain_product *p = s->p;
    bool rows = is_cut_into_rows(p);
    int64_t size = rows ? p->m : p->n, line = 64 / element_bytes(s->call->precision);
    int64_t unit = rows && size >= line * s->count ? line : 4;
    double part = (double)slice / (double)s->count;
    part = p->c.shape == SHAPE_FULL ? part : 1 - sqrt(1 - part);
    return slice == s->count
               ? size
               : min64((int64_t)(part * (double)size / (double)unit + 0.5) * unit, size);
}

/* That of a triangle starts on the diagonal. */
static void multiply_slice(void *slicing, int64_t slice, char *scratch)
{
    const struct slicing *s = slicing;
    struct plain_product p = *s->p;
    int64_t first = start_of_slice(s, slice), count = start_of_slice(s, slice + 1) - first;
    int64_t other = p.c.shape == SHAPE_FULL ? 0 : first,
            element = element_bytes(s->call->precision);
    bool rows = is_cut_into_rows(&p);
    int64_t row = rows ? first : other, col = rows ? other : first;
    p.m = rows ? count : p.m - row;
    p.n = rows ? p.n - col : count;
    plain_advance(&p.a, row, 0, element);
    plain_advance(&p.b, 0, col, element);
    plain_advance(&p.c, row, col, element);
    if (count > 0)
        s->kernels->plain(&(struct executor){.ops = s->x->ops, .scratch = scratch}, &p);
}

static void multiply_slices(void *slicing)
{
    struct slicing *s = slicing;
    s->count = direct_threads(s->call, s->count);
    direct_loop(s->call, s->x, s->count, multiply_slice, s);
}

int64_t short_path_share(struct call *call, const struct executor *x, const struct plain_product *p,
                         int64_t shares)
{
    call_open(call);
    struct slicing s = {call, x, p, kernel_sets[call->kernels].blocks[call->precision], shares};
    ashlar_private_run_deep(multiply_slices, &s);
    return call->statistics[ASHLAR_STATISTIC_THREADS];
}
