/* The steps from an orthonormal Q to Householder's V and T that are not matrix products. */
#include "kernels_gpu/own/language.h"

KERNEL(distance)
{
    int64_t j = blockIdx.x;
    double sum = 0;
    for (int64_t i = threadIdx.x; i < k.g.rows; i += blockDim.x) {
        number z = cuCsub(get(k.g, i, j), real(i == j));
        sum += z.x * z.x + z.y * z.y;
    }
    sum = over_block(sum, true);
    if (threadIdx.x == 0)
        set(k.sums, 0, j, real(sum));
}

/* Of S, for a pivot before or after S is taken from it. LAPACK gives R the same signs. */
DEVICE double sign_against(number pivot)
{
    return pivot.x < 0 ? 1 : -1;
}

DEVICE number shifted(number pivot)
{
    return cuCsub(pivot, real(sign_against(pivot)));
}

/* A shifted pivot is at least 1 in size, so this needs none of cuCdiv's slow scaling. */
DEVICE number over(number z, number pivot)
{
    return times(cuCmul(z, cuConj(pivot)), 1 / (pivot.x * pivot.x + pivot.y * pivot.y));
}

/* A step leaves its own row and column as they are, so that it needs only one barrier. */
KERNEL(signed_lu)
{
    __shared__ number a[LU_ORDER][LU_ORDER + 1];
    int n = (int)k.a.rows, i = (int)threadIdx.x, lane = (int)threadIdx.y, lanes = (int)blockDim.y;
    for (int j = lane; j < n; j += lanes)
        a[i][j] = get(k.a, i, j);
    for (int step = 0; step < n; step++) {
        __syncthreads();
        if (i <= step)
            continue;
        number l = over(a[i][step], shifted(a[step][step]));
        for (int j = step + 1 + lane; j < n; j += lanes)
            a[i][j] = cuCsub(a[i][j], cuCmul(l, a[step][j]));
    }
    for (int j = lane; j < n; j += lanes) {
        number pivot = shifted(a[j][j]);
        set(k.a, i, j, i < j ? a[i][j] : i == j ? pivot : over(a[i][j], pivot));
    }
}

KERNEL(begin_t)
{
    int64_t j = my_column(k.t);
    double sign = sign_against(get(k.lu, j, j));
    FOR_MY_ROWS (i, k.t)
        set(k.t, i, j, i <= j ? times(get(k.lu, i, j), -sign) : real(0));
}

/* Such a reflector only changes the sign of one row of R. LAPACK leaves it out, with tau = 0. */
DEVICE bool is_idle(struct finish_panel_arguments k, int64_t j)
{
    return get(k.below, 0, j).x == 0 && get(k.lu, j, j).y == 0;
}

KERNEL(finish_panel)
{
    int64_t j = my_column(k.top);
    double scale = ldexp(1.0, exponent_of(k.largest, j));
    FOR_MY_ROWS (i, k.top) {
        number element = get(k.lu, i, j);
        set(k.head, i, j, i > j ? element : real(i == j));
        if (i <= j) {
            double sign = sign_against(get(k.lu, i, i)) * (is_idle(k, i) ? -1 : 1);
            element = times(i < j ? get(k.r, i, j) : real(get(k.r, j, j).x), sign * scale);
        }
        set(k.top, i, j, element);
        if (is_idle(k, j))
            set(k.t, i, j, real(0));
    }
}
