#include "kernels_gpu/blas.h"
#include "kernels_gpu/launch.h"
#include "kernels_gpu/methods.h"
#include "kernels_gpu/solver.h"

#include <math.h>

/* Threads run down the stored columns. An adjoint's imaginary parts change sign on both sides. */
void passes_convert(const struct executor *x, struct view from, struct view to, double real_factor,
                    double imaginary_factor)
{
    if (from.adjoint) {
        from = view_adjoint(from);
        to = view_adjoint(to);
    }
    LAUNCH(x->stream, convert, segments(from), from, to, {0}, real_factor, imaginary_factor);
}

static struct view zeroed_results(const struct executor *x, int64_t count)
{
    struct view results = solver_results(x->stream, count);
    blas_clear(x, view_of(PRECISION_D, results.data, count, 1, count));
    return results;
}

void passes_largest(const struct executor *x, struct view a, int64_t count, double *results)
{
    struct view found = zeroed_results(x, count);
    if (count == 1) {
        a = view_stored(a);
        found = view_of(PRECISION_D, found.data, 1, a.cols, 0);
    }
    LAUNCH(x->stream, largest, segments(a), a, found);
    const double *collected = solver_collect(x->stream, count);
    for (int64_t j = 0; j < count; j++)
        results[j] = collected ? collected[j] : NAN;
}

double passes_hermitian_norm(const struct executor *x, struct view a)
{
    struct view result = zeroed_results(x, 1);
    LAUNCH(x->stream, norm, thread_each(a.rows), a, result);
    const double *collected = solver_collect(x->stream, 1);
    return collected ? *collected : NAN;
}
