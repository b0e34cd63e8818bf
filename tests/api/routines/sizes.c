/* Empty, awkward and huge sizes. */
#include <math.h>
#include <sys/mman.h>

#include "api/routines/suites.h"

static void empty_problems_succeed(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        const int64_t shapes[][2] = {{0, 0}, {0, 5}, {5, 0}};
        for (int i = 0; i < COUNT(shapes); i++) {
            int64_t m = shapes[i][0], n = shapes[i][1];
            check_geqrf(s, zeros(m, n));
            check_tile_qr(s, random_between(0, 2), zeros(m, n));
            struct stored b = store(s.type, s.layout, random_matrix(s.type, m + n, 2));
            expect_equal(
                CALL(s.type, gels, s.context, s.layout, 'N', m, n, 2, NULL, 5, b.data, b.ld, NULL),
                0);
            expect(norm(load(b)) == 0);
        }
        expect_equal(CALL(s.type, posv, s.context, s.layout, s.uplo, 0, 5, NULL, 1, NULL, 5, NULL),
                     0);
        expect_equal(CALL(s.type, potri, s.context, s.layout, s.uplo, 0, NULL, 1, NULL), 0);

        struct dense a = dominant_matrix(s.type, 5);
        struct stored f = store(s.type, s.layout, a);
        expect_equal(
            CALL(s.type, gels, s.context, s.layout, 'N', 5, 5, 0, f.data, f.ld, NULL, 5, NULL), 0);
        expect_equal(
            CALL(s.type, posv, s.context, s.layout, s.uplo, 5, 0, f.data, f.ld, NULL, 5, NULL), 0);
        expect_small(cholesky_ratio(s.type, s.uplo, a, load(f)));
    }
}

static void the_q_of_no_columns_is_the_identity(void **state)
{
    (void)state;
    struct setup s = setup_number(0);
    struct stored q = store(s.type, s.layout, scaled(zeros(5, 3), NAN));
    ashlar_qr *qr = NULL;
    expect_equal(CALL(s.type, qr_factor, s.context, s.layout, ASHLAR_TREE_AUTO, 5, 0, NULL, 5, &qr),
                 0);
    expect_equal(CALL(s.type, qr_form, s.context, qr, 3, NULL, 5, q.data, q.ld), 0);
    expect(norm(difference(load(q), identity(5, 3))) == 0);
    ashlar_qr_destroy(qr);
}

static void order_378_in_tiles_of_19_and_more_devices_than_columns(void **state)
{
    (void)state;
    for (int number = 0; number < repeats(4); number++) {
        struct setup s = setup_number(number);
        set_tiles(s, 19, number % 2 ? 0 : 7, 7);
        check_potrf(s, dominant_matrix(s.type, 378));
        check_tile_qr(s, number % 3, random_matrix(s.type, 378, 378));
        check_potrf(s, dominant_matrix(s.type, 30));
        check_geqrf(s, random_matrix(s.type, 378, 30));
    }
}

static void offsets_past_two_to_the_31_are_right(void **state)
{
    (void)state;
    const int64_t n = 40, ld = INT64_C(1) << 26;
    size_t bytes = n * ld * sizeof(double complex);
    void *memory = map_sparse(bytes);
    FOR_SETUPS (s, 1) {
        struct dense a = dominant_matrix(s.type, n), b = random_matrix(s.type, n, n);
        struct stored far = {s.type, s.layout, n, n, ld, memory};
        store_into(far, a);
        expect_equal(CALL(s.type, potrf, s.context, s.layout, s.uplo, n, memory, ld, NULL), 0);
        expect_small(cholesky_ratio(s.type, s.uplo, a, load(far)));

        struct stored x = far;
        x.data = (double complex *)memory + n;
        store_into(far, a);
        store_into(x, b);
        expect_equal(
            CALL(s.type, gels, s.context, s.layout, 'N', n, n, n, memory, ld, x.data, ld, NULL), 0);
        expect_small(solve_ratio(s.type, a, load(x), b));

        int64_t ipiv[40];
        store_into(far, b);
        store_into(x, a);
        expect_equal(
            CALL(s.type, gesv, s.context, s.layout, n, n, memory, ld, ipiv, x.data, ld, NULL), 0);
        expect_small(solve_ratio(s.type, b, load(x), a));
        expect_equal(CALL(s.type, getri, s.context, s.layout, n, memory, ld, ipiv, NULL), 0);
        expect_small(solve_ratio(s.type, load(far), b, identity(n, n)));
    }
    munmap(memory, bytes);
}

int size_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(empty_problems_succeed),
        cmocka_unit_test(the_q_of_no_columns_is_the_identity),
        cmocka_unit_test(order_378_in_tiles_of_19_and_more_devices_than_columns),
        cmocka_unit_test(offsets_past_two_to_the_31_are_right),
    };
    return cmocka_run_group_tests_name("sizes", tests, NULL, NULL);
}
