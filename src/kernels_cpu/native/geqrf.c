/* Unblocked Householder QR, for the narrow leaves of a panel, and its steps one at a time. */
#include "kernels_cpu/native/reflectors.h"

/* Long sums are made in parts. One of equal terms, as from a column of ones, would otherwise err in
 * proportion to its length. */
#define PART (128 * (int64_t)WIDTH)

/* Up to this length, scalars are quicker than vectors with their masks and sums across lanes. */
#define SHORT (6 / PARTS)

static real sum_by_vectors(const scalar *x, int64_t n)
{
    if (n > 4 * PART) {
        int64_t half = round_up(n / 2, PART);
        return sum_by_vectors(x, half) + sum_by_vectors(x + half, n - half);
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

static inline real sum_of_squares(const scalar *x, int64_t n, int64_t step)
{
    if (n > SHORT && step == 1)
        return sum_by_vectors(x, n);
    real sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += squared(x[i * step]);
    return sum;
}

/* No square has overflowed, and those that have underflowed do not count. */
static bool is_in_range(real sum)
{
    return sum > REAL_MIN / (REAL_EPSILON * REAL_EPSILON) && sum < REAL_MAX / 8;
}

static inline void scale(scalar *x, int64_t n, scalar factor)
{
    int64_t i = 0;
    for (; n > SHORT && i + WIDTH <= n; i += WIDTH)
        vec_store(x + i, vec_scale(vec_load(x + i), factor));
    for (; i < n; i++)
        x[i] = times(x[i], factor);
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

/* LAPACK's larfg: H^H column = beta e1, with beta real. Beta replaces the column's first element,
 * and v the rest. Returns tau. */
static scalar make_reflector(scalar *column, int64_t n)
{
    real below = sum_of_squares(column + 1, n - 1, 1);
    if (below == 0 && im(column[0]) == 0 && all_zero(column + 1, n - 1))
        return 0;
    int exponent = 0;
    real total = below + squared(column[0]);
    if (!is_in_range(total)) {
        exponent = normalize(column, n);
        total = sum_by_vectors(column, n);
    }
    real norm = -REAL_MATH(copysign)(REAL_MATH(sqrt)(total), re(column[0]));
    scalar pivot = column[0] - norm;
    scale(column + 1, n - 1, IS_COMPLEX ? conjugate(pivot) / squared(pivot) : 1 / pivot);
    column[0] = exponent ? REAL_MATH(scalbn)(norm, exponent) : norm;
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

/* For `cols` columns. V and C are given from their second rows, and have n more. */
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
    for (int j = 0; j < cols; j++) {
        scalar dot = c[j * ld - 1] + vec_sum(vec_dot_terms(sum[j]));
        vec product = vec_scale(vec_pairs(re(dot), im(dot)), -conjugate(tau));
        w[j] = make_scalar(product[0], product[1]);
        c[j * ld - 1] += w[j];
    }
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

static void reflect_long(const scalar *v, scalar tau, scalar *c, int64_t ld, int64_t n,
                         int64_t cols)
{
    int64_t k = 0;
    for (; k + 4 <= cols; k += 4)
        reflect(v + 1, tau, c + 1 + k * ld, ld, n - 1, 4);
    for (; k + 2 <= cols; k += 2)
        reflect(v + 1, tau, c + 1 + k * ld, ld, n - 1, 2);
    if (k < cols)
        reflect(v + 1, tau, c + 1 + k * ld, ld, n - 1, 1);
}

/* C -= conj(tau) v v^H C, where v's first element counts as 1. */
static inline void reflect_columns(const scalar *v, scalar tau, scalar *c, int64_t ld, int64_t n,
                                   int64_t cols)
{
    if (tau == 0 || cols == 0)
        return;
    if (n - 1 > SHORT) {
        reflect_long(v, tau, c, ld, n, cols);
        return;
    }
    for (; cols > 0; cols--, c += ld) {
        scalar w = c[0];
        for (int64_t i = 1; i < n; i++)
            w += times(conjugate(v[i]), c[i]);
        w = times(conjugate(tau), w);
        c[0] -= w;
        for (int64_t i = 1; i < n; i++)
            c[i] -= times(v[i], w);
    }
}

void factor_unblocked(const struct view *a, scalar *tau, int64_t step)
{
    for (int64_t j = 0; j < min64(a->rows, a->cols); j++, tau += step) {
        scalar *v = elements(*a) + j * (a->ld + 1);
        *tau = make_reflector(v, a->rows - j);
        reflect_columns(v, *tau, v + a->ld, a->ld, a->rows - j, a->cols - j - 1);
    }
}

void apply_unblocked(const struct view *v, const struct view *tau, bool adjoint,
                     const struct view *c)
{
    for (int64_t i = 0; i < tau->rows; i++) {
        int64_t j = adjoint ? i : tau->rows - 1 - i;
        reflect_columns(elements(*v) + j * (v->ld + 1), tau_at(tau, j, !adjoint), elements(*c) + j,
                        c->ld, c->rows - j, c->cols);
    }
}

void form_unblocked(const struct view *a, const struct view *tau)
{
    for (int64_t j = a->cols - 1; j >= 0; j--) {
        scalar *column = elements(*a) + j * a->ld, *v = column + j;
        scalar t = j < tau->rows ? tau_at(tau, j, false) : 0;
        reflect_columns(v, conjugate(t), v + a->ld, a->ld, a->rows - j, a->cols - j - 1);
        for (int64_t i = 0; i < (t == 0 ? a->rows : j); i++)
            column[i] = 0;
        if (t != 0)
            scale(v + 1, a->rows - j - 1, -t);
        *v = 1 - t;
    }
}

void native_geqrf(const struct executor *x, struct view a, struct view t)
{
    (void)x;
    factor_unblocked(&a, elements(t), t.ld + 1);
}

/* ---- As in struct reflector_kernels ---- */

static double complex make(const struct view *column)
{
    return make_reflector(elements(*column), column->rows);
}

static void reflect_view(const struct view *v, double complex tau, const struct view *c)
{
    reflect_columns(elements(*v), (scalar)tau, elements(*c), c->ld, c->rows, c->cols);
}

static double norm_by_scaling(const scalar *x, int64_t n, int64_t step)
{
    double largest, sum = 0;
    move_largest(NULL,
                 step == 1 ? view_of(PRECISION, x, n, 1, n) : view_of(PRECISION, x, 1, n, step), 1,
                 &largest);
    if (largest == 0 || !isfinite(largest))
        return largest;
    enum { RUN = 128 };
    real factor = (real)ldexp(1, -ilogb(fmax(REAL_MIN, fmin(largest, 1 / REAL_MIN))));
    for (int64_t i = 0; i < n; i += RUN) {
        scalar run[RUN];
        int64_t count = min64(RUN, n - i);
        for (int64_t k = 0; k < count; k++)
            run[k] = x[(i + k) * step] * factor;
        sum += sum_by_vectors(run, count);
    }
    return fmin(sqrt(sum) / factor, DBL_MAX);
}

static inline double norm_of(const scalar *x, int64_t n, int64_t step)
{
    real plain = sum_of_squares(x, n, step);
    return is_in_range(plain) ? sqrt((double)plain) : norm_by_scaling(x, n, step);
}

static void measure(const struct view *c, double *norms)
{
    int64_t down = c->adjoint ? c->ld : 1, across = c->adjoint ? 1 : c->ld;
    for (int64_t j = 0; j < c->cols; j++)
        norms[j] =
            norm_of(elements(*c) + j * across, c->shape == SHAPE_UPPER ? j + 1 : c->rows, down);
}

static void downdate(const struct view *c, double *norms, double *measured)
{
    for (int64_t j = 0; j < c->cols; j++) {
        if (norms[j] == 0)
            continue;
        const scalar *column = elements(*c) + j * c->ld;
        double x = re(*column) / norms[j], y = IS_COMPLEX ? im(*column) / norms[j] : 0;
        norms[j] *= sqrt(fabs(1 - x * x - y * y));
        if (!(norms[j] > trusted_drop(PRECISION) * measured[j]))
            norms[j] = measured[j] = norm_of(column + 1, c->rows - 1, 1);
    }
}

static void swap(const struct view *c, int64_t count, const int64_t *with)
{
    for (int64_t j = 0; j < count; j++)
        if (with[j] != j)
            exchange_scalars(elements(*c) + j * c->ld, elements(*c) + with[j] * c->ld, c->rows, 1);
}

/* The first of the longest, or else one whose norm is NaN. */
static int64_t longest_of(const double *norms, int64_t first, int64_t end)
{
    int64_t longest = first;
    for (int64_t j = first + 1; j < end; j++)
        longest = norms[j] > norms[longest] || isnan(norms[j]) ? j : longest;
    return longest;
}

static int64_t factor_with_pivots(const struct view *a, const struct view *tau, int64_t *order,
                                  double most, double *norms)
{
    int64_t m = a->rows, n = a->cols, k = 0;
    double *measured = norms + n;
    for (int64_t j = 0; j < n; j++)
        norms[j] = measured[j] = norm_of(elements(*a) + j * a->ld, m, 1);
    for (; k < min64(m, n); k++) {
        int64_t longest = longest_of(norms, k, n);
        if (!(norms[longest] > REAL_MIN && norms[longest] < most))
            break;
        for (int64_t j = 0; k == 0 && j < n; j++)
            order[j] = j + 1;
        scalar *column = elements(*a) + k * a->ld, *v = column + k;
        if (longest != k) {
            exchange_scalars(column, elements(*a) + longest * a->ld, m, 1);
            int64_t kept = order[k];
            order[k] = order[longest], order[longest] = kept;
            norms[longest] = norms[k], measured[longest] = measured[k];
        }
        scalar t = make_reflector(v, m - k);
        elements(*tau)[k] = tau->adjoint ? conjugate(t) : t;
        reflect_columns(v, t, v + a->ld, a->ld, m - k, n - k - 1);
        if (k + 1 < min64(m, n))
            downdate(&(struct view){(char *)(v + a->ld), m - k, n - k - 1, .ld = a->ld},
                     norms + k + 1, measured + k + 1);
    }
    return k;
}

/* As move_largest, which takes longer to start than this does on a few elements. */
static double largest_of(const struct view *a)
{
    double result;
    if (a->rows * a->cols * PARTS > 16) {
        move_largest(NULL, *a, 1, &result);
        return result;
    }
    union {
        real size;
        real_bits bits;
    } best = {0}, next;
    int64_t lines = a->adjoint ? a->rows : a->cols,
            reals = (a->adjoint ? a->cols : a->rows) * PARTS;
    for (int64_t j = 0; j < lines; j++) {
        for (int64_t i = 0; i < reals; i++) {
            next.size = REAL_MATH(fabs)(((const real *)(elements(*a) + j * a->ld))[i]);
            best.bits = next.bits > best.bits ? next.bits : best.bits;
            __asm__("" : "+r"(best.bits)); /* keeps the loop from being vectorized */
        }
    }
    return best.size;
}

const struct reflector_kernels VARIANT(reflector_kernels) = {factor_by_slivers, apply_by_slivers,
                                                             form_by_slivers,   factor_with_pivots,
                                                             largest_of,        make,
                                                             reflect_view,      measure,
                                                             downdate,          swap};
