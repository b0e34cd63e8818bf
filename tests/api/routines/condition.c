#include <float.h>
#include <math.h>

#include "api/routines/suites.h"

static double value_of(char type, const void *rcond)
{
    return epsilon(type) > DBL_EPSILON ? *(const float *)rcond : *(const double *)rcond;
}

static double trcon(struct setup s, char which, char diag, struct dense t)
{
    struct stored a = store(s.type, s.layout, triangle(s.uplo, t, NAN));
    void *rcond = keep(1, sizeof(double));
    expect_equal(
        CALL(s.type, trcon, s.context, s.layout, which, s.uplo, diag, t.rows, a.data, a.ld, rcond),
        0);
    return value_of(s.type, rcond);
}

static void expect_estimate(double rcond, struct dense a, struct dense inverse)
{
    double excess = rcond * norm(a) * norm(inverse);
    expect(excess > 0.99 && excess < 3);
}

static void pocon_is_near_the_true_value(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        int64_t n = random_between(1, 60);
        struct dense a = definite_matrix(s.type, n, 1000);
        struct stored f = store(s.type, s.layout, triangle(s.uplo, a, NAN));
        struct stored inverse = store(s.type, s.layout, identity(n, n));
        void *rcond = keep(1, sizeof(double));
        expect_equal(CALL(s.type, posv, s.context, s.layout, s.uplo, n, n, f.data, f.ld,
                          inverse.data, inverse.ld, NULL),
                     0);
        expect_equal(CALL(s.type, pocon, s.context, s.layout, s.uplo, n, f.data, f.ld,
                          (float)norm(a), rcond),
                     0);
        expect_estimate(value_of(s.type, rcond), a, load(inverse));
        expect_equal(CALL(s.type, pocon, s.context, s.layout, s.uplo, n, f.data, f.ld, NAN, rcond),
                     ASHLAR_ERROR_ARGUMENT);
        f = store(s.type, s.layout, triangle(s.uplo, scaled(identity(1, 1), INFINITY), NAN));
        expect_equal(CALL(s.type, pocon, s.context, s.layout, s.uplo, 1, f.data, f.ld, 1, rcond),
                     0);
        expect(value_of(s.type, rcond) == 0);
    }
}

/* A heavy row sets the two norms' condition numbers far apart. */
static void trcon_is_near_the_true_value_in_either_norm(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 3) {
        int64_t n = random_between(1, 60), heavy = s.uplo == 'L' ? n - 1 : 0;
        char diag = "NU"[random_between(0, 1)];
        struct dense t = triangle(s.uplo, scaled(random_matrix(s.type, n, n), 0.125), 0);
        for (int64_t j = 0; j < n; j++) {
            *at(t, heavy, j) *= 64;
            *at(t, j, j) = diag == 'U' ? 1 : 2 + *at(t, j, j) / 64;
        }
        struct stored a = store(s.type, s.layout, t),
                      inverse = store(s.type, s.layout, identity(n, n));
        expect_equal(CALL(s.type, trtrs, s.context, s.layout, s.uplo, 'N', diag, n, n, a.data, a.ld,
                          inverse.data, inverse.ld, NULL),
                     0);
        struct dense given = scaled(t, 1);
        for (int64_t j = 0; diag == 'U' && j < n; j++)
            *at(given, j, j) = NAN;
        expect_estimate(trcon(s, "1Oo"[s.number % 3], diag, given), t, load(inverse));
        expect_estimate(trcon(s, 'I', diag, given), op('C', t), op('C', load(inverse)));
    }
}

static void trcon_takes_any_scale_and_singular_matrices(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        bool single = epsilon(s.type) > DBL_EPSILON;
        struct dense t = identity(2, 2);
        *at(t, 0, 1) = *at(t, 1, 0) = 1;
        const double sizes[] = {1, single ? FLT_MAX : DBL_MAX, (single ? FLT_MIN : DBL_MIN) / 64};
        for (int k = 0; k < COUNT(sizes); k++)
            expect_estimate(trcon(s, '1', 'N', scaled(t, sizes[k])), t,
                            t); /* its inverse's norm too */
        expect(trcon(s, '1', 'N', zeros(0, 0)) == 1 && trcon(s, '1', 'N', zeros(3, 3)) == 0);
        for (int k = 0; k < 3; k++) {
            *at(t, 1, 1) = (double[]){0, NAN, INFINITY}[k];
            expect(trcon(s, 'I', 'N', t) == 0);
        }
    }
}

int condition_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pocon_is_near_the_true_value),
        cmocka_unit_test(trcon_is_near_the_true_value_in_either_norm),
        cmocka_unit_test(trcon_takes_any_scale_and_singular_matrices),
    };
    return cmocka_run_group_tests_name("condition", tests, NULL, NULL);
}
