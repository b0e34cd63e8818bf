/* LU, and what is done with its factors. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "api/routines/suites.h"
#include "base/view.h"

#include <lapacke.h>

struct factors {
    struct stored f;
    int64_t *ipiv, pivot;
};

static struct factors factor(struct setup s, struct dense a)
{
    struct factors lu = {store(s.type, s.layout, a), keep(a.rows + 1, sizeof(int64_t)), -1};
    ashlar_status status = CALL(s.type, getrf, s.context, s.layout, a.rows, a.cols, lu.f.data,
                                lu.f.ld, lu.ipiv, &lu.pivot);
    expect_equal(status, lu.pivot ? ASHLAR_ERROR_RANK_DEFICIENT : ASHLAR_SUCCESS);
    expect(padding_is_intact(lu.f) && lu.ipiv[min64(a.rows, a.cols)] == 0);
    return lu;
}

static bool is_double(struct setup s)
{
    return epsilon(s.type) <= DBL_EPSILON;
}

/* In single precision a near tie may go either way, so there only lu_ratio checks the pivots. */
static struct factors check_getrf(struct setup s, struct dense a)
{
    struct factors lu = factor(s, a);
    expect_small(lu_ratio(s.type, a, load(lu.f), lu.ipiv));
    struct dense theirs = scaled(a, 1);
    lapack_int m = (lapack_int)a.rows, n = (lapack_int)a.cols, *ipiv = keep(m, sizeof *ipiv);
    expect_equal(lu.pivot, LAPACKE_zgetrf(LAPACK_COL_MAJOR, m, n, theirs.data, m, ipiv));
    for (int64_t k = 0; is_double(s) && k < min64(m, n); k++)
        expect_equal(lu.ipiv[k], ipiv[k]);
    return lu;
}

static void getrf_has_lapacks_pivots_in_any_shape(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 6) {
        int64_t m = random_between(1, 130), n = s.number % 3 ? random_between(1, 130) : m;
        check_getrf(s, random_matrix(s.type, m, n));
    }
}

static void every_small_size_factors(void **state)
{
    (void)state;
    for (int n = 1; n <= repeats(64); n++) {
        struct setup s = setup_number(n);
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        check_getrf(s, random_matrix(s.type, n, n));
        check_getrf(s, random_matrix(s.type, n, 100 - n));
        check_getrf(s, random_matrix(s.type, 2400 / n, n));
    }
}

static void tall_panels_and_many_tiles_factor(void **state)
{
    (void)state;
    for (int number = 0; number < repeats(8); number++) {
        struct setup s = setup_number(number * (setup_count() / 8) + number % 2);
        set_tiles(s, 19, number % 2 ? 0 : 7, 7);
        check_getrf(s, random_matrix(s.type, number < 2 ? 378 : 30, number < 2 ? 378 : 30));
        set_tiles(s, 100, 70, 70);
        check_getrf(s, random_matrix(s.type, 3000, 75));
        struct dense singular = random_matrix(s.type, 2100, 90);
        memset(at(singular, 0, 7), 0, singular.rows * sizeof *singular.data);
        set_tiles(s, 80, 0, 80); /* over one run of a GPU's exchanges */
        if (number < 2)
            expect_equal(check_getrf(s, singular).pivot, 8);
    }
}

static void the_bits_do_not_depend_on_the_threads(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        bool tall = s.number % 8 == 0;
        struct dense a = random_matrix(s.type, tall ? 4000 : 150, tall ? 50 : 140);
        set_tiles(s, 40, 24, 16);
        set_option(s.context, ASHLAR_OPTION_NUM_THREADS, 1);
        struct factors alone = factor(s, a);
        set_option(s.context, ASHLAR_OPTION_NUM_THREADS, random_between(2, 9));
        struct factors shared = factor(s, a);
        expect(norm(difference(load(alone.f), load(shared.f))) == 0);
        assert_memory_equal(alone.ipiv, shared.ipiv, a.cols * sizeof(int64_t));
    }
}

static void a_zero_column_at_each_tile_edge_is_reported_and_the_work_goes_on(void **state)
{
    (void)state;
    const int64_t edges[] = {0, 4, 5, 9, 10, 23, 24, 28, 29, 33, 34, 47, 48, 49};
    FOR_SETUPS (s, 2) {
        int64_t k = edges[s.number % COUNT(edges)], n = 50, pivot = 0;
        struct dense a = random_matrix(s.type, n, n);
        for (int64_t i = 0; i < n; i++)
            *at(a, i, k) = *at(a, i, max64(k, 40)) = 0;
        set_tiles(s, 24, 10, 5);
        struct factors lu = check_getrf(s, a);
        expect_equal(lu.pivot, k + 1);

        struct stored f = store(s.type, s.layout, a), b = duplicate(f), before = duplicate(f);
        expect_equal(CALL(s.type, gesv, s.context, s.layout, n, n, f.data, f.ld, lu.ipiv, b.data,
                          b.ld, &pivot),
                     ASHLAR_ERROR_RANK_DEFICIENT);
        expect(pivot == k + 1 && same_bits(b, before));
        expect_small(lu_ratio(s.type, a, load(f), lu.ipiv));

        before = duplicate(f);
        expect_equal(CALL(s.type, getri, s.context, s.layout, n, f.data, f.ld, lu.ipiv, &pivot),
                     ASHLAR_ERROR_RANK_DEFICIENT);
        expect(pivot == k + 1 && same_bits(f, before));
    }
}

static void all_ones_are_singular_at_the_second_pivot(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        struct dense a = zeros(s.number + 2, s.number + 2);
        for (int64_t i = 0; i < a.rows * a.cols; i++)
            a.data[i] = 1;
        expect_equal(check_getrf(s, a).pivot, 2);
        expect_equal(check_getrf(s, zeros(30, 20)).pivot, 1);
    }
}

/* Each has a multiplier such as 1/3, whose product rounds to the exact value. */
static void the_textbooks_singular_matrices_are_reported(void **state)
{
    (void)state;
    const double rows[][4] = {{1, 2, 3, 6}, {1, 3, 3, 9}, {1, 1, 3, 3}};
    FOR_SETUPS (s, 3) {
        if (s.on_gpus)
            skip(); /* there it is cuSOLVER's rounding */
        int64_t m = s.number % 2 ? 2 : 40;
        const double *given = rows[s.number / setup_count()];
        struct dense a = zeros(m, 2);
        for (int64_t i = 0; i < m; i++)
            for (int j = 0; j < 2; j++)
                *at(a, i, j) = given[(i == 1 ? 2 : 0) + j];
        expect_equal(factor(s, a).pivot, 2);
    }
}

/* Every pivot is a tie, which the first row wins, and the last column doubles at each step. */
static void wilkinsons_matrix_grows_as_in_lapack(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        int64_t n = random_between(2, is_double(s) ? 50 : 24);
        struct dense a = identity(n, n);
        for (int64_t i = 0; i < n; i++) {
            *at(a, i, n - 1) = 1;
            for (int64_t j = 0; j < i; j++)
                *at(a, i, j) = -1;
        }
        struct factors lu = factor(s, a);
        struct dense f = load(lu.f);
        for (int64_t i = 0; i < n; i++)
            expect(lu.ipiv[i] == i + 1 && *at(f, i, n - 1) == ldexp(1, (int)i));
    }
}

static void nan_and_infinity_reach_the_factors_and_leave_the_pivots_in_range(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        int64_t n = random_between(1, 70), row = random_between(0, n - 1);
        struct dense a = random_matrix(s.type, n, n);
        for (int64_t i = row; i < (s.number % 5 ? row + 1 : n); i++)
            *at(a, i, s.number % n) = s.number % 3 ? NAN : INFINITY;
        struct factors lu = factor(s, a);
        expect(!isfinite(norm(load(lu.f))) && lu.pivot == 0);
        for (int64_t k = 0; k < n; k++)
            expect(lu.ipiv[k] > k && lu.ipiv[k] <= n);
    }
}

/* The factors are small integers and halves, so subnormal numbers hold them exactly. */
static void pivots_with_no_reciprocal_are_divided_by(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        int64_t n = random_between(1, 40), ipiv[40];
        double size = s.number % 3 ? (is_double(s) ? DBL_MIN : FLT_MIN) / 64
                                   : ldexp(1, (is_double(s) ? DBL_MAX_EXP : FLT_MAX_EXP) - 1);
        struct dense l = identity(n, n), x = scaled(identity(n, 3), 0.5);
        for (int64_t i = 1; i < n; i++)
            *at(l, i, random_between(0, i - 1)) = 0.5;
        struct stored f = store(s.type, s.layout, scaled(l, size));
        struct stored b = store(s.type, s.layout, scaled(product(l, x), size));
        expect_equal(
            CALL(s.type, gesv, s.context, s.layout, n, 3, f.data, f.ld, ipiv, b.data, b.ld, NULL),
            0);
        expect(norm(difference(load(b), x)) == 0);
    }
}

/* A power of two changes no pivot, and only U. The elements grow by less than 64. */
static void huge_and_tiny_matrices_have_the_same_pivots(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        int top = is_double(s) ? DBL_MAX_EXP : FLT_MAX_EXP;
        double size = ldexp(1, s.number % 2 ? top - 7 : 4 - top);
        struct dense a = random_matrix(s.type, random_between(1, 60), 50);
        struct factors lu = factor(s, scaled(a, size));
        struct dense f = load(lu.f);
        for (int64_t j = 0; j < f.cols; j++)
            for (int64_t i = 0; i <= min64(j, f.rows - 1); i++)
                *at(f, i, j) /= size;
        expect_small(lu_ratio(s.type, a, f, lu.ipiv));
    }
}

static int cancel(void *user, double fraction)
{
    (void)user, (void)fraction;
    return 1;
}

static void a_cancelled_call_says_so_and_the_next_one_works(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        struct dense a = random_matrix(s.type, 70, 70);
        struct factors lu = factor(s, a);
        struct stored b = duplicate(lu.f);
        expect_equal(ashlar_set_progress(s.context, cancel, NULL), 0);
        expect_equal(CALL(s.type, getrs, s.context, s.layout, "NC"[s.number % 2], 70, 70, lu.f.data,
                          lu.f.ld, lu.ipiv, b.data, b.ld),
                     ASHLAR_ERROR_CANCELLED);
        expect_equal(CALL(s.type, getri, s.context, s.layout, 70, b.data, b.ld, lu.ipiv, NULL),
                     ASHLAR_ERROR_CANCELLED);
        expect_equal(CALL(s.type, getrf, s.context, s.layout, 70, 70, b.data, b.ld, lu.ipiv, NULL),
                     ASHLAR_ERROR_CANCELLED);
        expect_equal(ashlar_set_progress(s.context, NULL, NULL), 0);
        check_getrf(s, a);
    }
}

static struct dense random_square(struct setup s)
{
    int64_t n = random_between(1, 110);
    return conditioned_matrix(s.type, n, n, s.number % 3 ? 10 : 0.001 / epsilon(s.type));
}

/* The last rounds are small enough to need no plan. */
static void gesv_and_getrs_solve_in_every_form(void **state)
{
    (void)state;
    FOR_SETUPS (s, 7) {
        struct dense a = random_square(s);
        if (s.number >= 4 * setup_count()) {
            set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
            a = part(a, 0, 0, min64(a.rows, s.number % 50 + 1), min64(a.rows, s.number % 50 + 1));
        }
        int64_t n = a.rows, nrhs = random_between(0, 1) ? 1 : random_between(0, 90), ipiv[110];
        struct dense b = random_matrix(s.type, n, nrhs);
        struct stored f = store(s.type, s.layout, a), x = store(s.type, s.layout, b);
        expect_equal(CALL(s.type, gesv, s.context, s.layout, n, nrhs, f.data, f.ld, ipiv, x.data,
                          x.ld, NULL),
                     0);
        expect_small(lu_ratio(s.type, a, load(f), ipiv));
        expect_small(solve_ratio(s.type, a, load(x), b));

        char trans = "NTC"[random_between(0, 2)];
        struct stored y = store(s.type, s.layout, b), before = duplicate(f);
        expect_equal(CALL(s.type, getrs, s.context, s.layout, trans, n, nrhs, f.data, f.ld, ipiv,
                          y.data, y.ld),
                     0);
        expect_small(solve_ratio(s.type, op(trans, a), load(y), b));
        expect(same_bits(f, before) && padding_is_intact(x) && padding_is_intact(y));
    }
}

/* As in LAPACK, the residual that is small is X A - I. */
static struct dense check_getri(struct setup s, struct dense a, struct factors lu)
{
    expect_equal(
        CALL(s.type, getri, s.context, s.layout, a.rows, lu.f.data, lu.f.ld, lu.ipiv, NULL), 0);
    struct dense inverse = load(lu.f);
    expect_small(solve_ratio(s.type, inverse, a, identity(a.rows, a.rows)));
    expect(padding_is_intact(lu.f));
    return inverse;
}

static void getri_gives_the_inverse(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 4) {
        struct dense a = random_square(s);
        check_getri(s, a, factor(s, a));
    }
}

/* Up to several strips of rows, and on both sides of the order from which there is a graph. */
static void getri_and_potri_take_every_small_order(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        if (s.on_gpus)
            skip();
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        for (int64_t n = 1; n <= 181; n += n < 34 ? 1 : 49) {
            struct dense a = random_matrix(s.type, n, n);
            check_getri(s, a, factor(s, a));
            a = dominant_matrix(s.type, n);
            struct stored f = store(s.type, s.layout, triangle(s.uplo, a, NAN));
            expect_equal(CALL(s.type, potrf, s.context, s.layout, s.uplo, n, f.data, f.ld, NULL),
                         0);
            expect_equal(CALL(s.type, potri, s.context, s.layout, s.uplo, n, f.data, f.ld, NULL),
                         0);
            expect_small(solve_ratio(s.type, a, hermitian(s.uplo, load(f)), identity(n, n)));
            expect(other_triangle_is_nan(s.uplo, load(f)) && padding_is_intact(f));
        }
    }
}

static void getri_takes_a_diagonal_near_overflow(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        double size = ldexp(1, (is_double(s) ? DBL_MAX_EXP : FLT_MAX_EXP) - 1);
        double complex turn = is_complex_type(s.type) ? 1 + I : 1;
        struct dense a = zeros(20, 20);
        for (int64_t i = 0; i < 20; i++)
            *at(a, i, i) = size * turn;
        struct factors lu = factor(s, a);
        expect_equal(
            CALL(s.type, getri, s.context, s.layout, 20, lu.f.data, lu.f.ld, lu.ipiv, NULL), 0);
        expect(*at(load(lu.f), 19, 19) * size == 1 / turn);

        /* A cycle of rows, so that the inverse's columns must be exchanged. */
        a = zeros(20, 20);
        for (int64_t i = 0; i < 20; i++)
            *at(a, i, (i + 1) % 20) = size;
        lu = factor(s, a);
        expect_equal(
            CALL(s.type, getri, s.context, s.layout, 20, lu.f.data, lu.f.ld, lu.ipiv, NULL), 0);
        expect(norm(difference(product(load(lu.f), a), identity(20, 20))) == 0);
    }
}

static double gecon(struct setup s, char which, struct factors lu, double anorm)
{
    void *rcond = keep(1, sizeof(double));
    expect_equal(CALL(s.type, gecon, s.context, s.layout, which, lu.f.rows, lu.f.data, lu.f.ld,
                      (float)anorm, rcond),
                 0);
    return is_double(s) ? *(double *)rcond : *(float *)rcond;
}

/* A heavy row sets the two norms' condition numbers far apart. */
static void gecon_is_near_the_true_value_in_either_norm(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        int64_t n = random_between(1, 60), heavy = random_between(0, n - 1);
        struct dense a = conditioned_matrix(s.type, n, n, 100);
        for (int64_t j = 0; j < n; j++)
            *at(a, heavy, j) *= 64;
        struct factors lu = factor(s, a);
        double by_columns = gecon(s, 'O', lu, norm(a)) * norm(a);
        double by_rows = gecon(s, 'I', lu, norm(op('C', a))) * norm(op('C', a));
        for (int k = 0; k < 2; k++) {
            struct factors spoilt = {.f = duplicate(lu.f)};
            struct dense f = load(lu.f);
            *at(f, random_between(0, n - 1), random_between(0, n - 1)) = k ? NAN : INFINITY;
            store_into(spoilt.f, f);
            expect(gecon(s, "OI"[s.number % 2], spoilt, 1) == 0);
        }
        struct dense inverse = check_getri(s, a, lu);
        by_columns *= norm(inverse);
        by_rows *= norm(op('C', inverse));
        expect(by_columns > 0.99 && by_columns < 3 && by_rows > 0.99 && by_rows < 3);
        expect(gecon(s, '1', factor(s, triangle('U', zeros(n, n), 1)), 1) == 0);
    }
}

static double complex determinant(struct setup s, struct dense a, double *logdet)
{
    struct factors lu = factor(s, a);
    struct stored sign = store(s.type, ASHLAR_COL_MAJOR, scaled(zeros(1, 1), NAN));
    expect_equal(
        CALL(s.type, gelogdet, s.context, a.rows, lu.f.data, lu.f.ld, lu.ipiv, logdet, sign.data),
        0);
    return *at(load(sign), 0, 0);
}

/* A cycle of n rows has the sign (-1)^(n - 1). The determinant itself is out of range. */
static void gelogdet_has_the_sign_and_the_logarithm(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        int64_t n = random_between(20, 60);
        double complex turn = is_complex_type(s.type) ? I : -1;
        struct dense a = zeros(n, n);
        for (int64_t i = 0; i < n; i++)
            *at(a, i, (i + 1) % n) = 0x1p100 * (i == 3 ? turn : 1);
        double logdet = NAN;
        expect(determinant(s, a, &logdet) == (n % 2 ? turn : -turn));
        expect_small(fabs(logdet / (100 * (double)n * log(2)) - 1) / DBL_EPSILON);
        *at(a, 5, 6) = 0;
        expect(determinant(s, a, &logdet) == 0 && logdet == -INFINITY);
        expect(isnan(creal(determinant(s, scaled(a, NAN), &logdet))) && isnan(logdet));
        expect(determinant(s, zeros(0, 0), &logdet) == 1 && logdet == 0);
    }
}

static void empty_problems_succeed_and_bad_pivots_are_refused(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        expect_equal(CALL(s.type, getrf, s.context, s.layout, 0, 5, NULL, 5, NULL, NULL), 0);
        expect_equal(CALL(s.type, getrf, s.context, s.layout, 5, 0, NULL, 5, NULL, NULL), 0);
        expect_equal(CALL(s.type, gesv, s.context, s.layout, 0, 5, NULL, 1, NULL, NULL, 5, NULL),
                     0);
        expect_equal(CALL(s.type, getri, s.context, s.layout, 0, NULL, 1, NULL, NULL), 0);

        struct factors lu = factor(s, random_matrix(s.type, 5, 5));
        struct stored b = duplicate(lu.f);
        lu.ipiv[2] = s.number % 2 ? 2 : 6;
        expect_equal(CALL(s.type, getrs, s.context, s.layout, 'N', 5, 5, lu.f.data, lu.f.ld,
                          lu.ipiv, b.data, b.ld),
                     ASHLAR_ERROR_ARGUMENT);
        expect(strstr(ashlar_last_error(), "getrs: ipiv[2] is ") != NULL);
        expect_equal(CALL(s.type, getri, s.context, s.layout, 5, b.data, b.ld, lu.ipiv, NULL),
                     ASHLAR_ERROR_ARGUMENT);
        expect(same_bits(b, lu.f));
    }
}

int lu_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(getrf_has_lapacks_pivots_in_any_shape),
        cmocka_unit_test(every_small_size_factors),
        cmocka_unit_test(tall_panels_and_many_tiles_factor),
        cmocka_unit_test(the_bits_do_not_depend_on_the_threads),
        cmocka_unit_test(a_zero_column_at_each_tile_edge_is_reported_and_the_work_goes_on),
        cmocka_unit_test(all_ones_are_singular_at_the_second_pivot),
        cmocka_unit_test(the_textbooks_singular_matrices_are_reported),
        cmocka_unit_test(wilkinsons_matrix_grows_as_in_lapack),
        cmocka_unit_test(nan_and_infinity_reach_the_factors_and_leave_the_pivots_in_range),
        cmocka_unit_test(pivots_with_no_reciprocal_are_divided_by),
        cmocka_unit_test(huge_and_tiny_matrices_have_the_same_pivots),
        cmocka_unit_test(a_cancelled_call_says_so_and_the_next_one_works),
        cmocka_unit_test(gesv_and_getrs_solve_in_every_form),
        cmocka_unit_test(getri_gives_the_inverse),
        cmocka_unit_test(getri_and_potri_take_every_small_order),
        cmocka_unit_test(getri_takes_a_diagonal_near_overflow),
        cmocka_unit_test(gecon_is_near_the_true_value_in_either_norm),
        cmocka_unit_test(gelogdet_has_the_sign_and_the_logarithm),
        cmocka_unit_test(empty_problems_succeed_and_bad_pivots_are_refused),
    };
    return cmocka_run_group_tests_name("lu", tests, NULL, NULL);
}
