/* geqp3 and gelsy. */
#include <fenv.h>
#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>

#include "api/routines/suites.h"
#include "base/primitives/device_driver.h"

/* Each call runs several graphs, so simulated GPUs get a sample of the setups. */
#define FOR_CASES(s, rounds)                                              \
    for (struct setup s = setup_or_direct(0, rounds);                     \
         (s).number < repeats(((rounds) + !(s).on_gpus) * setup_count()); \
         (s) = setup_or_direct((s).number + ((s).on_gpus ? 5 : 1), rounds))

static bool is_single_type(char type)
{
    return epsilon(type) > DBL_EPSILON;
}

/* The 2-norm of column j from row `first` down. */
static double length_of(struct dense a, int64_t first, int64_t j)
{
    double length = 0;
    for (int64_t i = first; i < a.rows; i++)
        length = hypot(length, cabs(*at(a, i, j)));
    return length;
}

static void scale_column(struct dense a, int64_t j, double factor)
{
    for (int64_t i = 0; i < a.rows; i++)
        *at(a, i, j) *= factor;
}

static struct dense low_rank_matrix(char type, int64_t m, int64_t n, int64_t rank)
{
    return product(conditioned_matrix(type, m, rank, 3), conditioned_matrix(type, rank, n, 3));
}

/* All its columns tie at every step, but for a nudge that keeps them in order. */
static struct dense kahan_matrix(char type, int64_t n, double cosine)
{
    struct dense a = zeros(n, n);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i <= j; i++)
            *at(a, i, j) = (i == j ? 1 : -cosine) * pow(1 - cosine * cosine, (double)i / 2) *
                           pow(1 - 10 * sqrt(epsilon(type)), (double)j);
    return a;
}

static int64_t *no_fixed_columns(int64_t n)
{
    return keep(n + 1, sizeof(int64_t));
}

static int64_t *some_fixed_columns(int64_t n, int64_t one_in)
{
    int64_t *jpvt = no_fixed_columns(n);
    for (int64_t j = 0; j < n; j++)
        jpvt[j] = random_between(1, one_in) == 1 ? random_between(-1, 3) : 0;
    return jpvt;
}

static lapack_int *for_lapack(const int64_t *jpvt, int64_t n)
{
    lapack_int *copy = keep(n + 1, sizeof *copy);
    for (int64_t j = 0; j < n; j++)
        copy[j] = (lapack_int)jpvt[j];
    return copy;
}

/* OpenBLAS's zgemv reads one element past the end of a matrix's row. */
static double complex *copy_with_slack(struct dense a)
{
    return memcpy(zeros(a.rows, a.cols + 1).data, a.data, a.rows * a.cols * sizeof *a.data);
}

/* ---- geqp3 ---- */

static ashlar_status geqp3(struct setup s, struct stored f, int64_t *jpvt, struct stored *tau)
{
    int64_t k = min64(f.rows, f.cols);
    *tau = (struct stored){s.type, ASHLAR_COL_MAJOR, k, 1, k, keep(k + 1, sizeof(double complex))};
    store_into(*tau, scaled(zeros(k, 1), NAN));
    return CALL(s.type, geqp3, s.context, s.layout, f.rows, f.cols, f.data, f.ld, jpvt, tau->data);
}

/* Each pivot is the longest of what was left, to the root of the precision as in LAPACK. */
static void check_greedy(char type, struct dense r, int64_t fixed)
{
    double slack = 1 + 4 * sqrt(epsilon(type)), tiny = is_single_type(type) ? FLT_MIN : DBL_MIN;
    for (int64_t j = fixed; j < r.cols; j++) {
        double left = 0;
        for (int64_t k = min64(j, r.rows - 1); k >= fixed; k--) {
            left = hypot(left, cabs(*at(r, k, j)));
            expect(left <= slack * cabs(*at(r, k, k)) + tiny);
        }
    }
}

/* Every column of A P - Q R is small beside that column of A. */
static void check_factors(char type, struct dense a, struct dense f, struct dense tau,
                          const int64_t *jpvt, int64_t fixed)
{
    struct dense q = reference_q(f, tau, tau.rows);
    struct dense r = triangle('U', part(f, 0, 0, tau.rows, a.cols), 0), error = product(q, r);
    bool *seen = keep(a.cols, sizeof *seen);
    expect_small(orthogonality_ratio(type, q));
    for (int64_t j = 0; j < a.cols; j++) {
        expect(jpvt[j] >= 1 && jpvt[j] <= a.cols && !seen[jpvt[j] - 1]);
        seen[jpvt[j] - 1] = true;
        for (int64_t i = 0; i < a.rows; i++)
            *at(error, i, j) -= *at(a, i, jpvt[j] - 1);
        double size = length_of(error, 0, j);
        if (size != 0)
            expect_small(size / length_of(a, 0, jpvt[j] - 1) / (double)a.rows / epsilon(type));
    }
    check_greedy(type, r, fixed);
}

static int64_t *check_geqp3(struct setup s, struct dense a, int64_t *jpvt)
{
    int64_t fixed = 0;
    for (int64_t j = 0; j < a.cols; j++)
        fixed += jpvt[j] != 0;
    struct stored f = store(s.type, s.layout, a), tau;
    a = load(f);
    feclearexcept(FE_ALL_EXCEPT);
    expect_equal(geqp3(s, f, jpvt, &tau), 0);
    expect(!fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO));
    check_factors(s.type, a, load(f), load(tau), jpvt, fixed);
    expect(padding_is_intact(f));
    return jpvt;
}

static int64_t *check_free(struct setup s, struct dense a)
{
    return check_geqp3(s, a, no_fixed_columns(a.cols));
}

/* Random norms come near a tie in single precision, so there only the fixed columns must agree. */
static void compare_pivots(struct setup s, struct dense a, int64_t *jpvt)
{
    lapack_int *wanted = for_lapack(jpvt, a.cols);
    int64_t count = is_single_type(s.type) ? 0 : a.cols;
    for (int64_t j = 0; j < a.cols && is_single_type(s.type); j++)
        count += jpvt[j] != 0;
    expect_equal(LAPACKE_zgeqp3(LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, copy_with_slack(a),
                                (int)a.rows, wanted, zeros(a.cols, 1).data),
                 0);
    check_geqp3(s, a, jpvt);
    for (int64_t j = 0; j < count; j++)
        expect_equal(jpvt[j], wanted[j]);
}

static void geqp3_has_lapacks_pivots_and_fixed_columns(void **state)
{
    (void)state;
    FOR_CASES(s, 2)
    {
        struct dense a = random_matrix(s.type, random_between(1, 90), random_between(1, 90));
        compare_pivots(s, a, no_fixed_columns(a.cols));
        compare_pivots(s, a, some_fixed_columns(a.cols, random_between(1, 8)));
        compare_pivots(s, random_matrix(s.type, random_between(1, 30), 300), no_fixed_columns(300));
    }
}

/* These are large enough for rounds, for steps on several threads, and for sums by parts. */
static void geqp3_has_lapacks_pivots_on_larger_matrices(void **state)
{
    (void)state;
    const int64_t shapes[][2] = {{330, 300}, {9000, 30}, {60, 3000}};
    for (int number = 0; number < repeats(6); number++) {
        struct setup s = setup_number(number * 3);
        const int64_t *shape = shapes[number % COUNT(shapes)];
        set_tiles(s, number == 1 ? 19 : ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        compare_pivots(s, random_matrix(s.type, shape[0], shape[1]), no_fixed_columns(shape[1]));
        expect(s.on_gpus == (statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0));
    }
}

/* Reflectors that are rebuilt from the inner products would lose orthogonality as the square of
 * the condition number. */
static void geqp3_of_a_tall_matrix_has_plain_qrs_factors(void **state)
{
    (void)state;
    FOR_CASES(s, 1)
    {
        set_tiles(s, random_between(30, 60), 8, 8);
        const double conditions[] = {2, 25, 800};
        for (int i = 0; i < COUNT(conditions); i++) {
            struct dense a = conditioned_matrix(s.type, 500, 14, conditions[i]);
            struct stored f = store(s.type, s.layout, a), tau;
            int64_t *jpvt = some_fixed_columns(a.cols, 20);
            expect_equal(geqp3(s, f, jpvt, &tau), 0);
            struct dense q = reference_q(load(f), load(tau), a.cols),
                         wanted = zeros(a.rows, a.cols);
            expect_small(orthogonality_ratio(s.type, q) * (double)a.rows / (double)a.cols);
            for (int64_t j = 0; j < a.cols; j++)
                memcpy(at(wanted, 0, j), at(a, 0, jpvt[j] - 1), a.rows * sizeof *a.data);
            expect_equal(LAPACKE_zgeqrf(LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, wanted.data,
                                        (int)a.rows, zeros(a.cols, 1).data),
                         0);
            expect_small(error_ratio(s.type, load(f), wanted) / conditions[i]);
        }
        struct stored f = store(s.type, s.layout, identity(500, 14)), tau;
        expect_equal(geqp3(s, f, no_fixed_columns(14), &tau), 0);
        expect(norm(load(tau)) == 0 && norm(difference(load(f), identity(500, 14))) == 0);
    }
}

static void geqp3_is_greedy_on_graded_and_deficient_matrices(void **state)
{
    (void)state;
    FOR_CASES(s, 1)
    {
        int64_t m = random_between(40, 80), n = random_between(40, 80);
        check_free(s, conditioned_matrix(s.type, m, n, 1 / epsilon(s.type)));
        check_free(s, low_rank_matrix(s.type, m, n, random_between(1, 30)));
        double decades = s.number % 3 == 0 ? 4 : is_single_type(s.type) ? 25 : 100;
        struct dense a = random_matrix(s.type, m, n);
        for (int64_t j = 0; j < n; j++)
            scale_column(a, j, pow(10, decades * random_real()));
        check_free(s, a);
        check_free(s, op('C', a));
    }
}

/* Its inner products lose their digits long before its diagonal has fallen far. So they cannot
 * choose among the columns of a random block that follows it. */
static void geqp3_is_greedy_on_kahans_matrix(void **state)
{
    (void)state;
    FOR_CASES(s, 1)
    {
        struct dense a = kahan_matrix(s.type, 90, 0.3);
        int64_t *jpvt = check_free(s, a);
        for (int64_t j = 0; j < a.cols; j++)
            expect_equal(jpvt[j], j + 1);
        int64_t k = is_single_type(s.type) ? 35 : 70;
        for (int64_t j = k; j < a.cols; j++)
            for (int64_t i = k; i < a.rows; i++)
                *at(a, i, j) = random_real() * *at(a, k - 1, k - 1) / 8;
        check_free(s, product(conditioned_matrix(s.type, 100, 90, 1), a));
    }
}

static void geqp3_puts_zero_and_repeated_columns_last(void **state)
{
    (void)state;
    FOR_CASES(s, 1)
    {
        const int64_t tile = 16, n = 4 * tile;
        set_tiles(s, tile, 8, 4);
        struct dense a = random_matrix(s.type, 70, n);
        for (int64_t j = 0; j < n; j += tile) {
            scale_column(a, j, 0);
            scale_column(a, j + tile - 1, 0);
            memcpy(at(a, 0, j + 8), at(a, 0, j + 7), a.rows * sizeof *a.data);
        }
        int64_t *jpvt = check_free(s, a);
        for (int64_t j = n - 8; j < n; j++)
            expect(jpvt[j] % tile <= 1);
        for (int64_t j = n - 12; j < n - 8; j++)
            expect(jpvt[j] % tile == 8 || jpvt[j] % tile == 9);
        check_free(s, zeros(30, 40));
        check_free(s, triangle('U', triangle('L', identity(40, 30), 1), 1));
        check_free(s, identity(20, 200));
    }
}

static void geqp3_takes_scales_near_overflow_and_underflow(void **state)
{
    (void)state;
    FOR_CASES(s, 1)
    {
        int top = is_single_type(s.type) ? FLT_MAX_EXP : DBL_MAX_EXP;
        struct dense a = random_matrix(s.type, 30, random_between(20, 50));
        check_free(s, scaled(a, ldexp(1, top - 3)));
        check_free(s, scaled(a, ldexp(1, top * 3 / 5)));
        check_free(s, scaled(a, ldexp(1, 4 - top)));
        check_free(s, scaled(a, ldexp(1, -1 - top)));
    }
}

static void geqp3_of_equal_columns_ends_in_zeros(void **state)
{
    (void)state;
    FOR_CASES(s, 1)
    {
        const int64_t n = 150;
        struct dense a = triangle('U', triangle('L', identity(n, n), 1), 1);
        struct stored f = store(s.type, s.layout, a), tau;
        int64_t *jpvt = no_fixed_columns(n);
        expect_equal(geqp3(s, f, jpvt, &tau), 0);
        check_factors(s.type, a, load(f), load(tau), jpvt, 0);
        expect(norm(part(load(f), n - 20, n - 20, 20, 20)) == 0);
    }
}

/* ---- gelsy ---- */

static ashlar_status gelsy(struct setup s, struct stored a, struct stored b, int64_t *jpvt,
                           double rcond, int64_t *rank)
{
    return CALL(s.type, gelsy, s.context, s.layout, a.rows, a.cols, b.cols, a.data, a.ld, b.data,
                b.ld, jpvt, rcond, rank);
}

/* The rows below the right-hand sides are NaN. */
static struct stored store_sides(struct setup s, struct dense a, struct dense b)
{
    return store(s.type, s.layout, part(b, 0, 0, max64(a.rows, a.cols), b.cols));
}

static struct dense singular_values(struct dense a)
{
    struct dense values = zeros(min64(a.rows, a.cols), 1);
    double *reals = keep(values.rows, sizeof *reals);
    expect_equal(LAPACKE_zgesdd(LAPACK_COL_MAJOR, 'N', (int)a.rows, (int)a.cols, copy_with_slack(a),
                                (int)a.rows, reals, NULL, 1, NULL, 1),
                 0);
    for (int64_t i = 0; i < values.rows; i++)
        *at(values, i, 0) = reals[i];
    return values;
}

/* LAPACK's solution replaces B. */
static int64_t reference_gelsy(struct dense a, struct dense b, const int64_t *jpvt, double rcond)
{
    lapack_int rank = -1;
    struct dense work = zeros(40 * (b.rows + b.cols), 1);
    expect_equal(LAPACKE_zgelsy_work(LAPACK_COL_MAJOR, (int)a.rows, (int)a.cols, (int)b.cols,
                                     copy_with_slack(a), (int)a.rows, b.data, (int)b.rows,
                                     for_lapack(jpvt, a.cols), rcond, &rank, work.data,
                                     (int)work.rows, keep(2 * a.cols, sizeof(double))),
                 0);
    return rank;
}

/* A's nonzero singular values are near 1. It and B are given to Ashlar with their scales. */
static void check_gelsy(struct setup s, struct dense a, int64_t *jpvt, double a_scale,
                        double b_scale)
{
    int64_t m = a.rows, n = a.cols, nrhs = random_between(0, 1) ? 1 : random_between(2, 40);
    struct dense b = random_matrix(s.type, m, nrhs);
    struct stored f = store(s.type, s.layout, scaled(a, a_scale));
    struct stored x = store_sides(s, a, scaled(b, b_scale));
    struct dense wanted = scaled(load(x), 1 / b_scale);
    double rcond = sqrt(epsilon(s.type));
    int64_t rank = -1, wanted_rank = reference_gelsy(a, wanted, jpvt, rcond);
    feclearexcept(FE_ALL_EXCEPT);
    expect_equal(gelsy(s, f, x, jpvt, rcond, &rank), 0);
    expect(!fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO));
    expect_equal(rank, wanted_rank);
    expect(padding_is_intact(f) && padding_is_intact(x));

    struct dense got = scaled(load(x), 1 / b_scale),
                 solution = scaled(part(got, 0, 0, n, nrhs), a_scale);
    wanted = part(wanted, 0, 0, n, nrhs);
    expect_small(norm(difference(solution, wanted)) / (norm(wanted) + norm(b)) / (double)(m + n) /
                 epsilon(s.type));
    struct dense t = scaled(triangle('U', part(load(f), 0, 0, rank, rank), 0), 1 / a_scale);
    expect_small(error_ratio(s.type, singular_values(t), part(singular_values(a), 0, 0, rank, 1)));
    if (rank == n)
        expect_small(
            fabs(length_of(got, n, 0) - length_of(difference(b, product(a, wanted)), 0, 0)) /
            norm(b) / epsilon(s.type));
}

static struct dense random_system(struct setup s, bool full_rank)
{
    int64_t m = random_between(1, 90), n = random_between(1, 90);
    return full_rank ? conditioned_matrix(s.type, m, n, 4)
                     : low_rank_matrix(s.type, m, n, random_between(1, min64(m, n)));
}

static void gelsy_has_lapacks_rank_and_solution(void **state)
{
    (void)state;
    FOR_CASES(s, 2)
    {
        for (int full = 0; full < 2; full++) {
            struct dense a = random_system(s, full);
            check_gelsy(s, a, no_fixed_columns(a.cols), 1, 1);
        }
        check_gelsy(s, low_rank_matrix(s.type, 50, 40, 25), some_fixed_columns(40, 8), 1, 1);
        if (s.number % 5 == 0) /* a band of several runs */
            check_gelsy(s, low_rank_matrix(s.type, 130, 120, 113), no_fixed_columns(120), 1, 1);
    }
}

static void gelsy_scales_what_is_near_overflow_or_underflow(void **state)
{
    (void)state;
    FOR_CASES(s, 1)
    {
        int top = is_single_type(s.type) ? FLT_MAX_EXP : DBL_MAX_EXP;
        struct dense a = random_system(s, random_between(0, 1));
        check_gelsy(s, a, no_fixed_columns(a.cols), ldexp(1, top - 3), ldexp(1, top - 6));
        check_gelsy(s, a, no_fixed_columns(a.cols), ldexp(1, 12 - top), ldexp(1, 15 - top));
    }
}

static int64_t rank_of(struct setup s, struct dense a, int64_t *jpvt, double rcond)
{
    int64_t rank = -1;
    expect_equal(gelsy(s, store(s.type, s.layout, a), store_sides(s, a, zeros(a.rows, 0)), jpvt,
                       rcond, &rank),
                 0);
    return rank;
}

/* Kahan's diagonal hides its condition, and a fixed column may hide the rank. */
static void gelsy_estimates_the_condition_as_lapack_does(void **state)
{
    (void)state;
    FOR_CASES(s, 1)
    {
        struct dense matrices[] = {kahan_matrix(s.type, 60, 0.3),
                                   conditioned_matrix(s.type, 70, 60, 1e5),
                                   conditioned_matrix(s.type, 70, 60, 300)};
        for (int i = 0; i < COUNT(matrices); i++) {
            double rcond = pow(10, random_real() - 3);
            int64_t *jpvt = no_fixed_columns(60);
            int64_t wanted = reference_gelsy(matrices[i], zeros(70, 1), jpvt, rcond);
            expect_equal(rank_of(s, matrices[i], jpvt, rcond), wanted);
        }
        struct dense a = random_matrix(s.type, 30, 20);
        int64_t *jpvt = no_fixed_columns(20);
        scale_column(a, 9, 0);
        expect_equal(rank_of(s, a, no_fixed_columns(20), 0), 19);
        jpvt[3] = jpvt[9] = 1;
        expect_equal(rank_of(s, a, jpvt, 1e-4), 1);
    }
}

static void gelsy_moves_no_column_of_a_plainly_full_rank(void **state)
{
    (void)state;
    FOR_CASES(s, 1)
    {
        int64_t *jpvt = no_fixed_columns(80);
        expect_equal(rank_of(s, random_matrix(s.type, 240, 80), jpvt, 1e-5), 80);
        for (int64_t j = 0; j < 80; j++)
            expect_equal(jpvt[j], j + 1);
    }
}

/* ---- Both ---- */

/* The heavy rows are constraints on the last unknowns. */
static void gelsy_keeps_the_digits_of_a_weighted_problem(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        int64_t m = 90, n = 30, rank = 0;
        struct dense a = random_matrix(s.type, m, n), x = random_matrix(s.type, n, 1);
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < 3; i++)
                *at(a, i, j) *= j < n - 10 ? 0 : is_single_type(s.type) ? 0x1p16 : 0x1p40;
        struct stored b = store(s.type, s.layout, product(a, x));
        expect_equal(gelsy(s, store(s.type, s.layout, a), b, no_fixed_columns(n), 0, &rank), 0);
        expect_small(error_ratio(s.type, part(load(b), 0, 0, n, 1), x));
    }
}

static void check_tiny_rank(struct setup s, struct dense a, double rcond)
{
    struct stored b = store_sides(s, a, zeros(a.rows, 1));
    int64_t rank = -1, *jpvt = no_fixed_columns(a.cols);
    int64_t wanted = reference_gelsy(a, zeros(b.rows, 1), jpvt, rcond);
    expect_equal(gelsy(s, store(s.type, s.layout, a), b, jpvt, rcond, &rank), 0);
    expect_equal(rank, wanted);
}

static void pivoting_takes_every_tiny_shape(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        if (s.on_gpus)
            return;
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        for (int64_t shape = 0; shape < 81; shape++) {
            int64_t m = 1 + shape % 9, n = 1 + shape / 9;
            compare_pivots(s, random_matrix(s.type, m, n), some_fixed_columns(n, 20));
            check_gelsy(s, conditioned_matrix(s.type, m, n, 4), no_fixed_columns(n), 1, 1);
            struct dense low = low_rank_matrix(s.type, m, n, random_between(1, min64(m, n)));
            check_gelsy(s, low, no_fixed_columns(n), 1, 1);
            check_tiny_rank(s, conditioned_matrix(s.type, m, n, 1e3), pow(10, random_real() - 2.5));
            scale_column(low, random_between(0, n - 1),
                         is_single_type(s.type) ? 0x1p-120 : 0x1p-1016);
            check_free(s, low);
        }
    }
}

static void pivoting_takes_zero_and_empty_matrices(void **state)
{
    (void)state;
    const int64_t shapes[][2] = {{0, 0}, {0, 5}, {5, 0}, {30, 20}, {20, 30}};
    FOR_CASES(s, 1)
    {
        for (int i = 0; i < COUNT(shapes); i++) {
            struct dense a = zeros(shapes[i][0], shapes[i][1]);
            struct stored f = store(s.type, s.layout, a), tau;
            struct stored x = store_sides(s, a, random_matrix(s.type, a.rows, 2));
            int64_t rank = -1, *jpvt = no_fixed_columns(a.cols);
            expect_equal(geqp3(s, f, jpvt, &tau), 0);
            for (int64_t j = 0; j < a.cols; j++)
                expect_equal(jpvt[j], j + 1);
            expect_equal(gelsy(s, f, x, no_fixed_columns(a.cols), 1e-4, &rank), 0);
            expect(rank == 0 && norm(part(load(x), 0, 0, a.cols, 2)) == 0);
        }
    }
}

static void pivoting_does_not_hide_nan_or_infinity(void **state)
{
    (void)state;
    FOR_CASES(s, 1)
    {
        struct dense a = random_matrix(s.type, random_between(30, 50), 40);
        *at(a, random_between(0, 29), random_between(0, 39)) = s.number % 3 ? NAN : INFINITY;
        struct stored f = store(s.type, s.layout, a), tau;
        struct stored x = store_sides(s, a, random_matrix(s.type, a.rows, 1));
        int64_t rank = -1;
        expect_equal(gelsy(s, duplicate(f), x, no_fixed_columns(40), 1e-4, &rank), 0);
        expect(isnan(creal(*at(load(x), 0, 0))));
        expect_equal(geqp3(s, f, no_fixed_columns(40), &tau), 0);
        expect(!isfinite(norm(triangle('U', load(f), 0))));
    }
}

static void pivoting_rejects_bad_arguments(void **state)
{
    (void)state;
    struct setup s = setup_number(0);
    struct stored a = store(s.type, s.layout, identity(3, 3)), b = duplicate(a), tau;
    int64_t rank, jpvt[3] = {0};
    expect_equal(geqp3(s, a, NULL, &tau), ASHLAR_ERROR_ARGUMENT);
    expect_equal(gelsy(s, a, b, NULL, 0, &rank), ASHLAR_ERROR_ARGUMENT);
    expect_equal(gelsy(s, a, b, jpvt, NAN, &rank), ASHLAR_ERROR_ARGUMENT);
    expect_equal(gelsy(s, a, b, jpvt, 0, NULL), ASHLAR_ERROR_ARGUMENT);
    expect(same_bits(a, b) && jpvt[0] == 0);
}

static void pivoting_gives_the_same_bits_on_any_threads(void **state)
{
    (void)state;
    FOR_CASES(s, 1)
    {
        set_tiles(s, random_between(24, 48), 8, 6);
        bool is_tall = s.number % 5 == 0;
        struct dense a = low_rank_matrix(s.type, is_tall ? 5000 : 80, is_tall ? 30 : 90, 20);
        struct stored given[] = {store(s.type, s.layout, a), store(s.type, s.layout, a),
                                 store_sides(s, a, random_matrix(s.type, a.rows, 3))};
        struct stored runs[2][3], tau;
        for (int i = 0; i < 2; i++) {
            int64_t rank;
            for (int k = 0; k < 3; k++)
                runs[i][k] = duplicate(given[k]);
            set_option(s.context, ASHLAR_OPTION_NUM_THREADS, i ? random_between(2, 8) : 1);
            expect_equal(geqp3(s, runs[i][0], no_fixed_columns(a.cols), &tau), 0);
            expect_equal(gelsy(s, runs[i][1], runs[i][2], no_fixed_columns(a.cols), 1e-4, &rank),
                         0);
        }
        for (int k = 0; k < 3; k++)
            expect(same_bits(runs[0][k], runs[1][k]));
    }
}

static const struct device_driver *driver(void)
{
    return plugin_symbol(DEVICE_DRIVER_SYMBOL);
}

static void copy_words(struct stored from, struct stored to, bool up)
{
    int64_t words = (int64_t)(bytes_of(from) / sizeof(float));
    expect(driver()->copy_now(0, view_of(PRECISION_S, from.data, words, 1, words),
                              view_of(PRECISION_S, to.data, words, 1, words), up));
}

static struct stored upload(struct stored host)
{
    struct stored device = host;
    device.data = driver()->allocate(0, (int64_t)bytes_of(host));
    copy_words(host, device, true);
    return device;
}

/* It frees the array. */
static struct dense download(struct stored device, struct stored host)
{
    copy_words(device, host, false);
    driver()->release(0, device.data);
    expect(padding_is_intact(host));
    return load(host);
}

static void pivoting_takes_device_arrays(void **state)
{
    (void)state;
    FOR_CASES(s, 1)
    {
        if (!s.on_gpus)
            return;
        int64_t m = random_between(20, 50), n = 35, k = min64(m, n), rank = -1;
        struct stored given = store(s.type, s.layout, low_rank_matrix(s.type, m, n, 15));
        struct dense a = load(given);
        struct stored tau = store(s.type, ASHLAR_COL_MAJOR, zeros(k, 1)), b = store_sides(s, a, a);
        struct stored f = upload(given), taus = upload(tau), spent = upload(given), x = upload(b);
        int64_t *jpvt = no_fixed_columns(n);
        expect_equal(CALL(s.type, geqp3, s.context, s.layout, m, n, f.data, f.ld, jpvt, taus.data),
                     0);
        check_factors(s.type, a, download(f, given), download(taus, tau), jpvt, 0);
        expect_equal(gelsy(s, spent, x, no_fixed_columns(n), 1e-4, &rank), 0);
        expect_equal(rank, 15);
        expect_small(solve_ratio(s.type, a, part(download(x, b), 0, 0, n, n), a));
        download(spent, given);
    }
}

static int cancel(void *user, double fraction)
{
    (void)user;
    return fraction >= 0;
}

static void pivoting_can_be_cancelled(void **state)
{
    (void)state;
    FOR_CASES(s, 1)
    {
        struct dense a = random_matrix(s.type, random_between(2, 90), random_between(2, 90));
        struct stored f = store(s.type, s.layout, a), tau;
        struct stored x = store_sides(s, a, random_matrix(s.type, a.rows, 1));
        int64_t rank;
        expect_equal(ashlar_set_progress(s.context, cancel, NULL), 0);
        expect_equal(geqp3(s, duplicate(f), no_fixed_columns(a.cols), &tau),
                     ASHLAR_ERROR_CANCELLED);
        expect_equal(gelsy(s, f, x, no_fixed_columns(a.cols), 0, &rank), ASHLAR_ERROR_CANCELLED);
    }
}

static void pivoting_takes_offsets_past_two_to_the_31(void **state)
{
    (void)state;
    const int64_t n = 40, ld = INT64_C(1) << 26;
    size_t bytes = n * ld * sizeof(double complex);
    void *memory = map_sparse(bytes);
    FOR_CASES(s, 1)
    {
        struct stored far = {s.type, s.layout, n, n, ld, memory}, x = far, tau;
        x.data = (double complex *)memory + n;
        store_into(far, low_rank_matrix(s.type, n, n, 30));
        struct dense a = load(far);
        int64_t rank, *jpvt = no_fixed_columns(n);
        expect_equal(geqp3(s, far, jpvt, &tau), 0);
        check_factors(s.type, a, load(far), load(tau), jpvt, 0);
        store_into(far, a);
        store_into(x, a);
        expect_equal(gelsy(s, far, x, no_fixed_columns(n), 1e-4, &rank), 0);
        expect_equal(rank, 30);
        expect_small(solve_ratio(s.type, a, load(x), a));
    }
    munmap(memory, bytes);
}

int pivoted_qr_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(geqp3_has_lapacks_pivots_and_fixed_columns),
        cmocka_unit_test(geqp3_has_lapacks_pivots_on_larger_matrices),
        cmocka_unit_test(geqp3_of_a_tall_matrix_has_plain_qrs_factors),
        cmocka_unit_test(geqp3_is_greedy_on_graded_and_deficient_matrices),
        cmocka_unit_test(geqp3_is_greedy_on_kahans_matrix),
        cmocka_unit_test(geqp3_puts_zero_and_repeated_columns_last),
        cmocka_unit_test(geqp3_takes_scales_near_overflow_and_underflow),
        cmocka_unit_test(geqp3_of_equal_columns_ends_in_zeros),
        cmocka_unit_test(gelsy_has_lapacks_rank_and_solution),
        cmocka_unit_test(gelsy_scales_what_is_near_overflow_or_underflow),
        cmocka_unit_test(gelsy_estimates_the_condition_as_lapack_does),
        cmocka_unit_test(gelsy_moves_no_column_of_a_plainly_full_rank),
        cmocka_unit_test(gelsy_keeps_the_digits_of_a_weighted_problem),
        cmocka_unit_test(pivoting_takes_every_tiny_shape),
        cmocka_unit_test(pivoting_takes_zero_and_empty_matrices),
        cmocka_unit_test(pivoting_does_not_hide_nan_or_infinity),
        cmocka_unit_test(pivoting_rejects_bad_arguments),
        cmocka_unit_test(pivoting_gives_the_same_bits_on_any_threads),
        cmocka_unit_test(pivoting_takes_device_arrays),
        cmocka_unit_test(pivoting_can_be_cancelled),
        cmocka_unit_test(pivoting_takes_offsets_past_two_to_the_31),
    };
    return cmocka_run_group_tests_name("pivoted QR", tests, NULL, NULL);
}
