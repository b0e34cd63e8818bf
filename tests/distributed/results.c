/* Right results, on ragged sizes, with processes that own nothing among them. */
#include <float.h>
#include <math.h>

#include "distributed/cyclic.h"

enum { CASES = 24 };

/* Mostly several blocks for each process, and now and then a single one. */
static int64_t random_order(int number, int64_t block)
{
    return number % 6 == 5 ? random_between(0, block + 1) : random_between(block, 9 * block);
}

static void cholesky_gives_the_factor_and_the_solution(void **state)
{
    (void)state;
    int64_t gpu_tasks = 0;
    for (int number = 0; number < CASES; number++) {
        char type = begin_case(number), uplo = "LU"[number / 4 % 2];
        int64_t block = random_between(1, 16), n = random_order(number, block);
        struct dense a = n ? definite_matrix(type, n, 1000) : zeros(0, 0);
        struct dense b = random_matrix(type, n, random_between(0, 30));
        struct part f = scatter(type, triangle(uplo, a, NAN), random_layout(block));
        struct part x = scatter(type, b, layout_beside(f.layout));
        int64_t pivot = -1;
        if (random_between(0, 1)) {
            expect_equal(CALL_MPI(type, posv, world.grid, uplo, n, b.cols, f.local.data, &f.layout,
                                  x.local.data, &x.layout, &pivot),
                         0);
        } else {
            expect_equal(
                CALL_MPI(type, potrf, world.grid, uplo, n, f.local.data, &f.layout, &pivot), 0);
            expect_equal(CALL_MPI(type, potrs, world.grid, uplo, n, b.cols, f.local.data, &f.layout,
                                  x.local.data, &x.layout),
                         0);
        }
        gpu_tasks += statistic(ASHLAR_STATISTIC_GPU_TASKS);
        expect_equal(pivot, 0);
        expect_small(cholesky_ratio(type, uplo, a, gather(f)));
        expect(other_triangle_is_nan(uplo, gather(f)));
        expect_small(solve_ratio(type, a, gather(x), b));
    }
    expect_equal(gpu_tasks > 0, world.on_gpus);
}

static struct dense applied(const ashlar_mpi_qr *qr, struct part f, char trans, struct dense c)
{
    struct part p = scatter(f.type, c, layout_beside(f.layout));
    expect_equal(CALL_MPI(f.type, qr_apply, world.grid, qr, trans, c.cols, f.local.data,
                          p.local.data, &p.layout),
                 0);
    return gather(p);
}

static ashlar_mpi_qr *factored(struct part f)
{
    ashlar_mpi_qr *qr = NULL;
    expect_equal(
        CALL_MPI(f.type, qr_factor, world.grid, f.rows, f.cols, f.local.data, &f.layout, &qr), 0);
    return qr;
}

static void qr_gives_a_unitary_q_and_a_triangle(void **state)
{
    (void)state;
    for (int number = 0; number < CASES; number++) {
        char type = begin_case(number);
        int64_t block = random_between(1, 12), m = random_order(number, block);
        struct dense a = random_matrix(type, m, random_order(number / 2, block));
        struct part f = scatter(type, a, random_layout(block));
        ashlar_mpi_qr *qr = factored(f);
        struct dense q = applied(qr, f, 'N', identity(m, m)), r = triangle('U', gather(f), 0);
        expect_small(orthogonality_ratio(type, q));
        expect_small(error_ratio(type, product(q, r), a));
        expect_small(error_ratio(type, applied(qr, f, 'C', a), r));
        ashlar_mpi_qr_destroy(qr);
    }
}

static void qr_solves_least_squares_and_least_norm(void **state)
{
    (void)state;
    for (int number = 0; number < CASES; number++) {
        char type = begin_case(number);
        bool least_norm = number / 4 % 2;
        int64_t block = random_between(1, 12), n = 1 + random_order(number, block) / 2;
        int64_t m = n + random_between(0, 5 * block), nrhs = random_between(1, 25);
        struct dense a = conditioned_matrix(type, m, n, 10), b = random_matrix(type, m, nrhs);
        struct part f = scatter(type, a, random_layout(block));
        struct part x = scatter(type, b, layout_beside(f.layout));
        ashlar_mpi_qr *qr = factored(f);
        expect_equal(CALL_MPI(type, qr_solve, world.grid, qr, least_norm ? 'C' : 'N', nrhs,
                              f.local.data, x.local.data, &x.layout, NULL),
                     0);
        struct dense solution = gather(x);
        if (least_norm) {
            expect_small(solve_ratio(type, op('C', a), solution, part(b, 0, 0, n, nrhs)));
            expect_small(least_norm_ratio(type, op('C', a), solution));
        } else {
            expect_small(least_squares_ratio(type, a, part(solution, 0, 0, n, nrhs), b));
        }
        ashlar_mpi_qr_destroy(qr);
    }
}

static ashlar_status solved(struct part f, struct dense b, struct dense *x, int64_t *pivot)
{
    struct part p = scatter(f.type, b, layout_beside(f.layout));
    ashlar_mpi_qr *qr = factored(f);
    ashlar_status status = CALL_MPI(f.type, qr_solve, world.grid, qr, 'N', b.cols, f.local.data,
                                    p.local.data, &p.layout, pivot);
    ashlar_mpi_qr_destroy(qr);
    *x = gather(p);
    return status;
}

/* First a column is the sum of two others. Then no diagonal element is small, and only solves show
 * that the least singular value is 2^-n. */
static void dependent_columns_are_rank_deficient(void **state)
{
    (void)state;
    for (int number = 0; number < 8; number++) {
        char type = begin_case(number);
        int64_t n = 8 - ilogb(epsilon(type)), pivot = 0, block = random_between(1, 12);
        struct dense a = random_matrix(type, n + 20, n), b = random_matrix(type, a.rows, 2), x;
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < a.rows; i++)
                if (number >= 4)
                    *at(a, i, j) = i < j ? -1 : i == j;
                else if (j == 9)
                    *at(a, i, j) = *at(a, i, 2) + *at(a, i, 7);
        expect_equal(solved(scatter(type, a, random_layout(block)), b, &x, &pivot),
                     ASHLAR_ERROR_RANK_DEFICIENT);
        expect_equal(pivot, number >= 4 ? n : 10);
        expect(norm(difference(x, b)) == 0);
    }
}

static void huge_and_subnormal_columns_keep_their_digits(void **state)
{
    (void)state;
    for (int number = 0; number < 8; number++) {
        char type = begin_case(number);
        bool single = epsilon(type) > DBL_EPSILON;
        double size =
            number < 4 ? (single ? 0x1p127 : 0x1p1023) : (single ? FLT_MIN : DBL_MIN) / 64;
        struct dense a = scaled(conditioned_matrix(type, 9, 4, 1.2), 1.9), x;
        struct part f = scatter(type, scaled(a, size), random_layout(random_between(1, 5)));
        expect_equal(solved(f, part(gather(f), 0, 1, 9, 1), &x, NULL), 0);
        struct dense want = part(identity(4, 4), 0, 1, 4, 1);
        expect_small(error_ratio(type, part(x, 0, 0, 4, 1), want) / (number < 4 ? 1 : 64));
    }
}

static void a_solution_of_least_norm_may_be_near_overflow(void **state)
{
    (void)state;
    for (int number = 0; number < 4; number++) {
        char type = begin_case(number);
        double size = 0.7 * (epsilon(type) > DBL_EPSILON ? FLT_MAX : DBL_MAX);
        struct dense a = zeros(2, 1), b = zeros(2, 1);
        a.data[0] = 0.6, a.data[1] = 0.8;
        b.data[0] = size, b.data[1] = NAN;
        struct part f = scatter(type, a, random_layout(1));
        struct part p = scatter(type, b, layout_beside(f.layout));
        ashlar_mpi_qr *qr = factored(f);
        expect_equal(CALL_MPI(type, qr_solve, world.grid, qr, 'C', 1, f.local.data, p.local.data,
                              &p.layout, NULL),
                     0);
        ashlar_mpi_qr_destroy(qr);
        expect_small(error_ratio(type, scaled(gather(p), 1 / size), a));
    }
}

/* Each panel is over 2 MiB on its process, which is several messages. */
static void a_tall_panel_travels_in_pieces(void **state)
{
    (void)state;
    char type = begin_case(0);
    struct dense a = random_matrix(type, 40000 * world.rows + 1, 19);
    struct part f = scatter(type, a, random_layout(8));
    seen = (struct seen){0};
    ashlar_mpi_qr *qr = factored(f);
    expect(seen.longest_message <= 2 << 20);
    expect_small(error_ratio(type, applied(qr, f, 'N', triangle('U', gather(f), 0)), a));
    ashlar_mpi_qr_destroy(qr);
}

static void the_bits_do_not_depend_on_timing_or_threads(void **state)
{
    (void)state;
    char type = begin_case(4);
    struct part f = scatter(type, dominant_matrix(type, 90), random_layout(7)), again = f;
    again.local = duplicate(f.local);
    ashlar_mpi_qr_destroy(factored(f));
    set_option(world.context, ASHLAR_OPTION_NUM_THREADS, 4);
    ashlar_mpi_qr_destroy(factored(again));
    expect(same_bits(f.local, again.local));
}

int result_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cholesky_gives_the_factor_and_the_solution),
        cmocka_unit_test(qr_gives_a_unitary_q_and_a_triangle),
        cmocka_unit_test(qr_solves_least_squares_and_least_norm),
        cmocka_unit_test(dependent_columns_are_rank_deficient),
        cmocka_unit_test(huge_and_subnormal_columns_keep_their_digits),
        cmocka_unit_test(a_solution_of_least_norm_may_be_near_overflow),
        cmocka_unit_test(a_tall_panel_travels_in_pieces),
        cmocka_unit_test(the_bits_do_not_depend_on_timing_or_threads),
    };
    return cmocka_run_group_tests_name("results", tests, NULL, NULL);
}
