/* Unblocked Householder QR, for the narrow leaves of a panel, and its steps one at a time. */
#include <string.h>

#include "kernels_cpu/native/native.h"
#include "kernels_cpu/reflector_kernels.h"

/* Long sums are made in parts. One of equal terms, as from a column of ones, would otherwise err in
 * proportion to its length. */
#define PART (128 * (int64_t)WIDTH)

static real sum_of_squares(const scalar *x, int64_t n)
{
    if (n > 4 * PART) {
        int64_t half = round_up(n / 2, PART);
        return sum_of_squares(x, half) + sum_of_squares(x + half, n - half);
    }
    vec sum[4] = {0};
    int64_t i = 0;
    while (i + 4 * (int64_t)WIDTH <= n) {
        UNROLLED
        for (int part = 0; part < 4; part++, i += WIDTH)
            sum[part] = vec_fma(vec_load(x + i), vec_load(x + i), sum[part]);
    }
    for (; i < n; i += WIDTH) {
        vec v = vec_load_masked(x + i, scalars_between(0, n - i));
        sum[0] = vec_fma(v, v, sum[0]);
    }
    scalar total = vec_sum(sum[0] + sum[1] + (sum[2] + sum[3]));
    return re(total) + im(total);
}

/* No square has overflowed, and those that have underflowed do not count. */
static bool is_in_range(real sum)
{
    return sum > REAL_MIN / (REAL_EPSILON * REAL_EPSILON) && sum < REAL_MAX / 8;
}

static void scale(scalar *x, int64_t n, scalar factor)
{
    int64_t i = 0;
    for (; i + WIDTH <= n; i += WIDTH)
        vec_store(x + i, vec_scale(vec_load(x + i), factor));
    lane_mask rest = scalars_between(0, n - i);
    vec_store_masked(x + i, rest, vec_scale(vec_load_masked(x + i, rest), factor));
}

/* Brings a finite column's largest element near 1, exactly. Returns the power of two taken out. */
static int normalize(scalar *column, int64_t n)
{
    real largest = 0;
    for (int64_t i = 0; i < n; i++)
        largest = REAL_MATH(fmax)(largest, largest_part(column[i]));
    int exponent = largest > 0 && isfinite(largest) ? REAL_MATH(ilogb)(largest) : 0;
    real *parts = (real *)column;
    for (int64_t i = 0; i < n * PARTS; i++)
        parts[i] = REAL_MATH(scalbn)(parts[i], -exponent);
    return exponent;
}

static bool all_zero(const scalar *x, int64_t n)
{
    while (n > 0 && x[n - 1] == 0)
        n--;
    return n == 0;
}

/* LAPACK's larfg: H^H column = beta e1, with beta real. v replaces the column below its first
 * element, which is left for the caller. Returns tau. */
static scalar make_reflector(scalar *column, int64_t n, real *beta)
{
    real below = sum_of_squares(column + 1, n - 1);
    if (below == 0 && im(column[0]) == 0 && all_zero(column + 1, n - 1)) {
        *beta = re(column[0]);
        return 0;
    }
    int exponent = 0;
    real total = below + squared(column[0]);
    if (!is_in_range(total)) {
        exponent = normalize(column, n);
        total = sum_of_squares(column, n);
    }
    real norm = -REAL_MATH(copysign)(REAL_MATH(sqrt)(total), re(column[0]));
    scalar pivot = column[0] - norm;
    scale(column + 1, n - 1, IS_COMPLEX ? conjugate(pivot) / squared(pivot) : 1 / pivot);
    *beta = exponent ? REAL_MATH(scalbn)(norm, exponent) : norm;
    return -pivot / norm;
}

/* Adds to each column's sums the terms of v^H c, as vec_dot_terms takes them. */
SPECIALIZED void project(const scalar *v, const scalar *c, int64_t ld, int64_t n, int cols,
                         vec sum[4][PARTS])
{
    int64_t whole = n - n % WIDTH;
    lane_mask rest = scalars_between(0, n - whole);
    for (int64_t i = 0; i < n; i += WIDTH) {
        vec part = i < whole ? vec_load(v + i) : vec_load_masked(v + i, rest);
        UNROLLED
        for (int j = 0; j < cols; j++) {
            vec x = i < whole ? vec_load(c + i + j * ld) : vec_load_masked(c + i + j * ld, rest);
            sum[j][0] = vec_fma(part, x, sum[j][0]);
            if (IS_COMPLEX)
                sum[j][PARTS - 1] = vec_fma(vec_swap_parts(part), x, sum[j][PARTS - 1]);
        }
    }
}

/* C -= conj(tau) v v^H C, for `cols` columns. */
SPECIALIZED void reflect(const scalar *v, scalar tau, scalar *c, int64_t ld, int64_t n, int cols)
{
    vec sum[4][PARTS] = {0};
    project(v, c, ld, min64(PART, n), cols, sum);
    for (int64_t i = PART; i < n; i += PART) {
        vec part[4][PARTS] = {0};
        project(v + i, c + i, ld, min64(PART, n - i), cols, part);
        UNROLLED
        for (int j = 0; j < cols * PARTS; j++)
            sum[j / PARTS][j % PARTS] += part[j / PARTS][j % PARTS];
    }
    int64_t whole = n - n % WIDTH;
    lane_mask rest = scalars_between(0, n - whole);
    scalar w[4];
    UNROLLED
    for (int j = 0; j < cols; j++)
        w[j] = -times(conjugate(tau), vec_sum(vec_dot_terms(sum[j])));
    for (int64_t i = 0; i < whole; i += WIDTH) {
        vec part = vec_load(v + i);
        UNROLLED
        for (int j = 0; j < cols; j++)
            vec_store(c + i + j * ld, vec_scale_add(part, w[j], vec_load(c + i + j * ld)));
    }
    vec part = vec_load_masked(v + whole, rest);
    UNROLLED
    for (int j = 0; j < cols; j++) {
        scalar *end = c + whole + j * ld;
        vec_store_masked(end, rest, vec_scale_add(part, w[j], vec_load_masked(end, rest)));
    }
}

SPECIALIZED void reflect_columns(const scalar *v, scalar tau, scalar *c, int64_t ld, int64_t n,
                                 int64_t cols)
{
    if (tau == 0)
        return;
    int64_t k = 0;
    for (; k + 4 <= cols; k += 4)
        reflect(v, tau, c + k * ld, ld, n, 4);
    for (; k + 2 <= cols; k += 2)
        reflect(v, tau, c + k * ld, ld, n, 2);
    if (k < cols)
        reflect(v, tau, c + k * ld, ld, n, 1);
}

void native_geqrf(const struct executor *x, struct view a, struct view t)
{
    (void)x;
    for (int64_t j = 0; j < a.cols; j++) {
        scalar *v = stored_at(&a, j, j);
        real beta;
        scalar tau = *stored_at(&t, j, j) = make_reflector(v, a.rows - j, &beta);
        v[0] = 1;
        reflect_columns(v, tau, v + a.ld, a.ld, a.rows - j, a.cols - j - 1);
        v[0] = beta;
    }
}

/* ---- As in struct reflector_kernels ---- */

static double complex make(const struct view *column)
{
    real beta;
    scalar tau = make_reflector(elements(*column), column->rows, &beta);
    *elements(*column) = beta;
    return tau;
}

static void reflect_view(const struct view *v, double complex tau, const struct view *c)
{
    reflect_columns(elements(*v), (scalar)tau, elements(*c), c->ld, c->rows, c->cols);
}

static double norm_of(const scalar *x, int64_t n)
{
    real plain = sum_of_squares(x, n);
    if (is_in_range(plain))
        return sqrt((double)plain);
    double largest, sum = 0;
    move_largest(NULL, view_of(PRECISION, x, n, 1, n), 1, &largest);
    if (largest == 0 || !isfinite(largest))
        return largest;
    enum { RUN = 128 };
    real factor = (real)ldexp(1, -ilogb(fmax(REAL_MIN, fmin(largest, 1 / REAL_MIN))));
    for (int64_t i = 0; i < n; i += RUN) {
        scalar run[RUN];
        int64_t count = min64(RUN, n - i);
        memcpy(run, x + i, count * sizeof *run);
        scale(run, count, factor);
        sum += sum_of_squares(run, count);
    }
    return fmin(sqrt(sum) / factor, DBL_MAX);
}

static void measure(const struct view *c, double *norms)
{
    for (int64_t j = 0; j < c->cols; j++)
        norms[j] = norm_of(elements(*c) + j * c->ld, c->rows);
}

static void downdate(const struct view *c, double drop, double *norms, double *measured)
{
    for (int64_t j = 0; j < c->cols; j++) {
        if (norms[j] == 0)
            continue;
        const scalar *column = elements(*c) + j * c->ld;
        double x = re(*column) / norms[j], y = IS_COMPLEX ? im(*column) / norms[j] : 0;
        norms[j] *= sqrt(fabs(1 - x * x - y * y));
        if (!(norms[j] > drop * measured[j]))
            norms[j] = measured[j] = norm_of(column + 1, c->rows - 1);
    }
}

static void swap(const struct view *c, int64_t count, const int64_t *with)
{
    for (int64_t j = 0; j < count; j++)
        if (with[j] != j)
            exchange_scalars(elements(*c) + j * c->ld, elements(*c) + with[j] * c->ld, c->rows, 1);
}

const struct reflector_kernels VARIANT(reflector_kernels) = {make, reflect_view, measure, downdate,
                                                             swap};
