/* Solves that need no graph, and the light calls that the smallest of them are. */
#include <fenv.h>
#include <math.h>

#include "api/routines/suites.h"

#define FOR_DIRECT_SETUPS(s)                                                                 \
    for (struct setup s = setup_or_direct(0, 0); !(s).on_gpus && (s).number < setup_count(); \
         (s) = setup_or_direct((s).number + 1, 0))

static ashlar_status trtrs(struct setup s, char trans, char diag, struct dense t, struct stored x)
{
    struct stored a = store(s.type, s.layout, triangle(s.uplo, t, NAN));
    return CALL(s.type, trtrs, s.context, s.layout, s.uplo, trans, diag, t.rows, x.cols, a.data,
                a.ld, x.data, x.ld, NULL);
}

static void check_solves(struct setup s, int64_t n, int64_t nrhs)
{
    char trans = "NTC"[random_between(0, 2)];
    struct dense a = dominant_matrix(s.type, n), b = random_matrix(s.type, n, nrhs);
    struct stored f = store(s.type, s.layout, triangle(s.uplo, a, NAN));
    struct stored x = store(s.type, s.layout, b), y = duplicate(x), z = duplicate(x);
    expect_equal(
        CALL(s.type, posv, s.context, s.layout, s.uplo, n, nrhs, f.data, f.ld, x.data, x.ld, NULL),
        0);
    expect_small(solve_ratio(s.type, a, load(x), b));

    struct dense t = scaled(a, is_complex_type(s.type) ? 1 : -1);
    for (int64_t i = 0; is_complex_type(s.type) && i < n; i++)
        *at(t, i, i) *= i % 2 ? 1 + I / 2 : -0.25 + I;
    expect_equal(trtrs(s, trans, 'N', t, y), 0);
    expect_small(solve_ratio(s.type, op(trans, triangle(s.uplo, t, 0)), load(y), b));

    int64_t ipiv[160];
    a = random_matrix(s.type, n, n);
    f = store(s.type, s.layout, a);
    expect_equal(CALL(s.type, getrf, s.context, s.layout, n, n, f.data, f.ld, ipiv, NULL), 0);
    expect_equal(
        CALL(s.type, getrs, s.context, s.layout, trans, n, nrhs, f.data, f.ld, ipiv, z.data, z.ld),
        0);
    expect_small(solve_ratio(s.type, op(trans, a), load(z), b));
    expect(padding_is_intact(x) && padding_is_intact(y) && padding_is_intact(z));
}

static void every_small_order_is_solved_with_any_number_of_sides(void **state)
{
    (void)state;
    FOR_DIRECT_SETUPS (s) {
        for (int64_t n = 1; n <= 36; n++) {
            check_solves(s, n, random_between(1, 3));
            check_solves(s, n, random_between(4, 56));
        }
        check_solves(s, random_between(64, 100), random_between(60, 200));
    }
}

static void shared_sides_have_the_same_bits_on_any_threads(void **state)
{
    (void)state;
    FOR_DIRECT_SETUPS (s) {
        struct dense t = dominant_matrix(s.type, 70);
        struct stored x = store(s.type, s.layout, random_matrix(s.type, 70, 200)), y = duplicate(x);
        set_option(s.context, ASHLAR_OPTION_NUM_THREADS, 1);
        expect_equal(trtrs(s, 'N', 'N', t, x), 0);
        expect_equal(statistic(ASHLAR_STATISTIC_THREADS), 1);
        set_option(s.context, ASHLAR_OPTION_NUM_THREADS, 3);
        expect_equal(trtrs(s, 'N', 'N', t, y), 0);
        expect(same_bits(x, y));
    }
}

/* T is the identity but for one number whose reciprocal overflows, and X is all ones. */
static void a_subnormal_pivot_is_divided_by_at_every_place(void **state)
{
    (void)state;
    FOR_DIRECT_SETUPS (s) {
        double tiny = s.type == 's' || s.type == 'c' ? 0x1p-140 : 0x1p-1060;
        for (int64_t n = 1; n <= 10; n++) {
            for (int64_t k = 0; k < n; k++) {
                struct dense t = identity(n, n), ones = zeros(n, 3);
                *at(t, k, k) = tiny;
                for (int64_t i = 0; i < 3 * n; i++)
                    ones.data[i] = 1;
                struct stored x = store(s.type, s.layout, product(t, ones));
                expect_equal(trtrs(s, "NC"[random_between(0, 1)], 'N', t, x), 0);
                expect(norm(difference(load(x), ones)) == 0);
            }
        }
    }
}

static void an_infinity_reaches_only_the_unknowns_after_it(void **state)
{
    (void)state;
    FOR_DIRECT_SETUPS (s) {
        for (int64_t n = 1; n <= 21; n++) {
            char trans = "NC"[random_between(0, 1)];
            bool forward = (s.uplo == 'L') == (trans == 'N');
            int64_t k = random_between(0, n - 1);
            struct dense b = random_matrix(s.type, n, 2);
            *at(b, k, 1) = INFINITY;
            struct stored x = store(s.type, s.layout, b);
            expect_equal(trtrs(s, trans, "NU"[n % 2], dominant_matrix(s.type, n), x), 0);
            b = load(x);
            for (int64_t i = 0; i < n; i++)
                expect(isfinite(cabs(*at(b, i, 0))) &&
                       (bool)isfinite(cabs(*at(b, i, 1))) == (forward ? i < k : i > k));
        }
    }
}

/* Enough calls that some are light, though the first of each tick of the clock is not. */
enum { CALLS = 20 };

static ashlar_status divide(ashlar_context *context, double b, double a)
{
    return ashlar_dtrtrs(context, ASHLAR_COL_MAJOR, 'L', 'N', 'N', 1, 1, &a, 1, &b, 1, NULL);
}

static void a_light_call_leaves_only_the_flags_that_its_result_shows(void **state)
{
    (void)state;
    FOR_DIRECT_SETUPS (s) {
        for (int i = 0; i < CALLS; i++) {
            int own = i % 2 ? FE_UNDERFLOW | FE_DIVBYZERO : 0;
            feclearexcept(FE_ALL_EXCEPT);
            feraiseexcept(own);
            expect_equal(divide(s.context, 1e-300, 1e300), 0);
            expect_equal(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT), own);
            expect_equal(divide(s.context, 1e300, 1e-300), 0);
            expect_equal(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT), own | FE_OVERFLOW);
        }
    }
}

static int cancel(void *user, double fraction)
{
    (void)fraction, (void)user;
    return 1;
}

static void settings_and_reports_hold_from_one_light_call_to_the_next(void **state)
{
    (void)state;
    FOR_DIRECT_SETUPS (s) {
        int64_t kernels;
        double seconds;
        expect_equal(ashlar_get_option(s.context, ASHLAR_OPTION_KERNELS, &kernels), 0);
        for (int64_t n = 2; kernels != ASHLAR_KERNELS_BLAS && n < CALLS; n++) {
            set_option(s.context, ASHLAR_OPTION_TIMING, n % 2);
            check_potrf(s, identity(n, n));
            expect_equal(ashlar_last_time(ASHLAR_TIME_WALL, ASHLAR_HOST, &seconds) == 0, n % 2);
            expect_equal(statistic(ASHLAR_STATISTIC_TILE), n);
            expect_equal(statistic(ASHLAR_STATISTIC_KERNELS), kernels);
            set_option(s.context, ASHLAR_OPTION_TIMING, ASHLAR_AUTO);

            expect_equal(divide(s.context, 1, 0), ASHLAR_ERROR_RANK_DEFICIENT);
            expect_equal(statistic(ASHLAR_STATISTIC_TILE), 1);
            expect_equal(ashlar_set_progress(s.context, cancel, NULL), 0);
            expect_equal(divide(s.context, 1, 1), ASHLAR_ERROR_CANCELLED);
            expect_equal(ashlar_set_progress(s.context, NULL, NULL), 0);
        }
    }
}

int small_system_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_order_is_solved_with_any_number_of_sides),
        cmocka_unit_test(shared_sides_have_the_same_bits_on_any_threads),
        cmocka_unit_test(a_subnormal_pivot_is_divided_by_at_every_place),
        cmocka_unit_test(an_infinity_reaches_only_the_unknowns_after_it),
        cmocka_unit_test(a_light_call_leaves_only_the_flags_that_its_result_shows),
        cmocka_unit_test(settings_and_reports_hold_from_one_light_call_to_the_next),
    };
    return cmocka_run_group_tests_name("small systems", tests, NULL, NULL);
}
