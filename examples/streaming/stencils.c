/* A's rectangle is C's with a halo of one. In two dimensions the tiles go down the columns, so that
 * a circular buffer keeps the rows that one shares with the next. */
#include "kernels.h"

enum { J, I };
enum { A, C };

static void line_footprint(void *user, const int64_t *begin, const int64_t *end,
                           ashlar_rectangle *r)
{
    (void)user;
    r[C] = (ashlar_rectangle){0, begin[J], 1, end[J] - begin[J]};
    r[A] = (ashlar_rectangle){0, r[C].col - 1, 1, r[C].cols + 2};
}

static void plane_footprint(void *user, const int64_t *begin, const int64_t *end,
                            ashlar_rectangle *r)
{
    (void)user;
    r[C] = (ashlar_rectangle){begin[I], begin[J], end[I] - begin[I], end[J] - begin[J]};
    r[A] = (ashlar_rectangle){r[C].row - 1, r[C].col - 1, r[C].rows + 2, r[C].cols + 2};
}

/* The mean of the first 3, 5 or 9 of these neighbours. */
KERNEL_BODY smooth(int points, const int64_t *begin, const int64_t *end, const ashlar_window *w,
                   ashlar_probe *probe)
{
    static const int down[9] = {0, 0, 0, 1, -1, -1, 1, 1, -1};
    static const int right[9] = {0, -1, 1, 0, 0, -1, 1, -1, 1};
    int64_t top = points > 3 ? begin[I] : 0, bottom = points > 3 ? end[I] : 1;
    for (int64_t i = top; i < bottom; i++)
        for (int64_t j = begin[J]; j < end[J]; j++) {
            float sum = 0;
#pragma GCC unroll 9
            for (int p = 0; p < points; p++)
                sum += load(probe, w, A, i + down[p], j + right[p]);
            store(probe, w, C, i, j, sum * (1 / (float)points));
        }
}

static void kernel(void *user, const int64_t *begin, const int64_t *end, const ashlar_window *w)
{
    int points = ((struct example *)user)->points;
    if (points == 3)
        smooth(3, begin, end, w, NULL);
    else if (points == 5)
        smooth(5, begin, end, w, NULL);
    else
        smooth(9, begin, end, w, NULL);
}

static void trace(void *user, const int64_t *begin, const int64_t *end, const ashlar_window *w,
                  ashlar_probe *probe)
{
    smooth(((struct example *)user)->points, begin, end, w, probe);
}

static void make_stencil(struct example *e, const char *name, int64_t n, int points)
{
    example_begin(e, name, n);
    e->points = points;
    example_add_loop(e, 1, n - 1, 1);
    if (points > 3)
        example_add_loop(e, 1, n - 1, 1);
    example_add_array(e, "A", points > 3 ? n : 1, n, ASHLAR_USE_READ);
    example_add_array(e, "C", points > 3 ? n : 1, n, ASHLAR_USE_WRITE);
    e->nest.footprint = points > 3 ? plane_footprint : line_footprint;
    e->nest.kernel = kernel;
    e->nest.trace = trace;
}

void make_jacobi_1d(struct example *e, int64_t n)
{
    make_stencil(e, "jacobi-1d", n, 3);
}

void make_jacobi_2d(struct example *e, int64_t n)
{
    make_stencil(e, "jacobi-2d", n, 5);
}

void make_stencil_9(struct example *e, int64_t n)
{
    make_stencil(e, "stencil-9", n, 9);
}
