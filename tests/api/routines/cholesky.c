#include <math.h>

#include "api/routines/suites.h"

void check_potrf(struct setup s, struct dense a)
{
    struct stored f = store(s.type, s.layout, triangle(s.uplo, a, NAN));
    int64_t pivot = -1;
    expect_equal(CALL(s.type, potrf, s.context, s.layout, s.uplo, a.rows, f.data, f.ld, &pivot), 0);
    expect_equal(pivot, 0);
    expect_small(cholesky_ratio(s.type, s.uplo, a, load(f)));
    expect(other_triangle_is_nan(s.uplo, load(f)) && padding_is_intact(f));
}

static void random_shapes_and_tiles_give_the_factor(void **state)
{
    (void)state;
    FOR_SETUPS (s, 8) {
        double condition = s.number % 3 ? 10 : 0.001 / epsilon(s.type);
        check_potrf(s, definite_matrix(s.type, random_between(1, 130), condition));
    }
}

static void every_size_to_64_gives_the_factor(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        for (int64_t n = 0; n <= 64; n += s.on_gpus ? 7 : 1)
            check_potrf(s, dominant_matrix(s.type, n));
    }
}

static void default_and_huge_tiles_give_the_factor(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        bool huge = random_between(0, 1);
        set_tiles(s, huge ? 420 : ASHLAR_AUTO, huge ? 16 : ASHLAR_AUTO, huge ? 1000 : ASHLAR_AUTO);
        check_potrf(s, dominant_matrix(s.type, random_between(400, 560)));
    }
}

/* Tiles that keep whole register tiles in step with the packed panel, and tiles that do not. */
static void solves_pack_their_panels_at_any_offset(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        int64_t tile = random_between(0, 1) ? 48 : random_between(49, 63);
        set_tiles(s, tile, s.on_gpus ? 8 : ASHLAR_AUTO, tile);
        check_potrf(s, dominant_matrix(s.type, 5 * tile + random_between(1, tile)));
    }
}

static void a_few_threads_give_the_factor_in_tall_tasks(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        if (s.on_gpus || s.type != 'd')
            continue;
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        set_option(s.context, ASHLAR_OPTION_NUM_THREADS, random_between(2, 3));
        check_potrf(s, dominant_matrix(s.type, random_between(770, 860)));
    }
}

static void every_host_width_gives_the_factor(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        struct dense a = dominant_matrix(s.type, 23);
        int64_t tile = 1 + s.number % 6;
        for (int64_t host_width = 0; host_width <= tile; host_width++) {
            set_tiles(s, tile, host_width, 2);
            check_potrf(s, a);
            expect_equal(statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0, s.on_gpus && host_width < tile);
            expect_equal(statistic(ASHLAR_STATISTIC_HOST_TASKS) > 0, !s.on_gpus || host_width > 0);
        }
    }
}

static void the_diagonals_imaginary_parts_are_ignored(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        struct dense a = dominant_matrix(s.type, 70), noisy = scaled(a, 1);
        for (int64_t i = 0; i < a.rows; i++)
            *at(noisy, i, i) += 5 * I;
        struct stored f = store(s.type, s.layout, noisy);
        expect_equal(CALL(s.type, potrf, s.context, s.layout, s.uplo, a.rows, f.data, f.ld, NULL),
                     0);
        expect_small(cholesky_ratio(s.type, s.uplo, a, load(f)));
    }
}

int cholesky_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_shapes_and_tiles_give_the_factor),
        cmocka_unit_test(every_size_to_64_gives_the_factor),
        cmocka_unit_test(default_and_huge_tiles_give_the_factor),
        cmocka_unit_test(solves_pack_their_panels_at_any_offset),
        cmocka_unit_test(a_few_threads_give_the_factor_in_tall_tasks),
        cmocka_unit_test(every_host_width_gives_the_factor),
        cmocka_unit_test(the_diagonals_imaginary_parts_are_ignored),
    };
    return cmocka_run_group_tests_name("cholesky", tests, NULL, NULL);
}
