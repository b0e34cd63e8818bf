/* geqp3's pivots and factors. */
#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "api/routines/pivoted_qr/checks.h"

static void geqp3_has_lapacks_pivots_and_fixed_columns(void **state)
{
    (void)state;
    FOR_CASES (s, 2) {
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
    FOR_CASES (s, 1) {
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
    FOR_CASES (s, 1) {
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
    FOR_CASES (s, 1) {
        struct dense a = kahan_matrix(s.type, 90, 0.3);
        int64_t *jpvt = check_free(s, a);
        for (int64_t j = 0; j < a.cols; j++)
            expect_equal(jpvt[j], j + 1);
        int64_t first = is_single_type(s.type) ? 35 : 70;
        for (int64_t k = first; k >= (s.on_gpus ? first : first - 20); k -= 4) {
            for (int64_t j = k; j < a.cols; j++)
                for (int64_t i = k; i < a.rows; i++)
                    *at(a, i, j) = random_real() * *at(a, k - 1, k - 1) / 8;
            check_free(s, product(conditioned_matrix(s.type, 100, 90, 1), a));
        }
    }
}

static void geqp3_puts_zero_and_repeated_columns_last(void **state)
{
    (void)state;
    FOR_CASES (s, 1) {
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
    FOR_CASES (s, 1) {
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
    FOR_CASES (s, 1) {
        const int64_t n = 150;
        struct dense a = triangle('U', triangle('L', identity(n, n), 1), 1);
        struct stored f = store(s.type, s.layout, a), tau;
        int64_t *jpvt = no_fixed_columns(n);
        expect_equal(geqp3(s, f, jpvt, &tau), 0);
        check_factors(s.type, a, load(f), load(tau), jpvt, 0);
        expect(norm(part(load(f), n - 20, n - 20, 20, 20)) == 0);
    }
}

int geqp3_suite(void)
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
    };
    return cmocka_run_group_tests_name("geqp3", tests, NULL, NULL);
}
