#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "api/routines/suites.h"

struct pivoted {
    ashlar_status status;
    struct stored f;
    int64_t *order, rank;
};

/* The other triangle is NaN, and the diagonal has an imaginary part. */
static struct pivoted pstrf(struct setup s, struct dense a, double tol)
{
    struct dense given = triangle(s.uplo, a, NAN);
    for (int64_t i = 0; i < a.rows; i++)
        ((double *)at(given, i, i))[1] = i % 2 ? 1e30 : NAN;
    struct pivoted p = {.f = store(s.type, s.layout, given), keep(a.rows, sizeof(int64_t)), -1};
    p.status = CALL(s.type, pstrf, s.context, s.layout, s.uplo, a.rows, p.f.data, p.f.ld, p.order,
                    &p.rank, tol);
    expect(other_triangle_is_nan(s.uplo, load(p.f)) && padding_is_intact(p.f));
    return p;
}

static struct dense factor_of(struct setup s, struct pivoted p)
{
    struct dense l = op(s.uplo == 'L' ? 'N' : 'C', triangle(s.uplo, load(p.f), 0));
    return part(l, 0, 0, l.rows, p.rank);
}

static struct dense permuted(struct dense a, const int64_t *order)
{
    struct dense b = zeros(a.rows, a.cols);
    bool *seen = keep(a.rows, sizeof *seen);
    for (int64_t j = 0; j < a.cols; j++) {
        expect(order[j] >= 1 && order[j] <= a.cols && !seen[order[j] - 1]);
        seen[order[j] - 1] = true;
    }
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < a.rows; i++)
            *at(b, i, j) = *at(a, order[i] - 1, order[j] - 1);
    return b;
}

static struct pivoted check_pstrf(struct setup s, struct dense a, double tol)
{
    struct pivoted p = pstrf(s, a, tol);
    expect_equal(p.status, ASHLAR_SUCCESS);
    struct dense l = factor_of(s, p);
    expect_small(error_ratio(s.type, product(l, op('C', l)), permuted(a, p.order)));
    for (int64_t j = 1; j < p.rank; j++)
        expect(creal(*at(l, j, j)) <= creal(*at(l, j - 1, j - 1)) && cimag(*at(l, j, j)) == 0);
    return p;
}

static struct dense gram_matrix(char type, int64_t n, int64_t rank)
{
    struct dense g = random_matrix(type, n, rank);
    return hermitian('L', product(g, op('C', g)));
}

static void any_rank_is_found_with_its_factor(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 4) {
        int64_t n = random_between(20, 150), rank = random_between(0, n / 2);
        expect_equal(check_pstrf(s, gram_matrix(s.type, n, rank), -1).rank, rank);
        expect_equal(check_pstrf(s, dominant_matrix(s.type, n), -1).rank, n);
    }
}

static void every_small_size_and_a_large_one_are_factored(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        for (int64_t n = 0; n <= 33; n++)
            expect_equal(check_pstrf(s, dominant_matrix(s.type, n), -1).rank, n);
        if (s.number % 3 == 0)
            expect_equal(check_pstrf(s, gram_matrix(s.type, 400, 210), -1).rank, 210);
    }
}

/* In single precision, near ties could fall either way. The identity's ties are exact. */
static void pivots_rank_and_factor_are_lapacks(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        s.type = is_complex_type(s.type) ? 'z' : 'd';
        int n = (int)random_between(2, 120), rank, *order = keep(n, sizeof *order);
        struct dense a = s.number % 5 ? definite_matrix(s.type, n, 1e4) : identity(n, n);
        struct dense want = scaled(a, 1);
        double tol = s.number % 2 ? 0.01 : -1;
        *at(a, n - 1, n - 1) = *at(want, n - 1, n - 1) += 1;
        expect(LAPACKE_zpstrf(LAPACK_COL_MAJOR, 'L', n, want.data, n, order, &rank, tol) >= 0);
        struct pivoted p = pstrf(s, a, tol);
        expect_equal(p.status, ASHLAR_SUCCESS);
        expect_equal(p.rank, rank);
        for (int i = 0; i < n; i++)
            expect_equal(p.order[i], order[i]);
        expect_small(
            error_ratio(s.type, factor_of(s, p), part(triangle('L', want, 0), 0, 0, n, rank)));
    }
}

static void scale_and_a_zero_tolerance_do_no_harm(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        struct dense a = gram_matrix(s.type, 60, 11);
        double far = epsilon(s.type) > 1e-10 ? 0x1p110 : 0x1p1000;
        expect_equal(check_pstrf(s, scaled(a, far), -1).rank, 11);
        expect_equal(check_pstrf(s, scaled(a, 1 / far), -1).rank, 11);
        struct pivoted p = pstrf(s, a, 0);
        expect(p.status == ASHLAR_SUCCESS && p.rank > 11);
        expect_equal(pstrf(s, a, 1000).rank, 0);
    }
}

static void an_indefinite_rest_is_reported_with_the_steps_made(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        int64_t n = 70, k = random_between(1, n - 1);
        struct dense a = dominant_matrix(s.type, n);
        *at(a, 0, 0) *= 2;
        const double values[] = {-1, NAN, INFINITY, -INFINITY};
        for (int i = 0; i < COUNT(values); i++) {
            struct dense b = scaled(a, 1);
            *at(b, k, k) = values[i];
            struct pivoted p = pstrf(s, b, -1);
            expect_equal(p.status, ASHLAR_ERROR_NOT_POSITIVE_DEFINITE);
            expect_equal(p.rank, values[i] < 0 ? n - 1 : 0);
            struct dense l = part(factor_of(s, p), 0, 0, p.rank, p.rank);
            expect_small(error_ratio(s.type, product(l, op('C', l)),
                                     part(permuted(b, p.order), 0, 0, p.rank, p.rank)));
            *at(b, k, k) = *at(a, k, k);
            *at(b, k, 0) = *at(b, 0, k) = 1000 * values[i];
            expect_equal(pstrf(s, b, -1).status, ASHLAR_ERROR_NOT_POSITIVE_DEFINITE);
        }
        *at(a, k, k) = -1;
        expect_equal(pstrf(s, a, 10).status, ASHLAR_SUCCESS);
        expect_equal(pstrf(s, a, NAN).status, ASHLAR_ERROR_ARGUMENT);
    }
}

/* With the pivots in place, the rest is as it was unless it has been updated. */
static void a_low_rank_leaves_the_rest_alone(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        int64_t n = 200, rank = 12;
        set_tiles(s, 4, 0, 4);
        struct dense a = gram_matrix(s.type, n, rank);
        a = load(store(s.type, s.layout, permuted(a, pstrf(s, a, -1).order)));
        struct pivoted p = check_pstrf(s, a, -1);
        struct dense rest = part(difference(load(p.f), a), rank, rank, n - rank, n - rank);
        for (int64_t i = 0; i < rest.rows; i++)
            *at(rest, i, i) = 0;
        expect(norm(triangle(s.uplo, rest, 0)) == 0);
    }
}

static void the_pivoted_factors_bits_do_not_depend_on_threads(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        set_tiles(s, random_between(5, 30), 0, ASHLAR_AUTO);
        struct dense a = gram_matrix(s.type, 220, 90);
        struct pivoted p[2];
        for (int i = 0; i < 2; i++) {
            set_option(s.context, ASHLAR_OPTION_NUM_THREADS, 1 + 2 * i);
            seed_random(s.number); /* for the same padding */
            p[i] = pstrf(s, a, -1);
        }
        expect(same_bits(p[0].f, p[1].f) && !memcmp(p[0].order, p[1].order, 220 * sizeof(int64_t)));
    }
}

int semidefinite_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_rank_is_found_with_its_factor),
        cmocka_unit_test(every_small_size_and_a_large_one_are_factored),
        cmocka_unit_test(pivots_rank_and_factor_are_lapacks),
        cmocka_unit_test(scale_and_a_zero_tolerance_do_no_harm),
        cmocka_unit_test(an_indefinite_rest_is_reported_with_the_steps_made),
        cmocka_unit_test(a_low_rank_leaves_the_rest_alone),
        cmocka_unit_test(the_pivoted_factors_bits_do_not_depend_on_threads),
    };
    return cmocka_run_group_tests_name("semidefinite", tests, NULL, NULL);
}
