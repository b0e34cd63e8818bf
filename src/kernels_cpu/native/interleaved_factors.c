/* Cholesky, LU, QR and substitution on interleaved matrices. Each is made of one loop, which sums
 * products with a column for a few rows at once. */
#include "kernels_cpu/native/interleaved.h"

/* Enough independent sums to hide the latency of a multiply-add. */
enum { SUMS = 8 / PARTS };

/* Calls f(count, i, ...) for blocks that cover first <= i < end, with a constant count. */
#define BY_BLOCKS(first, end, f, ...)                \
    do {                                             \
        int64_t block = (first);                     \
        for (; block + SUMS <= (end); block += SUMS) \
            f(SUMS, block, __VA_ARGS__);             \
        if (SUMS > 4 && ((end)-block) & 4) {         \
            f(4, block, __VA_ARGS__);                \
            block += 4;                              \
        }                                            \
        if (((end)-block) & 2) {                     \
            f(2, block, __VA_ARGS__);                \
            block += 2;                              \
        }                                            \
        if (block < (end))                           \
            f(1, block, __VA_ARGS__);                \
    } while (0)

/* Calls step(a, j, ...) for each j < count. The smallest squares get code of their own, without
 * loops, which would take longer than the arithmetic. */
#define EACH_STEP(a, count, ahead, step, ...)                                               \
    do {                                                                                    \
        int order = IS_COMPLEX || LAST_RESORT || (a).rows != (a).cols || (a).rows != (a).ld \
                        ? 0                                                                 \
                        : (a).rows;                                                         \
        if (order == 2)                                                                     \
            STEPS_OF_ORDER(2, a, step, __VA_ARGS__);                                        \
        else if (order == 3)                                                                \
            STEPS_OF_ORDER(3, a, step, __VA_ARGS__);                                        \
        else if (order == 4)                                                                \
            STEPS_OF_ORDER(4, a, step, __VA_ARGS__);                                        \
        else                                                                                \
            for (int64_t j = 0; j < (count); j++) {                                         \
                fetch(ahead, 1);                                                            \
                step(a, j, __VA_ARGS__);                                                    \
            }                                                                               \
    } while (0)

#define STEPS_OF_ORDER(n, a, step, ...) \
    UNROLLED                            \
    for (int64_t j = 0; j < (n); j++)   \
    step(interleaved_of((a).at, n, n, n), j, __VA_ARGS__)

/* A pivot under this share of what it came from may be rounding alone. */
#define DOUBTFUL (16 * REAL_EPSILON)

static inline bundle multiply_add(bundle a, bundle b, bundle sum)
{
    vec x = vec_fma(bundle_re(a), bundle_re(b), bundle_re(sum));
    vec y = vec_fma(bundle_re(a), bundle_im(b), bundle_im(sum));
    return bundle_of(IS_COMPLEX ? vec_fma(-bundle_im(a), bundle_im(b), x) : x,
                     vec_fma(bundle_im(a), bundle_re(b), y));
}

static inline bundle product(bundle a, bundle b)
{
    vec x = bundle_re(a) * bundle_re(b), y = bundle_re(a) * bundle_im(b);
    return bundle_of(IS_COMPLEX ? vec_fma(-bundle_im(a), bundle_im(b), x) : x,
                     vec_fma(bundle_im(a), bundle_re(b), y));
}

static inline bundle scaled(bundle z, vec factor)
{
    return bundle_of(bundle_re(z) * factor, bundle_im(z) * factor);
}

static inline bundle difference(bundle a, bundle b)
{
    return bundle_of(bundle_re(a) - bundle_re(b), bundle_im(a) - bundle_im(b));
}

static inline bundle negated(bundle z)
{
    return bundle_of(-bundle_re(z), -bundle_im(z));
}

/* LAPACK's measure of a pivot. */
static inline vec size_of(bundle z)
{
    return IS_COMPLEX ? vec_abs(bundle_re(z)) + vec_abs(bundle_im(z)) : vec_abs(bundle_re(z));
}

/* No square has overflowed, and those that have underflowed do not count. */
static inline vec_bits is_in_range(vec squares)
{
    return (squares > REAL_MIN / (REAL_EPSILON * REAL_EPSILON)) & (squares < REAL_MAX / 8);
}

static inline bundle reciprocal_of(bundle z, vec_bits *plain)
{
    *plain &= is_in_range(bundle_squared(z));
    return IS_COMPLEX ? scaled(bundle_conjugate(z), 1 / bundle_squared(z))
                      : bundle_of(1 / bundle_re(z), vec_zero());
}

static inline void fetch(struct lookahead *ahead, int columns)
{
    uintptr_t next = ahead->next, end = next + columns * ahead->step;
    for (end = end < ahead->end ? end : ahead->end; next < end; next += 64)
        __builtin_prefetch((const void *)next, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
    ahead->next = next;
}

/* Element (i, k) is at[i * down + k * across]. */
struct strided {
    const bundle *at;
    int64_t down, across;
};

/* sum[i] = the sum over k < depth of A(i, k) x[k * step], with x conjugated or not */
SPECIALIZED void sum_products(int count, struct strided a, const bundle *x, int64_t step,
                              bool conjugated, int64_t depth, bundle sum[SUMS])
{
    UNROLLED
    for (int64_t i = 0; i < count; i++)
        sum[i] = (bundle){0};
    for (int64_t k = 0; k < depth; k++) {
        bundle factor = conjugated ? bundle_conjugate(x[k * step]) : x[k * step];
        UNROLLED
        for (int64_t i = 0; i < count; i++)
            sum[i] = multiply_add(a.at[i * a.down + k * a.across], factor, sum[i]);
    }
}

/* ---- Cholesky ---- */

SPECIALIZED void finish_rows(int count, int64_t first, struct interleaved a, int64_t j, vec factor)
{
    bundle sum[SUMS], *column = a.at + first + j * a.ld;
    sum_products(count, (struct strided){a.at + first, 1, a.ld}, a.at + j, a.ld, true, j, sum);
    UNROLLED
    for (int64_t i = 0; i < count; i++)
        column[i] = scaled(difference(column[i], sum[i]), factor);
}

SPECIALIZED void cholesky_step(struct interleaved a, int64_t j, vec_bits *plain)
{
    bundle *diagonal = a.at + j + j * a.ld;
    vec pivot = bundle_re(*diagonal);
    for (int64_t k = 0; k < j; k++)
        pivot -= bundle_squared(a.at[j + k * a.ld]);
    *plain &= pivot > vec_abs(bundle_re(*diagonal)) * DOUBTFUL;
    vec root = vec_sqrt(vec_abs(pivot)), factor = 1 / root;
    *diagonal = bundle_of(root, vec_zero());
    BY_BLOCKS(j + 1, a.rows, finish_rows, a, j, factor);
}

vec_bits interleaved_potrf(struct interleaved a, struct lookahead *ahead)
{
    vec_bits plain = ~(vec_bits){0};
    EACH_STEP(a, a.cols, ahead, cholesky_step, &plain);
    return plain;
}

/* ---- LU, in Crout's order ---- */

/* The largest size so far, and the first row that had it. */
struct search {
    vec size, row, next_row;
};

/* As in native_getf2, the sum is rounded before it is subtracted. */
SPECIALIZED void update_column(int count, int64_t first, struct interleaved a, int64_t j,
                               struct search *search)
{
    bundle sum[SUMS], *column = a.at + j * a.ld;
    sum_products(count, (struct strided){a.at + first, 1, a.ld}, column, 1, false, j, sum);
    UNROLLED
    for (int64_t i = 0; i < count; i++) {
        vec size = size_of(column[first + i] = difference(column[first + i], sum[i]));
        vec row = search->next_row + (real)i;
        search->row = vec_max((vec)((vec_bits)row & (size > search->size)), search->row);
        search->size = vec_max(size, search->size);
    }
    search->next_row += (real)count;
}

SPECIALIZED void update_row(int count, int64_t first, struct interleaved a, int64_t j)
{
    bundle sum[SUMS], *columns = a.at + first * a.ld;
    sum_products(count, (struct strided){columns, a.ld, 1}, a.at + j, a.ld, false, j, sum);
    UNROLLED
    for (int64_t i = 0; i < count; i++)
        columns[j + i * a.ld] = difference(columns[j + i * a.ld], sum[i]);
}

/* In the lanes of the mask, `old` replaces *other, which replaces `old` in *new. */
static inline void exchange_lanes(bundle *other, bundle old, bundle *new, vec_bits mask)
{
    UNROLLED
    for (int i = 0; i < PARTS; i++) {
        vec_bits change = ((vec_bits)other->part[i] ^ (vec_bits)old.part[i]) & mask;
        other->part[i] = (vec)((vec_bits)other->part[i] ^ change);
        new->part[i] = (vec)((vec_bits) new->part[i] ^ change);
    }
}

/* Row j changes places with the row that each lane's ipiv[j] names. */
SPECIALIZED void exchange_by_lanes(struct interleaved a, int64_t j, const struct exchanges *ipiv)
{
    int64_t below[LANES], any = 0;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        any |= below[lane] = ipiv->at[ipiv->of[lane] + j] - 1 - j;
    bundle *row = a.at + j;
    for (int64_t col = 0; any && col < a.cols; col++, row += a.ld) {
        bundle old = *row, new = old;
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            exchange_lanes(row + below[lane], old, &new, (vec_bits){EACH_LANE(ITSELF)} == lane);
        *row = new;
    }
}

/* The same, for when there are fewer rows than lanes. */
SPECIALIZED void exchange_by_rows(struct interleaved a, int64_t j, vec named)
{
    for (int64_t col = 0; col < a.cols; col++) {
        bundle *column = a.at + col * a.ld, old = column[j], new = old;
        vec row = vec_splat((real)j + 1);
        for (int64_t i = j + 1; i < a.rows; i++)
            exchange_lanes(column + i, old, &new, named == (row += 1));
        column[j] = new;
    }
}

void interleaved_laswp(struct interleaved a, const struct exchanges *ipiv, bool backward)
{
    for (int64_t step = 0; step + 1 < a.rows; step++)
        exchange_by_lanes(a, backward ? a.rows - 2 - step : step, ipiv);
}

SPECIALIZED void lu_step(struct interleaved a, int64_t j, const struct exchanges *ipiv,
                         vec *largest, vec_bits *plain)
{
    bundle *column = a.at + j * a.ld;
    struct search search = {.row = vec_splat((real)j + 1), .next_row = vec_splat((real)j + 1)};
    BY_BLOCKS(j, a.rows, update_column, a, j, &search);
    *plain &= (size_of(column[j]) <= search.size) & (search.size > *largest * DOUBTFUL);
    *largest = vec_max(search.size, *largest);
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        ipiv->at[ipiv->of[lane] + j] = (int64_t)search.row[lane];
    if (a.rows - j > LANES)
        exchange_by_lanes(a, j, ipiv);
    else if (a.rows - j > 1)
        exchange_by_rows(a, j, search.row);
    bundle factor = reciprocal_of(column[j], plain);
    if (j > 0)
        BY_BLOCKS(j + 1, a.cols, update_row, a, j);
    for (int64_t i = j + 1; i < a.rows; i++)
        column[i] = product(column[i], factor);
}

vec_bits interleaved_getrf(struct interleaved a, const struct exchanges *ipiv,
                           struct lookahead *ahead)
{
    vec_bits plain = ~(vec_bits){0};
    vec largest = vec_zero();
    EACH_STEP(a, min64(a.rows, a.cols), ahead, lu_step, ipiv, &largest, &plain);
    return plain;
}

/* ---- QR ---- */

SPECIALIZED void reflect_columns(int count, int64_t first, const bundle *v, bundle tau,
                                 struct interleaved c)
{
    bundle w[SUMS], *row = c.at + first * c.ld;
    sum_products(count, (struct strided){row + 1, c.ld, 1}, v + 1, 1, true, c.rows - 1, w);
    UNROLLED
    for (int64_t j = 0; j < count; j++) {
        w[j] = product(tau, difference(row[j * c.ld], negated(w[j])));
        row[j * c.ld] = difference(row[j * c.ld], w[j]);
    }
    for (int64_t i = 1; i < c.rows; i++) {
        bundle factor = negated(v[i]);
        UNROLLED
        for (int64_t j = 0; j < count; j++)
            row[i + j * c.ld] = multiply_add(factor, w[j], row[i + j * c.ld]);
    }
}

void interleaved_reflect(const bundle *v, bundle tau, struct interleaved c)
{
    BY_BLOCKS(0, c.cols, reflect_columns, v, tau, c);
}

/* LAPACK's larfg, whose tau is 0 for a column that is a real multiple of the first of I. */
static inline bundle make_reflector(bundle *column, int64_t rows, vec_bits *plain)
{
    vec first = bundle_re(*column), squares = bundle_squared(*column);
    vec_bits needed = bundle_im(*column) != 0;
    for (int64_t i = 1; i < rows; i++) {
        squares += bundle_squared(column[i]);
        needed |= size_of(column[i]) != 0;
    }
    *plain &= is_in_range(squares);
    vec_bits sign = (vec_bits)-vec_zero();
    vec beta = (vec)((vec_bits)vec_sqrt(squares) | (~(vec_bits)first & sign));
    bundle pivot = bundle_of(first - beta, bundle_im(*column)),
           factor = reciprocal_of(pivot, plain);
    for (int64_t i = 1; i < rows; i++)
        column[i] = product(column[i], factor);
    *column = bundle_of((vec)(((vec_bits)beta & needed) | ((vec_bits)first & ~needed)), vec_zero());
    return bundle_of((vec)((vec_bits)(-bundle_re(pivot) / beta) & needed),
                     (vec)((vec_bits)(-bundle_im(pivot) / beta) & needed));
}

vec_bits interleaved_geqrf(struct interleaved a, int64_t count, bundle *tau,
                           struct lookahead *ahead)
{
    vec_bits plain = ~(vec_bits){0};
    for (int64_t j = 0; j < count; j++) {
        bundle *v = a.at + j + j * a.ld;
        fetch(ahead, 1);
        tau[j] = make_reflector(v, a.rows - j, &plain);
        interleaved_reflect(v, bundle_conjugate(tau[j]),
                            interleaved_of(v + a.ld, a.rows - j, a.cols - j - 1, a.ld));
    }
    return plain;
}

SPECIALIZED void measure_columns(int count, int64_t first, struct interleaved a, vec *norms,
                                 vec_bits *plain)
{
    vec sum[SUMS] = {0};
    for (int64_t i = 0; i < a.rows; i++) {
        UNROLLED
        for (int64_t j = 0; j < count; j++)
            sum[j] += bundle_squared(a.at[i + (first + j) * a.ld]);
    }
    UNROLLED
    for (int64_t j = 0; j < count; j++)
        *plain &= is_in_range(norms[first + j] = sum[j]);
}

vec_bits interleaved_norms(struct interleaved a, vec *norms)
{
    vec_bits plain = ~(vec_bits){0};
    BY_BLOCKS(0, a.cols, measure_columns, a, norms, &plain);
    return plain;
}

/* ---- Substitution ---- */

vec_bits interleaved_reciprocals(struct interleaved a, bundle *reciprocals)
{
    vec_bits plain = ~(vec_bits){0};
    for (int64_t j = 0; j < a.cols; j++)
        reciprocals[j] = reciprocal_of(a.at[j + j * a.ld], &plain);
    return plain;
}

/* T is lower. The reciprocals and B's rows are `step` apart. */
SPECIALIZED void solve_rows(int count, int64_t first, struct strided t, const bundle *reciprocals,
                            int64_t step, struct interleaved b, struct lookahead *ahead)
{
    fetch(ahead, count);
    t.at += first * t.down;
    const bundle *diagonal = t.at + first * t.across;
    for (int64_t col = 0; col < b.cols; col++, b.at += b.ld) {
        bundle sum[SUMS];
        sum_products(count, t, b.at, step, false, first, sum);
        UNROLLED
        for (int64_t j = 0; j < count; j++) {
            bundle x = difference(b.at[(first + j) * step], sum[j]);
            x = reciprocals ? product(x, reciprocals[(first + j) * step]) : x;
            b.at[(first + j) * step] = x;
            UNROLLED
            for (int64_t i = j + 1; i < count; i++)
                sum[i] = multiply_add(diagonal[i * t.down + j * t.across], x, sum[i]);
        }
    }
}

/* An upper triangle is a lower one from its last element. */
void interleaved_solve(struct interleaved a, enum shape shape, bool transposed,
                       const bundle *reciprocals, struct interleaved b, struct lookahead *ahead)
{
    int64_t step = (shape == SHAPE_LOWER) != transposed ? 1 : -1;
    int64_t start = step > 0 ? 0 : b.rows - 1;
    struct strided t = {a.at + start * (a.ld + 1), step * (transposed ? a.ld : 1),
                        step * (transposed ? 1 : a.ld)};
    reciprocals = reciprocals ? reciprocals + start : NULL;
    b.at += start;
    BY_BLOCKS(0, b.rows, solve_rows, t, reciprocals, step, b, ahead);
}
