#include <float.h>
#include <math.h>

#include "routines/suites.h"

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
    expect_small(norm(gap) / (norm(b) * norm(b) * (double)a.rows * epsilon(type)));
}

static void check_gels(struct setup s, double a_scale, double b_scale)
{
    char trans = "NC"[random_between(0, 1)];
    int64_t m = random_between(1, 110), n = random_between(1, 110);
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
    FOR_SETUPS (s, 6)
        check_gels(s, 1, 1);
}

static void gels_scales_what_is_near_overflow_or_underflow(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        bool single = epsilon(s.type) > DBL_EPSILON;
        double huge = ldexp(1, (single ? FLT_MAX_EXP : DBL_MAX_EXP) - 6);
        double tiny = ldexp(1, (single ? FLT_MIN_EXP : DBL_MIN_EXP) + 1);
        check_gels(s, huge * 8, huge);
        check_gels(s, tiny, tiny * 8);
    }
}

static void tile_factors_solve_both_ways(void **state)
{
    (void)state;
    FOR_SETUPS (s, 3) {
        int64_t m = random_between(1, 130), n = random_between(1, m);
        struct dense a = conditioned_matrix(s.type, m, n, 4);
        struct stored f = store(s.type, s.layout, a);
        ashlar_qr *qr = NULL;
        expect_equal(CALL(s.type, qr_factor, s.context, s.layout, random_between(0, 2), m, n,
                          f.data, f.ld, &qr),
                     0);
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
    FOR_SETUPS (s, 2) {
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

int least_squares_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gels_solves_tall_and_wide_systems),
        cmocka_unit_test(gels_scales_what_is_near_overflow_or_underflow),
        cmocka_unit_test(tile_factors_solve_both_ways),
        cmocka_unit_test(a_zero_column_is_rank_deficient_there),
    };
    return cmocka_run_group_tests_name("least squares", tests, NULL, NULL);
}
