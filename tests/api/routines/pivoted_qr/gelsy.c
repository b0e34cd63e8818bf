/* gelsy's rank and solution. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "api/routines/pivoted_qr/checks.h"

static struct dense random_system(struct setup s, bool full_rank)
{
    int64_t m = random_between(1, 90), n = random_between(1, 90);
    return full_rank ? conditioned_matrix(s.type, m, n, 4)
                     : low_rank_matrix(s.type, m, n, random_between(1, min64(m, n)));
}

static void gelsy_has_lapacks_rank_and_solution(void **state)
{
    (void)state;
    FOR_CASES (s, 2) {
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
    FOR_CASES (s, 1) {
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

/* The estimate follows the order of the columns. In single precision their norms come near a tie,
 * so there LAPACK is held to the order that was chosen. */
static int64_t reference_rank(char type, struct dense a, const int64_t *jpvt, double rcond)
{
    struct dense ordered = zeros(a.rows, a.cols), b = zeros(a.rows, 1);
    if (!is_single_type(type))
        return reference_gelsy(a, b, no_fixed_columns(a.cols), rcond);
    for (int64_t j = 0; j < a.cols; j++)
        memcpy(at(ordered, 0, j), at(a, 0, jpvt[j] - 1), a.rows * sizeof *a.data);
    return reference_gelsy(ordered, b, jpvt, rcond);
}

/* Kahan's diagonal hides its condition, and a fixed column may hide the rank. */
static void gelsy_estimates_the_condition_as_lapack_does(void **state)
{
    (void)state;
    FOR_CASES (s, 1) {
        struct dense matrices[] = {kahan_matrix(s.type, 60, 0.3),
                                   conditioned_matrix(s.type, 70, 60, 1e5),
                                   conditioned_matrix(s.type, 70, 60, 300)};
        for (int i = 0; i < COUNT(matrices); i++) {
            double rcond = pow(10, random_real() - 3);
            int64_t *jpvt = no_fixed_columns(60);
            int64_t rank = rank_of(s, matrices[i], jpvt, rcond);
            expect_equal(rank, reference_rank(s.type, matrices[i], jpvt, rcond));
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
    FOR_CASES (s, 1) {
        int64_t *jpvt = no_fixed_columns(80);
        expect_equal(rank_of(s, random_matrix(s.type, 240, 80), jpvt, 1e-5), 80);
        for (int64_t j = 0; j < 80; j++)
            expect_equal(jpvt[j], j + 1);
    }
}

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

int gelsy_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gelsy_has_lapacks_rank_and_solution),
        cmocka_unit_test(gelsy_scales_what_is_near_overflow_or_underflow),
        cmocka_unit_test(gelsy_estimates_the_condition_as_lapack_does),
        cmocka_unit_test(gelsy_moves_no_column_of_a_plainly_full_rank),
        cmocka_unit_test(gelsy_keeps_the_digits_of_a_weighted_problem),
    };
    return cmocka_run_group_tests_name("gelsy", tests, NULL, NULL);
}
