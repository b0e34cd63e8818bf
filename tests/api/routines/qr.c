#include <float.h>
#include <lapacke.h>
#include <math.h>

#include "api/routines/suites.h"

static int64_t reflectors_of(struct dense a)
{
    return a.rows < a.cols ? a.rows : a.cols;
}

static struct stored store_vector(char type, struct dense v)
{
    return store(type, ASHLAR_COL_MAJOR, v);
}

static void check_factors(struct setup s, struct dense a, struct dense q, struct stored f)
{
    struct dense r = triangle('U', part(load(f), 0, 0, q.cols, a.cols), 0);
    expect_small(orthogonality_ratio(s.type, q));
    expect_small(error_ratio(s.type, product(q, r), a));
    expect(padding_is_intact(f));
}

/* Q is formed by LAPACK, which shows that it accepts the format. */
void check_geqrf(struct setup s, struct dense a)
{
    int64_t k = reflectors_of(a);
    struct stored f = store(s.type, s.layout, a),
                  tau = store_vector(s.type, scaled(zeros(k, 1), NAN));
    expect_equal(CALL(s.type, geqrf, s.context, s.layout, a.rows, a.cols, f.data, f.ld, tau.data),
                 0);
    check_factors(s, a, reference_q(load(f), load(tau), k), f);
    expect(padding_is_intact(tau));
}

static struct dense form_q(struct setup s, const ashlar_qr *qr, struct stored f, int64_t cols)
{
    struct stored q = store(s.type, s.layout, scaled(zeros(f.rows, cols), NAN));
    expect_equal(CALL(s.type, qr_form, s.context, qr, cols, f.data, f.ld, q.data, q.ld), 0);
    expect(padding_is_intact(q));
    return load(q);
}

void check_tile_qr(struct setup s, ashlar_tree tree, struct dense a)
{
    struct stored f = store(s.type, s.layout, a);
    ashlar_qr *qr = NULL;
    expect_equal(
        CALL(s.type, qr_factor, s.context, s.layout, tree, a.rows, a.cols, f.data, f.ld, &qr), 0);
    check_factors(s, a, form_q(s, qr, f, reflectors_of(a)), f);
    ashlar_qr_destroy(qr);
}

static void check_every_tree(struct setup s, struct dense a)
{
    check_geqrf(s, a);
    for (ashlar_tree tree = ASHLAR_TREE_COLUMN; tree <= ASHLAR_TREE_BINARY; tree++)
        check_tile_qr(s, tree, a);
}

static struct dense random_shape(struct setup s)
{
    int64_t rows = random_between(1, 140), cols = random_between(1, 90);
    return conditioned_matrix(s.type, rows, cols, s.number % 3 ? 10 : 0.1 / epsilon(s.type));
}

static void random_shapes_tiles_and_trees_give_q_and_r(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 4)
        check_every_tree(s, random_shape(s));
}

static void every_size_to_64_gives_q_and_r(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        for (int64_t n = 0; n <= 64; n += s.on_gpus ? 9 : 1)
            check_geqrf(s, random_matrix(s.type, n, s.number % 2 ? n : 64 - n));
    }
}

static void default_tiles_give_q_and_r(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        bool tall = random_between(0, 1);
        struct dense a =
            random_matrix(s.type, tall ? 9000 : 450, random_between(1, tall ? 70 : 450));
        check_geqrf(s, a);
        check_tile_qr(s, ASHLAR_TREE_AUTO, a);
    }
}

/* Tall enough to be cut into chunks, whose factors are joined and turned back into LAPACK's. */
static void tall_panels_give_lapacks_reflectors(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        int64_t m = random_between(8192, 13000), n = random_between(1, 30);
        struct dense a = random_matrix(s.type, m, n), v = scaled(a, 1), want = zeros(n, 1);
        struct stored f = store(s.type, s.layout, a), tau = store_vector(s.type, want);
        expect_equal(CALL(s.type, geqrf, s.context, s.layout, m, n, f.data, f.ld, tau.data), 0);
        LAPACKE_zgeqrf(LAPACK_COL_MAJOR, (int)m, (int)n, v.data, (int)m, want.data);
        expect_small(norm(difference(load(tau), want)) / (double)n / sqrt((double)m) /
                     epsilon(s.type));
        expect_small(error_ratio(s.type, load(f), v));

        struct stored c = store(s.type, s.layout, a);
        expect_equal(CALL_EITHER(s.type, ormqr, unmqr, s.context, s.layout, 'L', 'C', m, n, n,
                                 f.data, f.ld, tau.data, c.data, c.ld),
                     0);
        expect_small(error_ratio(s.type, load(c), triangle('U', load(f), 0)));
        expect_equal(
            CALL_EITHER(s.type, orgqr, ungqr, s.context, s.layout, m, n, n, f.data, f.ld, tau.data),
            0);
        expect_small(error_ratio(s.type, load(f), reference_q(v, want, n)));
    }
}

/* Tall enough for chunks but not narrow, so that only the next panel's update is cut. */
static void a_tall_matrix_with_many_columns_is_factored_and_formed(void **state)
{
    (void)state;
    if (ASHLAR_SANITIZED)
        skip(); /* it would take minutes */
    const int64_t m = 8400, n = 720;
    struct setup s = setup_number(0);
    set_tiles(s, 96, 48, 24);
    struct dense a = random_matrix(s.type, m, n), x = random_matrix(s.type, n, 1);
    struct stored f = store(s.type, ASHLAR_ROW_MAJOR, a), tau = store_vector(s.type, zeros(n, 1));
    expect_equal(CALL(s.type, geqrf, s.context, f.layout, m, n, f.data, f.ld, tau.data), 0);
    struct dense rx = product(triangle('U', part(load(f), 0, 0, n, n), 0), x);
    expect_equal(
        CALL_EITHER(s.type, orgqr, ungqr, s.context, f.layout, m, n, n, f.data, f.ld, tau.data), 0);
    expect_small(error_ratio(s.type, product(load(f), rx), product(a, x)));
}

static void tall_panels_take_hard_matrices(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        bool single = epsilon(s.type) > DBL_EPSILON;
        struct dense a = conditioned_matrix(s.type, 8300, 12, 1 / epsilon(s.type));
        for (int64_t i = 0; i < a.rows; i++)
            *at(a, i, 3) = 0;
        const double scales[] = {1, single ? 0x1p120 : 0x1p1015, single ? 0x1p-95 : 0x1p-990};
        check_geqrf(s, scaled(a, scales[random_between(0, 2)]));
        check_geqrf(s, identity(8300, 12));
    }
}

static void an_inner_block_beyond_the_tile_is_harmless(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        set_tiles(s, 8, 4, 4);
        set_option(s.context, ASHLAR_OPTION_INNER_BLOCK, 32);
        check_every_tree(s, s.number % 2 ? random_matrix(s.type, 100, 50)
                                         : random_matrix(s.type, 50, 100));
    }
}

static void zero_and_repeated_columns_still_give_q_and_r(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        struct dense a = random_matrix(s.type, 80, 40);
        for (int64_t i = 0; i < a.rows; i++) {
            *at(a, i, 0) = *at(a, i, 17) = 0;
            *at(a, i, 30) = *at(a, i, 5);
        }
        check_every_tree(s, s.number % 3 ? a : identity(80, 40));
    }
}

static void scaling_near_overflow_or_underflow_is_harmless(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        bool single = epsilon(s.type) > DBL_EPSILON;
        struct dense a = random_matrix(s.type, 60, 40);
        check_every_tree(s, scaled(a, ldexp(1, (single ? FLT_MAX_EXP : DBL_MAX_EXP) - 8)));
        check_every_tree(s, scaled(a, ldexp(1, (single ? FLT_MIN_EXP : DBL_MIN_EXP) + 8)));
    }
}

static void infinity_or_nan_gives_a_non_finite_r(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 2) {
        struct dense a = random_matrix(s.type, 70, 40);
        int64_t row = random_between(0, 69);
        *at(a, row, random_between(0, 39)) = s.number % 2 ? NAN : INFINITY;
        struct stored f = store(s.type, s.layout, a);
        ashlar_qr *qr = NULL;
        expect_equal(CALL(s.type, qr_factor, s.context, s.layout, random_between(0, 2), 70, 40,
                          f.data, f.ld, &qr),
                     0);
        expect(!isfinite(norm(triangle('U', load(f), 0))));
        ashlar_qr_destroy(qr);
    }
}

/* A random product with a square Q. */
struct product_case {
    char side, trans;
    struct stored c;
    struct dense want;
};

static struct product_case product_with(struct setup s, struct dense q)
{
    struct product_case p = {.side = "LR"[random_between(0, 1)]};
    p.trans = (is_complex_type(s.type) ? "NC" : "NT")[random_between(0, 1)];
    int64_t other = random_between(1, random_between(0, 1) ? 80 : 4);
    struct dense c = op(p.side == 'L' ? 'N' : 'T', random_matrix(s.type, q.rows, other));
    p.c = store(s.type, s.layout, c);
    p.want = p.side == 'L' ? product(op(p.trans, q), c) : product(c, op(p.trans, q));
    return p;
}

/* The factors are used with other tiles and devices than made them. */
static void tile_factors_apply_from_either_side(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 4) {
        struct dense a = random_shape(s);
        struct stored f = store(s.type, s.layout, a);
        ashlar_qr *qr = NULL;
        expect_equal(CALL(s.type, qr_factor, s.context, s.layout, random_between(0, 2), a.rows,
                          a.cols, f.data, f.ld, &qr),
                     0);
        struct dense q = form_q(s, qr, f, a.rows);
        check_factors(s, a, q, f);
        if (s.number < 4 * setup_count())
            set_tiles(s, 24, random_between(0, 24), 10);
        struct product_case p = product_with(s, q);
        expect_equal(CALL(s.type, qr_apply, s.context, qr, p.side, p.trans, p.c.rows, p.c.cols,
                          f.data, f.ld, p.c.data, p.c.ld),
                     0);
        expect_small(error_ratio(s.type, load(p.c), p.want));
        expect(padding_is_intact(p.c));
        ashlar_qr_destroy(qr);
    }
}

static void check_reflectors(struct setup s, int64_t m)
{
    int64_t n = random_between(0, m), k = random_between(0, n);
    struct dense v = random_matrix(s.type, m, k), taus = zeros(k, 1);
    expect_equal(LAPACKE_zgeqrf(LAPACK_COL_MAJOR, (int)m, (int)k, v.data, (int)m, taus.data), 0);
    struct dense q = reference_q(v, taus, m);
    struct stored f = store(s.type, s.layout, part(v, 0, 0, m, n)), before = duplicate(f);
    struct stored tau = store_vector(s.type, taus);

    struct product_case p = product_with(s, q);
    expect_equal(CALL_EITHER(s.type, ormqr, unmqr, s.context, s.layout, p.side, p.trans, p.c.rows,
                             p.c.cols, k, f.data, f.ld, tau.data, p.c.data, p.c.ld),
                 0);
    expect_small(error_ratio(s.type, load(p.c), p.want));
    expect(same_bits(f, before) && padding_is_intact(p.c));

    expect_equal(
        CALL_EITHER(s.type, orgqr, ungqr, s.context, s.layout, m, n, k, f.data, f.ld, tau.data), 0);
    expect_small(error_ratio(s.type, load(f), part(q, 0, 0, m, n)));
    expect(padding_is_intact(f));
}

static void lapacks_reflectors_are_applied_and_formed(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 4) {
        check_reflectors(s, random_between(1, 110));
        for (int64_t m = 1; m <= 40 && s.number >= 4 * setup_count(); m++)
            check_reflectors(s, m < 40 ? m : 280);
    }
}

/* With fewer columns of tiles than threads, each update is cut by rows. A smaller matrix would
 * stay on the calling thread in single precision. */
static void many_threads_share_the_updates_of_few_columns(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        if (s.on_gpus)
            return;
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
        int64_t m = random_between(1000, 1300), n = random_between(150, 200);
        struct dense a = random_matrix(s.type, m, n), x = random_matrix(s.type, n, 60);
        int64_t tasks[2];
        for (int many = 0; many < 2; many++) {
            set_option(s.context, ASHLAR_OPTION_NUM_THREADS, many ? random_between(6, 24) : 2);
            check_geqrf(s, a);
            tasks[many] = statistic(ASHLAR_STATISTIC_HOST_TASKS);
        }
        expect(tasks[1] > tasks[0]);
        check_tile_qr(s, ASHLAR_TREE_COLUMN, a);

        struct stored f = store(s.type, s.layout, a), b = store(s.type, s.layout, product(a, x));
        expect_equal(CALL(s.type, gels, s.context, s.layout, 'N', m, n, x.cols, f.data, f.ld,
                          b.data, b.ld, NULL),
                     0);
        expect_small(error_ratio(s.type, part(load(b), 0, 0, n, x.cols), x));
    }
}

int qr_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_shapes_tiles_and_trees_give_q_and_r),
        cmocka_unit_test(every_size_to_64_gives_q_and_r),
        cmocka_unit_test(default_tiles_give_q_and_r),
        cmocka_unit_test(tall_panels_give_lapacks_reflectors),
        cmocka_unit_test(a_tall_matrix_with_many_columns_is_factored_and_formed),
        cmocka_unit_test(many_threads_share_the_updates_of_few_columns),
        cmocka_unit_test(tall_panels_take_hard_matrices),
        cmocka_unit_test(an_inner_block_beyond_the_tile_is_harmless),
        cmocka_unit_test(zero_and_repeated_columns_still_give_q_and_r),
        cmocka_unit_test(scaling_near_overflow_or_underflow_is_harmless),
        cmocka_unit_test(infinity_or_nan_gives_a_non_finite_r),
        cmocka_unit_test(tile_factors_apply_from_either_side),
        cmocka_unit_test(lapacks_reflectors_are_applied_and_formed),
    };
    return cmocka_run_group_tests_name("qr", tests, NULL, NULL);
}
