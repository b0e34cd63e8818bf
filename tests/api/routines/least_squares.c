#include <float.h>
#include <math.h>

#include "api/routines/suites.h"

/* The rows below the right-hand sides are NaN. */
static struct stored store_rhs(struct setup s, struct dense a, struct dense b)
{
    return store(s.type, s.layout, part(b, 0, 0, a.rows > a.cols ? a.rows : a.cols, b.cols));
}

/* `solved` is what the routine left in B. */
static void check_solution(char type, struct dense a, struct dense solved, struct dense b)
{
    struct dense x = part(solved, 0, 0, a.cols, b.cols);
    if (a.rows <= a.cols) {
        expect_small(solve_ratio(type, a, x, b));
        expect_small(least_norm_ratio(type, a, x));
        return;
    }
    expect_small(least_squares_ratio(type, a, x, b));
    struct dense residual = difference(b, product(a, x));
    struct dense rest = part(solved, a.cols, 0, a.rows - a.cols, b.cols);
    struct dense gap =
        difference(product(op('C', rest), rest), product(op('C', residual), residual));
    expect_small(norm(gap) / (norm(op('C', b)) * norm(b) * (double)a.rows * epsilon(type)));
}

static void check_gels(struct setup s, int64_t most, double a_scale, double b_scale)
{
    char trans = "NC"[random_between(0, 1)];
    int64_t m = random_between(1, most), n = random_between(1, most);
    struct dense a = conditioned_matrix(s.type, m, n, 4), system = op(trans, a);
    struct dense b =
        random_matrix(s.type, system.rows, random_between(0, 1) ? 1 : random_between(2, 60));
    struct stored f = store(s.type, s.layout, scaled(a, a_scale)),
                  x = store_rhs(s, a, scaled(b, b_scale));
    system = op(trans, scaled(load(f), 1 / a_scale));
    b = scaled(part(load(x), 0, 0, b.rows, b.cols), 1 / b_scale);
    expect_equal(CALL(s.type, gels, s.context, s.layout, trans, m, n, b.cols, f.data, f.ld, x.data,
                      x.ld, NULL),
                 0);

    struct dense solved = scaled(load(x), 1 / b_scale);
    for (int64_t j = 0; j < b.cols; j++)
        for (int64_t i = 0; i < system.cols; i++)
            *at(solved, i, j) *= a_scale;
    check_solution(s.type, system, solved, b);
    expect(padding_is_intact(f) && padding_is_intact(x));
}

static void gels_solves_tall_and_wide_systems(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 6) {
        check_gels(s, 110, 1, 1);
        for (int64_t most = 1; most <= 16 && !s.on_gpus; most++)
            check_gels(s, most, 1, 1);
    }
}

static void gels_scales_what_is_near_overflow_or_underflow(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        bool single = epsilon(s.type) > DBL_EPSILON;
        double huge = ldexp(1, (single ? FLT_MAX_EXP : DBL_MAX_EXP) - 6);
        double tiny = ldexp(1, (single ? FLT_MIN_EXP : DBL_MIN_EXP) + 1);
        check_gels(s, 110, huge * 8, huge);
        check_gels(s, 110, tiny, tiny * 8);
    }
}

static void tile_factors_solve_both_ways(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 3) {
        int64_t m = random_between(1, 130), n = random_between(1, m);
        struct dense a = conditioned_matrix(s.type, m, n, 4);
        struct stored f = store(s.type, s.layout, a);
        ashlar_qr *qr = NULL;
        expect_equal(CALL(s.type, qr_factor, s.context, s.layout, random_between(0, 2), m, n,
                          f.data, f.ld, &qr),
                     0);
        if (s.number < 3 * setup_count())
            set_tiles(s, random_between(8, 70), 5, 5);
        for (const char *trans = "NC"; *trans; trans++) {
            struct dense b = random_matrix(s.type, op(*trans, a).rows, random_between(1, 40));
            struct stored x = store_rhs(s, a, b);
            expect_equal(CALL(s.type, qr_solve, s.context, qr, *trans, b.cols, f.data, f.ld, x.data,
                              x.ld, NULL),
                         0);
            check_solution(s.type, op(*trans, a), load(x), b);
        }
        ashlar_qr_destroy(qr);
    }
}

static void a_zero_column_is_rank_deficient_there(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        int64_t k = random_between(1, 45), pivot = 0;
        struct dense a = random_matrix(s.type, 80, 45);
        for (int64_t i = 0; i < a.rows; i++)
            *at(a, i, k - 1) = 0;
        struct stored b = store(s.type, s.layout, random_matrix(s.type, 80, 2)),
                      before = duplicate(b);
        struct stored f = store(s.type, s.layout, op("NC"[s.number % 2], a));
        expect_equal(CALL(s.type, gels, s.context, s.layout, 'N', f.rows, f.cols, 2, f.data, f.ld,
                          b.data, b.ld, &pivot),
                     ASHLAR_ERROR_RANK_DEFICIENT);
        expect_equal(pivot, k);

        ashlar_qr *qr = NULL;
        f = store(s.type, s.layout, a);
        expect_equal(CALL(s.type, qr_factor, s.context, s.layout, random_between(0, 2), 80, 45,
                          f.data, f.ld, &qr),
                     0);
        expect_equal(
            CALL(s.type, qr_solve, s.context, qr, 'N', 2, f.data, f.ld, b.data, b.ld, &pivot),
            ASHLAR_ERROR_RANK_DEFICIENT);
        expect_equal(pivot, k);
        expect(same_bits(b, before));
        ashlar_qr_destroy(qr);
    }
}

/* Gives the pivot, on which gels and qr_solve agree, or 0 and the solution. A is tall. */
static int64_t solve_both_ways(struct setup s, struct dense a, struct dense b, struct dense *x)
{
    char trans = "NC"[random_between(0, a.rows > a.cols)];
    struct stored f = store(s.type, s.layout, op(trans, a)), rhs = store(s.type, s.layout, b);
    struct stored before = duplicate(rhs), other = duplicate(rhs);
    int64_t pivot = -1, other_pivot = -1;
    ashlar_status status = CALL(s.type, gels, s.context, s.layout, trans, f.rows, f.cols, b.cols,
                                f.data, f.ld, rhs.data, rhs.ld, &pivot);
    expect_equal(status, pivot ? ASHLAR_ERROR_RANK_DEFICIENT : ASHLAR_SUCCESS);

    ashlar_qr *qr = NULL;
    f = store(s.type, s.layout, a);
    expect_equal(CALL(s.type, qr_factor, s.context, s.layout, random_between(0, 2), a.rows, a.cols,
                      f.data, f.ld, &qr),
                 0);
    expect_equal(CALL(s.type, qr_solve, s.context, qr, 'N', b.cols, f.data, f.ld, other.data,
                      other.ld, &other_pivot),
                 status);
    ashlar_qr_destroy(qr);
    expect_equal(other_pivot, pivot);
    expect(!pivot || (same_bits(rhs, before) && same_bits(other, before)));
    *x = part(load(s.number % 2 ? rhs : other), 0, 0, a.cols, b.cols);
    return pivot;
}

/* Multiplies each column by a power of two, from all over the range. */
static struct dense in_unlike_units(char type, struct dense a, double *units)
{
    int64_t span = epsilon(type) > DBL_EPSILON ? 100 : 960;
    a = scaled(a, 1);
    for (int64_t j = 0; j < a.cols; j++) {
        units[j] = ldexp(1, (int)random_between(-span, span));
        for (int64_t i = 0; i < a.rows; i++)
            *at(a, i, j) *= units[j];
    }
    return a;
}

/* An intercept and a column for each group. Long sums of ones round badly. */
static void dependent_columns_are_rank_deficient(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 3) {
        int64_t m = (int64_t[]){150, 150, 12, 1100, 9000}[s.number % 5],
                groups = random_between(2, 5);
        if (m > 1000)
            set_tiles(s, 480, 0, 480);
        struct dense a = random_matrix(s.type, m, groups + 3), x;
        for (int64_t i = 0; i < m; i++)
            for (int64_t j = 0; j <= groups; j++)
                *at(a, i, j + 1) = j == 0 || j - 1 == i * groups / m;
        double units[8];
        a = s.number % 3 ? a : in_unlike_units(s.type, a, units);
        expect_equal(solve_both_ways(s, a, random_matrix(s.type, m, 2), &x), groups + 2);
    }
}

/* With ones on the diagonal and -1 above, R is its own factor, and its diagonal hides that its
 * least singular value is 2^-n. */
static void a_singular_factor_need_not_have_a_small_diagonal(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        int64_t digits = -ilogb(epsilon(s.type));
        for (int64_t n = digits - 10; n <= digits + 10; n += 20) {
            struct dense a = identity(n + 3, n), x;
            for (int64_t j = 0; j < n; j++)
                for (int64_t i = 0; i < j; i++)
                    *at(a, i, j) = -1;
            expect_equal(solve_both_ways(s, a, zeros(n + 3, 1), &x), n > digits ? n : 0);
        }
    }
}

static void graded_and_ill_conditioned_problems_are_solved(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        int64_t n = random_between(2, 30), m = n + random_between(0, 60);
        double units[30] = {0}, condition = s.number % 2 ? 4 : 0.002 / epsilon(s.type);
        struct dense a = conditioned_matrix(s.type, m, n, condition), x;
        struct dense b = product(a, random_matrix(s.type, n, 3));
        expect_equal(solve_both_ways(s, in_unlike_units(s.type, a, units), b, &x), 0);
        for (int64_t i = 0; i < n * b.cols; i++)
            x.data[i] *= units[i % n];
        expect_small(least_squares_ratio(s.type, a, x, b));
    }
}

/* The size and range of NIST's Filip: its columns, even once scaled, have a condition near 1e10. */
static void a_polynomial_of_degree_ten_is_fitted(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        s.type = is_complex_type(s.type) ? 'z' : 'd';
        struct dense a = zeros(82, 11), b = zeros(82, 1), x;
        for (int64_t i = 0; i < a.rows; i++) {
            double t = -8.8 + 0.07 * (double)i;
            *at(b, i, 0) = sin(t);
            for (int64_t j = 0; j < a.cols; j++)
                *at(a, i, j) = pow(t, (double)j);
        }
        expect_equal(solve_both_ways(s, a, b, &x), 0);
        expect(norm(difference(product(a, x), b)) < 1e-5 * norm(b));
    }
}

/* R is A, and the reciprocal of its second pivot overflows. */
static void a_subnormal_pivot_is_divided_by(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        double tiny = (epsilon(s.type) > DBL_EPSILON ? FLT_MIN : DBL_MIN) / 64;
        struct dense a = identity(3, 2), b = zeros(3, 1), x;
        *at(a, 1, 1) = tiny;
        *at(b, 0, 0) = 5;
        *at(b, 1, 0) = 3 * tiny;
        expect_equal(solve_both_ways(s, a, b, &x), 0);
        expect(x.data[0] == 5 && x.data[1] == 3);

        struct stored f = store(s.type, s.layout, a), y = store(s.type, s.layout, b);
        expect_equal(
            CALL(s.type, gels, s.context, s.layout, 'C', 3, 2, 1, f.data, f.ld, y.data, y.ld, NULL),
            0);
        x = load(y);
        expect(x.data[0] == 5 && x.data[1] == 3 && x.data[2] == 0);
    }
}

/* A is (3, 4) / 5. The right-hand sides are huge, tiny and NaN, and none disturbs another. */
static void each_right_hand_side_has_its_own_scale(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        bool single = epsilon(s.type) > DBL_EPSILON, least_norm = random_between(0, 1);
        const double sizes[] = {0.7 * (single ? FLT_MAX : DBL_MAX),
                                4 * (single ? FLT_MIN : DBL_MIN), s.number % 2 ? NAN : 1};
        struct dense a = zeros(2, 1), b = zeros(least_norm ? 1 : 2, 3);
        a.data[0] = 0.6, a.data[1] = 0.8;
        for (int64_t i = 0; i < 3 * b.rows; i++)
            b.data[i] = sizes[i / b.rows] * (least_norm ? 1 : creal(a.data[i % 2]));
        struct stored f = store(s.type, s.layout, a), g = duplicate(f);
        struct stored x[] = {store_rhs(s, a, b), store_rhs(s, a, b)};
        char trans = least_norm ? 'C' : 'N';
        ashlar_qr *qr = NULL;
        expect_equal(CALL(s.type, gels, s.context, s.layout, trans, 2, 1, 3, f.data, f.ld,
                          x[0].data, x[0].ld, NULL),
                     0);
        expect_equal(CALL(s.type, qr_factor, s.context, s.layout, 0, 2, 1, g.data, g.ld, &qr), 0);
        expect_equal(
            CALL(s.type, qr_solve, s.context, qr, trans, 3, g.data, g.ld, x[1].data, x[1].ld, NULL),
            0);
        ashlar_qr_destroy(qr);
        for (int k = 0; k < 4; k++) {
            double got = creal(*at(load(x[k / 2]), 0, k % 2)) / sizes[k % 2];
            expect_small(fabs(got - (least_norm ? 0.6 : 1)) / epsilon(s.type));
        }
    }
}

static void columns_at_both_ends_of_the_range_are_solved(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        double huge = epsilon(s.type) > DBL_EPSILON ? 0x1p100 : 0x1p998;
        struct dense a = identity(2, 2), b = zeros(2, 1), x;
        *at(a, 0, 0) = 1 / huge, *at(a, 1, 1) = huge;
        b.data[0] = b.data[1] = 1;
        expect_equal(solve_both_ways(s, a, b, &x), 0);
        expect(x.data[0] == huge && x.data[1] == 1 / huge);
    }
}

int least_squares_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gels_solves_tall_and_wide_systems),
        cmocka_unit_test(gels_scales_what_is_near_overflow_or_underflow),
        cmocka_unit_test(each_right_hand_side_has_its_own_scale),
        cmocka_unit_test(columns_at_both_ends_of_the_range_are_solved),
        cmocka_unit_test(tile_factors_solve_both_ways),
        cmocka_unit_test(a_zero_column_is_rank_deficient_there),
        cmocka_unit_test(dependent_columns_are_rank_deficient),
        cmocka_unit_test(a_singular_factor_need_not_have_a_small_diagonal),
        cmocka_unit_test(graded_and_ill_conditioned_problems_are_solved),
        cmocka_unit_test(a_polynomial_of_degree_ten_is_fitted),
        cmocka_unit_test(a_subnormal_pivot_is_divided_by),
    };
    return cmocka_run_group_tests_name("least squares", tests, NULL, NULL);
}
