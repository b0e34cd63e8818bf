/* What is done with a Cholesky factor. */
#include <math.h>

#include "api/routines/suites.h"

static struct stored factor_of(struct setup s, struct dense a)
{
    struct stored f = store(s.type, s.layout, triangle(s.uplo, a, NAN));
    expect_equal(CALL(s.type, potrf, s.context, s.layout, s.uplo, a.rows, f.data, f.ld, NULL), 0);
    return f;
}

static struct dense random_definite(struct setup s)
{
    return definite_matrix(s.type, random_between(1, 110),
                           s.number % 3 ? 10 : 0.001 / epsilon(s.type));
}

static void posv_and_potrs_solve(void **state)
{
    (void)state;
    FOR_SETUPS (s, 4) {
        struct dense a = random_definite(s);
        int64_t n = a.rows, nrhs = random_between(0, 1) ? 1 : random_between(0, 90);
        struct dense b = random_matrix(s.type, n, nrhs);
        struct stored f = store(s.type, s.layout, triangle(s.uplo, a, NAN));
        struct stored x = store(s.type, s.layout, b), y = duplicate(x);
        expect_equal(CALL(s.type, posv, s.context, s.layout, s.uplo, n, nrhs, f.data, f.ld, x.data,
                          x.ld, NULL),
                     0);
        expect_small(cholesky_ratio(s.type, s.uplo, a, load(f)));
        expect_small(solve_ratio(s.type, a, load(x), b));

        struct stored before = duplicate(f);
        expect_equal(
            CALL(s.type, potrs, s.context, s.layout, s.uplo, n, nrhs, f.data, f.ld, y.data, y.ld),
            0);
        expect_small(solve_ratio(s.type, a, load(y), b));
        expect(same_bits(f, before) && padding_is_intact(x) && padding_is_intact(y));
    }
}

static void potri_gives_the_inverse(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 4) {
        struct dense a = random_definite(s);
        struct stored f = factor_of(s, a);
        expect_equal(CALL(s.type, potri, s.context, s.layout, s.uplo, a.rows, f.data, f.ld, NULL),
                     0);
        struct dense inverse = load(f);
        expect_small(solve_ratio(s.type, a, hermitian(s.uplo, inverse), identity(a.rows, a.rows)));
        expect(other_triangle_is_nan(s.uplo, inverse) && padding_is_intact(f));
        for (int64_t i = 0; i < a.rows; i++)
            expect(cimag(*at(inverse, i, i)) == 0);
    }
}

/* The eigenvalues fall evenly in their logarithm, from 1 to 1 / 100. */
static void pologdet_is_the_sum_of_the_eigenvalues_logarithms(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        struct stored f = factor_of(s, definite_matrix(s.type, 60, 100));
        double logdet = NAN;
        expect_equal(CALL(s.type, pologdet, s.context, 60, f.data, f.ld, &logdet), 0);
        expect_small(fabs(logdet + 30 * log(100)) / (60 * 100 * epsilon(s.type)));
    }
}

static void trtrs_solves_in_every_form(void **state)
{
    (void)state;
    FOR_SETUPS (s, 6) {
        char trans = "NTC"[random_between(0, 2)], diag = "NU"[random_between(0, 1)];
        int64_t n = random_between(1, s.number % 16 ? 100 : 450), nrhs = random_between(1, 70);
        if (n > 100)
            set_tiles(s, 440, 0, 440);
        struct dense a = scaled(dominant_matrix(s.type, n), 1. / 256),
                     b = random_matrix(s.type, n, nrhs);
        struct dense given = triangle(s.uplo, a, NAN);
        for (int64_t i = 0; i < n; i++) {
            *at(a, i, i) = diag == 'U' ? 1 : *at(a, i, i) * (is_complex_type(s.type) ? 1 + I : -1);
            *at(given, i, i) = diag == 'U' ? NAN : *at(a, i, i);
        }
        struct stored t = store(s.type, s.layout, given), x = store(s.type, s.layout, b);
        expect_equal(CALL(s.type, trtrs, s.context, s.layout, s.uplo, trans, diag, n, nrhs, t.data,
                          t.ld, x.data, x.ld, NULL),
                     0);
        expect_small(solve_ratio(s.type, op(trans, triangle(s.uplo, a, 0)), load(x), b));
    }
}

static void a_zero_on_the_diagonal_is_reported_and_nothing_is_written(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        int64_t k = random_between(1, 40), pivot = 0;
        struct dense a = dominant_matrix(s.type, 40);
        *at(a, k - 1, k - 1) = *at(a, 39, 39) = 0;
        struct stored t = store(s.type, s.layout, a), b = store(s.type, s.layout, a);
        expect_equal(CALL(s.type, trtrs, s.context, s.layout, s.uplo, 'N', 'N', 40, 40, t.data,
                          t.ld, b.data, b.ld, &pivot),
                     ASHLAR_ERROR_RANK_DEFICIENT);
        expect_equal(pivot, k);
        expect_equal(CALL(s.type, potri, s.context, s.layout, s.uplo, 40, t.data, t.ld, &pivot),
                     ASHLAR_ERROR_RANK_DEFICIENT);
        expect_equal(pivot, k);
        expect(norm(difference(load(t), a)) == 0 && norm(difference(load(b), a)) == 0);
    }
}

/* Returns the count of steps, having checked X and what is left in A. */
static int64_t check_mixed(struct setup s, char type, struct dense a, struct dense b)
{
    struct stored f = store(type, s.layout, triangle(s.uplo, a, NAN)), before = duplicate(f);
    struct stored rhs = store(type, s.layout, b), x = store(type, s.layout, scaled(b, NAN));
    int64_t n = a.rows, steps = INT64_MAX;
    expect_equal(type == 'd' ? ashlar_dsposv(s.context, s.layout, s.uplo, n, b.cols, f.data, f.ld,
                                             rhs.data, rhs.ld, x.data, x.ld, &steps, NULL)
                             : ashlar_zcposv(s.context, s.layout, s.uplo, n, b.cols, f.data, f.ld,
                                             rhs.data, rhs.ld, x.data, x.ld, &steps, NULL),
                 0);
    expect_small(solve_ratio(type, a, load(x), b));
    expect(norm(difference(load(rhs), b)) == 0 && padding_is_intact(x));
    if (steps >= 0)
        expect(same_bits(f, before));
    else
        expect_small(cholesky_ratio(type, s.uplo, a, load(f)));
    return steps;
}

static void mixed_precision_refines_or_falls_back(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        char type = is_complex_type(s.type) ? 'z' : 'd';
        int64_t n = random_between(30, 80);
        struct dense a = definite_matrix(type, n, 1000),
                     b = random_matrix(type, n, random_between(1, 40));
        int64_t steps = check_mixed(s, type, a, b);
        expect(steps >= 1 && steps <= 5);
        expect_equal(check_mixed(s, type, scaled(a, 0x1p200), b), -2);
        expect_equal(check_mixed(s, type, a, scaled(b, 0x1p200)), -2);
        expect_equal(check_mixed(s, type, definite_matrix(type, n, 1e13), b), -3);
        /* The residual underflows in single precision, so no step makes progress. */
        if (s.number % 8 == 0)
            expect_equal(check_mixed(s, type, a, scaled(b, 0x1p-200)), -31);
    }
}

/* Two steps leave only rounding errors, which are now and then over the bound. */
static void mixed_precision_takes_no_needless_step_at_any_small_order(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        if (s.on_gpus)
            skip();
        char type = is_complex_type(s.type) ? 'z' : 'd';
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        int64_t slower = 0;
        for (int64_t n = 1; n <= 200; n += n < 34 ? 1 : 55) {
            struct dense b = random_matrix(type, n, random_between(1, 10));
            int64_t steps = check_mixed(s, type, dominant_matrix(type, n), b);
            expect(n < 8 || steps >= 1);
            slower += n >= 8 && steps > 2;
        }
        expect(slower <= 7);
    }
}

/* Threads then share the columns, of which one alone may call for the fall back. */
static void mixed_precision_takes_many_right_hand_sides(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        if (s.on_gpus)
            skip();
        char type = is_complex_type(s.type) ? 'z' : 'd';
        int64_t n = random_between(64, 90), nrhs = random_between(64, 220);
        int64_t column = random_between(0, nrhs - 1);
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        struct dense a = definite_matrix(type, n, 1000), b = random_matrix(type, n, nrhs);
        int64_t steps = check_mixed(s, type, a, b);
        expect(steps >= 1 && steps <= 5);
        for (int64_t i = 0; i < n; i++)
            *at(b, i, column) *= 0x1p-200;
        if (s.number % 4 == 1)
            expect_equal(check_mixed(s, type, a, b), -31);
    }
}

/* A is converted, and its norm is taken, in strips of columns. With one row and column far larger
 * than the rest, refinement converges only if the norm includes them. */
static void mixed_precision_sees_every_strip_of_a_large_matrix(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        if (s.number % 5 != 0)
            continue;
        char type = is_complex_type(s.type) ? 'z' : 'd';
        int64_t n = random_between(257, 600), k = random_between(0, n - 1);
        set_tiles(s, 192, 48, 48);
        struct dense a = dominant_matrix(type, n);
        for (int64_t i = 0; i < n; i++) {
            *at(a, i, k) *= 0x1p30;
            *at(a, k, i) *= 0x1p30;
        }
        struct dense b = product(a, random_matrix(type, n, 2));
        expect(check_mixed(s, type, a, b) >= 0);
        *at(a, k, k) *= 0x1p100;
        expect_equal(check_mixed(s, type, a, b), -2);
    }
}

static void mixed_precision_takes_no_right_hand_side_and_keeps_the_last_error(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        char type = is_complex_type(s.type) ? 'z' : 'd';
        int64_t n = random_between(1, 53);
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        expect_equal(check_mixed(s, type, dominant_matrix(type, n), zeros(n, 0)), 0);

        expect_equal(ashlar_last_statistic(ASHLAR_STATISTIC_TILE, NULL), ASHLAR_ERROR_ARGUMENT);
        expect_equal(check_mixed(s, type, definite_matrix(type, 30, 1e13), zeros(30, s.number % 2)),
                     -3);
        assert_string_equal(ashlar_last_error(), "value is NULL");
    }
}

int solver_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(posv_and_potrs_solve),
        cmocka_unit_test(potri_gives_the_inverse),
        cmocka_unit_test(pologdet_is_the_sum_of_the_eigenvalues_logarithms),
        cmocka_unit_test(trtrs_solves_in_every_form),
        cmocka_unit_test(a_zero_on_the_diagonal_is_reported_and_nothing_is_written),
        cmocka_unit_test(mixed_precision_refines_or_falls_back),
        cmocka_unit_test(mixed_precision_takes_no_needless_step_at_any_small_order),
        cmocka_unit_test(mixed_precision_takes_many_right_hand_sides),
        cmocka_unit_test(mixed_precision_sees_every_strip_of_a_large_matrix),
        cmocka_unit_test(mixed_precision_takes_no_right_hand_side_and_keeps_the_last_error),
    };
    return cmocka_run_group_tests_name("solvers", tests, NULL, NULL);
}
