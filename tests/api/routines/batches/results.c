/* A batch's factors and solutions are right. */

#include "api/routines/batches/problems.h"

static bool has_b(enum routine routine)
{
    return routine != POTRF && routine != GETRF && routine != GEQRF;
}

/* A wide gels leaves the adjoint of its adjoint's factors, whose R is checked by R^H R. */
static void check_gels(struct setup s, const struct problem *p, int64_t i, struct dense f,
                       struct dense x)
{
    struct dense a = op(p->trans, p->a[i]), b = part(p->b[i], 0, 0, a.rows, p->nrhs);
    struct dense solution = part(x, 0, 0, a.cols, p->nrhs);
    if (a.rows <= a.cols) {
        expect_small(solve_ratio(s.type, a, solution, b));
        expect_small(least_norm_ratio(s.type, a, solution));
    } else {
        expect_small(least_squares_ratio(s.type, a, solution, b));
        struct dense rest = part(x, a.cols, 0, a.rows - a.cols, p->nrhs);
        struct dense residual = difference(b, product(a, solution));
        struct dense excess =
            difference(product(op('C', rest), rest), product(op('C', residual), residual));
        expect_small(norm(excess) /
                     (norm(product(op('C', b), b)) * (double)a.rows * epsilon(s.type)));
    }
    char to_tall = p->m < p->n ? 'C' : 'N';
    int64_t k = min64(p->m, p->n);
    struct dense tall = op(to_tall, p->a[i]),
                 r = triangle('U', part(op(to_tall, f), 0, 0, k, k), 0);
    expect_small(error_ratio(s.type, product(op('C', r), r), product(op('C', tall), tall)));
}

static void check_member(struct setup s, const struct problem *p, struct run r, int64_t i)
{
    struct dense a = p->a[i], f = load(member(r.a, i)), x = load(member(r.b, i));
    expect_equal(r.pivots[i], 0);
    if (p->routine <= POSV) {
        expect_small(cholesky_ratio(s.type, s.uplo, a, f));
        expect(other_triangle_is_nan(s.uplo, f));
    } else if (p->routine <= GESV) {
        expect_small(lu_ratio(s.type, a, f, r.ipiv + i * r.stride_ipiv));
    } else if (p->routine == GEQRF) {
        struct dense q = reference_q(f, x, x.rows);
        expect_small(orthogonality_ratio(s.type, q));
        expect_small(
            error_ratio(s.type, product(q, triangle('U', part(f, 0, 0, x.rows, p->n), 0)), a));
    } else {
        check_gels(s, p, i, f, x);
    }
    if (p->routine <= GESV && has_b(p->routine))
        expect_small(solve_ratio(s.type, op(p->trans, a), x, p->b[i]));
}

static void check_all(struct setup s, const struct problem *p)
{
    struct run r = run_problem(s, p);
    for (int64_t i = 0; i < p->count; i++)
        check_member(s, p, r, i);
}

static void every_small_order_is_right(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        for (int64_t n = 1; n <= 19; n++) {
            for (enum routine routine = 0; routine < ROUTINES; routine++) {
                int64_t m = random_between(0, 1) ? n : random_between(1, 24);
                check_all(s, new_problem(s, routine, m, n, random_between(1, n > 8 ? 5 : 20)));
            }
            free_kept();
        }
    }
}

static void larger_matrices_are_right_with_and_without_tiles(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        for (enum routine routine = 0; routine < ROUTINES; routine++) {
            int64_t n = random_between(0, 1) ? random_between(20, 64) : random_between(65, 90);
            int64_t m =
                random_between(0, 2) ? random_between(n - 15, n + 15) : random_between(1, 9);
            bool turned = random_between(0, 1);
            check_all(s, new_problem(s, routine, turned ? 3 * n / 2 : m, turned ? m : n, 2));
        }
    }
}

static void one_factor_serves_many_right_sides(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        int64_t n = s.number % 3 ? random_between(1, 20) : 66;
        struct problem *p =
            new_problem(s, random_between(0, 1) ? POTRS : GETRS, n, n, n > 20 ? 3 : 70);
        struct run r = prepare(s, p);
        int64_t pivot;
        call_single(s, p, p->routine - 1, r.a.first, r.ipiv, r.b.first, &pivot);
        r.a.stride = r.stride_ipiv = 0;
        expect_equal(call_batch(s, p, p->routine, r), ASHLAR_SUCCESS);
        for (int64_t i = 0; i < p->count; i++)
            expect_small(solve_ratio(s.type, op(p->trans, p->a[0]), load(member(r.b, i)), p->b[i]));
    }
}

int batch_result_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_order_is_right),
        cmocka_unit_test(larger_matrices_are_right_with_and_without_tiles),
        cmocka_unit_test(one_factor_serves_many_right_sides),
    };
    return cmocka_run_group_tests_name("batches", tests, NULL, NULL);
}
