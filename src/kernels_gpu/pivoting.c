#include "kernels_gpu/launch.h"
#include "kernels_gpu/methods.h"

void pivoting_getf2(const struct executor *x, struct view a, struct view pivots)
{
    unsigned threads = (unsigned)clamp(a.rows / 8, GETF2_COLS, GETF2_THREADS);
    LAUNCH(x->stream, getf2, ((struct grid){1, threads, 1}), a, pivots);
}

void pivoting_laswp(const struct executor *x, struct view a, struct view pivots, bool backward)
{
    struct grid grid = {ceil_div(a.cols, LASWP_COLS), (unsigned)min64(pivots.cols, LASWP_RUN), 2};
    LAUNCH(x->stream, laswp, grid, a, pivots, backward);
}
