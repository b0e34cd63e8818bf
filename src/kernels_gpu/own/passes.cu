/* Passes over a whole matrix. */
#include "kernels_gpu/own/language.h"

KERNEL(convert)
{
    int64_t j = my_column(k.from);
    double scale = k.largest.data ? ldexp(1.0, -exponent_of(k.largest, j)) : 1;
    double real_factor = scale * k.real_factor, imaginary_factor = scale * k.imaginary_factor;
    FOR_MY_ROWS (i, k.from) {
        if (!is_within_shape(k.from, i, j))
            continue;
        number z = get(k.from, i, j);
        set(k.to, i, j, make_cuDoubleComplex(z.x * real_factor, z.y * imaginary_factor));
    }
}

KERNEL(largest)
{
    int64_t j = my_column(k.a);
    double best = 0;
    FOR_MY_ROWS (i, k.a) {
        if (!is_within_shape(k.a, i, j))
            continue;
        number z = get(k.a, i, j);
        best = larger(larger(best, fabs(z.x)), fabs(z.y));
    }
    best = over_block(best, false);
    if (threadIdx.x == 0 && best != 0)
        RAISE(address_of(k.results, 0, j), best);
}

KERNEL(norm)
{
    int64_t i = my_index();
    if (i >= k.a.rows)
        return;
    double sum = fabs(get(k.a, i, i).x);
    for (int64_t j = 0; j < k.a.cols; j++) {
        number z = j < i ? get(k.a, i, j) : j > i ? get(k.a, j, i) : real(0);
        sum += has_two_parts(k.a) ? hypot(z.x, z.y) : fabs(z.x);
    }
    RAISE(address_of(k.result, 0, 0), fabs(sum));
}
