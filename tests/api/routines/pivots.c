/* Matrices that are not positive definite. */
#include <math.h>

#include "api/routines/suites.h"

/* The leading block is the factor, and neither B nor the other triangle is written. */
static void expect_pivot(struct setup s, struct dense a, int64_t k)
{
    int64_t n = a.rows, pivot = 0;
    struct stored f = store(s.type, s.layout, triangle(s.uplo, a, NAN));
    struct stored b = store(s.type, s.layout, random_matrix(s.type, n, 3)), before = duplicate(b);
    expect_equal(
        CALL(s.type, posv, s.context, s.layout, s.uplo, n, 3, f.data, f.ld, b.data, b.ld, &pivot),
        ASHLAR_ERROR_NOT_POSITIVE_DEFINITE);
    expect_equal(pivot, k);
    expect_small(cholesky_ratio(s.type, s.uplo, part(a, 0, 0, k - 1, k - 1),
                                part(load(f), 0, 0, k - 1, k - 1)));
    expect(other_triangle_is_nan(s.uplo, load(f)) && padding_is_intact(f) && same_bits(b, before));
}

static struct dense with(struct dense a, int64_t i, int64_t j, double value)
{
    struct dense b = scaled(a, 1);
    *at(b, i - 1, j - 1) = *at(b, j - 1, i - 1) = value;
    return b;
}

static void nan_on_the_diagonal_is_the_pivot(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        struct dense a = dominant_matrix(s.type, 50);
        const int64_t first_host_gpu_last[] = {1, 19, 29, 50};
        set_tiles(s, 16, 6, 3);
        for (int i = 0; i < COUNT(first_host_gpu_last); i++) {
            int64_t k = first_host_gpu_last[i];
            expect_pivot(s, with(a, k, k, NAN), k);
        }
    }
}

static void nan_off_the_diagonal_fails_in_its_row(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        int64_t k = random_between(2, 90);
        expect_pivot(s, with(dominant_matrix(s.type, 90), k, random_between(1, k - 1), NAN), k);
    }
}

static void a_matrix_of_ones_fails_at_two(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1)
        expect_pivot(s, with(identity(2, 2), 2, 1, 1), 2);
}

static void the_first_negative_entry_is_found_beside_every_tile_edge(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        set_tiles(s, 8, 4, 2);
        for (int64_t k = 1; k <= 19; k++) {
            struct dense a = with(identity(19, 19), k, k, -1);
            int64_t later = random_between(k, 19);
            expect_pivot(s, k % 2 ? a : with(a, later, later, -1), k);
        }
        check_potrf(s, dominant_matrix(s.type, 19));
    }
}

static void a_pivot_deep_in_a_large_tile_is_global(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        int64_t k = random_between(200, 450);
        set_tiles(s, 400, 0, 400);
        expect_pivot(s, with(dominant_matrix(s.type, 450), k, k, 0), k);
    }
}

int pivot_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nan_on_the_diagonal_is_the_pivot),
        cmocka_unit_test(nan_off_the_diagonal_fails_in_its_row),
        cmocka_unit_test(a_matrix_of_ones_fails_at_two),
        cmocka_unit_test(the_first_negative_entry_is_found_beside_every_tile_edge),
        cmocka_unit_test(a_pivot_deep_in_a_large_tile_is_global),
    };
    return cmocka_run_group_tests_name("pivots", tests, NULL, NULL);
}
