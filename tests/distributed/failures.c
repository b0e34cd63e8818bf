/* Whatever goes wrong on one process, all return, with the same status and pivot. */
#include <math.h>
#include <string.h>

#include "distributed/cyclic.h"
#include "kernels_gpu/sim/control.h"

static void expect_same_everywhere(int64_t value)
{
    int64_t range[] = {value, -value};
    MPI_Allreduce(MPI_IN_PLACE, range, 2, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    expect_equal(range[0], -range[1]);
}

static bool is_last(void)
{
    return world.rank == world.size - 1;
}

static void all_report_the_first_bad_pivot_and_leave_b_alone(void **state)
{
    (void)state;
    for (int number = 0; number < 24; number++) {
        char type = begin_case(number), uplo = "LU"[number / 4 % 2];
        const int64_t n = 43, block = 6;
        int64_t k = number == 0 ? n - 1 : block * random_between(1, n / block) - number % 2;
        k = number == 1 ? 0 : k;
        struct dense a = dominant_matrix(type, n), spoiled = scaled(a, 1);
        *at(spoiled, n - 1, n - 1) = -1;
        *at(spoiled, k, k) = number % 3 ? -1 : NAN;
        struct part f = scatter(type, spoiled, random_layout(block));
        struct part x = scatter(type, random_matrix(type, n, 9), layout_beside(f.layout));
        struct stored before = duplicate(x.local);
        int64_t pivot = 0;
        expect_equal(CALL_MPI(type, posv, world.grid, uplo, n, 9, f.local.data, &f.layout,
                              x.local.data, &x.layout, &pivot),
                     ASHLAR_ERROR_NOT_POSITIVE_DEFINITE);
        expect_equal(pivot, k + 1);
        expect(same_bits(x.local, before));
        expect_small(cholesky_ratio(type, uplo, part(a, 0, 0, k, k), part(gather(f), 0, 0, k, k)));
    }
}

static void all_report_a_zero_column(void **state)
{
    (void)state;
    char type = begin_case(0);
    struct dense a = random_matrix(type, 50, 20);
    memset(at(a, 0, 13), 0, 50 * sizeof *a.data);
    struct part f = scatter(type, a, random_layout(4));
    struct part x = scatter(type, random_matrix(type, 50, 2), layout_beside(f.layout));
    ashlar_mpi_qr *qr = NULL;
    int64_t pivot = 0;
    expect_equal(ashlar_mpi_dqr_factor(world.grid, 50, 20, f.local.data, &f.layout, &qr), 0);
    expect_equal(
        ashlar_mpi_dqr_solve(world.grid, qr, 'N', 2, f.local.data, x.local.data, &x.layout, &pivot),
        ASHLAR_ERROR_RANK_DEFICIENT);
    expect_equal(pivot, 14);
    expect_equal(
        ashlar_mpi_sqr_apply(world.grid, qr, 'N', 2, f.local.data, x.local.data, &x.layout),
        ASHLAR_ERROR_ARGUMENT);
    expect_equal(ashlar_mpi_dqr_apply(world.grid, is_last() ? NULL : qr, 'N', 2, f.local.data,
                                      x.local.data, &x.layout),
                 ASHLAR_ERROR_ARGUMENT);
    ashlar_mpi_qr_destroy(qr);
}

/* The last process has the cause, and the others say where to look. */
static void expect_refusal(ashlar_status status, const char *cause)
{
    expect_equal(status, ASHLAR_ERROR_ARGUMENT);
    expect(strstr(ashlar_last_error(), is_last() ? cause : "on process (") != NULL);
}

static void a_bad_argument_on_one_process_is_refused_by_all(void **state)
{
    (void)state;
    char type = begin_case(0);
    struct part f = scatter(type, dominant_matrix('d', 30), random_layout(4));
    struct stored before = duplicate(f.local);
    ashlar_grid *grid = world.grid;
    double *a = f.local.data;
    const ashlar_cyclic good = f.layout;
    ashlar_cyclic bad[] = {good, good, good, good};
    if (is_last()) {
        bad[0].ld = 1;
        bad[1].col_block = 5;
        bad[2].first_col = world.cols;
        bad[3].row_block = 0;
    }
    const char *const causes[] = {"lda is 1", "must be square", "first_col is", "row_block is 0"};
    for (int i = 0; i < COUNT(bad); i++)
        expect_refusal(ashlar_mpi_dpotrf(grid, 'L', 30, a, &bad[i], NULL), causes[i]);
    expect_refusal(ashlar_mpi_dpotrf(grid, is_last() ? 'X' : 'L', 30, a, &good, NULL),
                   "uplo is 'X'");
    expect_refusal(ashlar_mpi_dpotrf(grid, 'L', 30, is_last() ? NULL : a, &good, NULL),
                   "a is NULL");
    expect_refusal(ashlar_mpi_dpotrf(grid, 'L', 30, a, is_last() ? NULL : &good, NULL),
                   "layout of a");
    bad[0] = good;
    bad[0].row_block += is_last();
    expect_refusal(ashlar_mpi_dposv(grid, 'L', 30, 0, a, &good, a, &bad[0], NULL), "b");
    if (world.size > 1) {
        expect_equal(ashlar_mpi_dpotrf(grid, 'L', 30 - is_last(), a, &good, NULL),
                     ASHLAR_ERROR_ARGUMENT);
        expect(strstr(ashlar_last_error(), "disagree about the number of rows") != NULL);
    }
    expect_equal(ashlar_mpi_dpotrf(NULL, 'L', 30, a, &good, NULL), ASHLAR_ERROR_ARGUMENT);
    expect(same_bits(f.local, before));
    expect_equal(ashlar_mpi_dpotrf(grid, 'L', 30, a, &good, NULL), 0);
}

static void a_grid_that_does_not_fit_is_refused_by_all(void **state)
{
    (void)state;
    ashlar_grid *grid = world.grid;
    int64_t rows = 0, cols = 0, row = -1, col = -1;
    expect_equal(ashlar_grid_create(NULL, MPI_COMM_WORLD, ASHLAR_ROW_MAJOR, 1,
                                    world.size + is_last(), &grid),
                 ASHLAR_ERROR_ARGUMENT);
    expect(grid == NULL);
    expect_equal(
        ashlar_grid_create(NULL, MPI_COMM_WORLD, ASHLAR_ROW_MAJOR, 0, 0, is_last() ? NULL : &grid),
        ASHLAR_ERROR_ARGUMENT);
    expect_equal(ashlar_grid_create(NULL, MPI_COMM_NULL, ASHLAR_ROW_MAJOR, 0, 0, &grid),
                 ASHLAR_ERROR_ARGUMENT);
    expect_equal(ashlar_grid_create(NULL, MPI_COMM_WORLD, ASHLAR_ROW_MAJOR, 0, 0, &grid), 0);
    expect_equal(ashlar_grid_describe(grid, &rows, &cols, &row, &col), 0);
    expect(rows * cols == world.size && rows <= cols && row * cols + col == world.rank);
    expect_equal(world.col * world.rows + world.row, world.rank);
    ashlar_grid_destroy(grid);
}

/* Factors and solves, and gives the first failure. After one for memory, the inputs are as they
 * were. */
static ashlar_status solve_once(int number, bool by_qr)
{
    char type = begin_case(number);
    struct dense a = dominant_matrix(type, 40), b = random_matrix(type, 40, 12);
    struct part f = scatter(type, a, random_layout(8)),
                x = scatter(type, b, layout_beside(f.layout));
    struct stored a_before = duplicate(f.local), b_before = duplicate(x.local);
    ashlar_mpi_qr *qr = NULL;
    set_option(world.context, ASHLAR_OPTION_GPUS, world.on_gpus ? ASHLAR_ALL_GPUS : 0);
    ashlar_status status =
        by_qr ? CALL_MPI(type, qr_factor, world.grid, 40, 40, f.local.data, &f.layout, &qr)
              : CALL_MPI(type, posv, world.grid, 'U', 40, 12, f.local.data, &f.layout, x.local.data,
                         &x.layout, NULL);
    expect(status != ASHLAR_ERROR_OUT_OF_MEMORY || same_bits(f.local, a_before));
    if (qr)
        status = CALL_MPI(type, qr_solve, world.grid, qr, 'N', 12, f.local.data, x.local.data,
                          &x.layout, NULL);
    ashlar_mpi_qr_destroy(qr);
    expect_same_everywhere(status);
    expect(status != ASHLAR_ERROR_OUT_OF_MEMORY || same_bits(x.local, b_before));
    if (!status)
        expect_small(solve_ratio(type, a, gather(x), b));
    return status;
}

static void a_failed_allocation_on_one_process_fails_all(void **state)
{
    (void)state;
    if (ASHLAR_SANITIZED)
        skip(); /* the sanitizer has the allocator */
    int refusals = 0;
    for (int i = 0; i < 16; i++) {
        expect_equal(ashlar_context_release(world.context), 0);
        seen = (struct seen){.failing_allocation = is_last() ? 1 + i / 2 : 0};
        ashlar_status status = solve_once(i, i % 2);
        expect(status == ASHLAR_SUCCESS || status == ASHLAR_ERROR_OUT_OF_MEMORY);
        refusals += status != ASHLAR_SUCCESS;
    }
    seen = (struct seen){0};
    expect(refusals >= (world.on_gpus ? 1 : 3)); /* with GPUs, the host tries again */
}

static int cancel(void *user, double fraction)
{
    (void)user, (void)fraction;
    return 1;
}

static void one_process_cancels_for_all(void **state)
{
    (void)state;
    expect_equal(ashlar_set_progress(world.context, is_last() ? cancel : NULL, NULL), 0);
    for (int by_qr = 0; by_qr < 2; by_qr++)
        expect_equal(solve_once(0, by_qr), ASHLAR_ERROR_CANCELLED);
    expect_equal(ashlar_set_progress(world.context, NULL, NULL), 0);
}

/* A GPU that fails while it is being started is only left out. */
static void a_gpu_fault_on_one_process_gives_the_result_or_an_error_to_all(void **state)
{
    (void)state;
    if (!simulator())
        skip();
    int errors = 0;
    for (int i = 0; i < 16; i++) {
        expect_equal(solve_once(4, i % 2), 0);
        simulator()->fail_call(is_last() ? 1 + i * 9 : 0);
        ashlar_status status = solve_once(4, i % 2);
        simulator()->clear_faults();
        expect_equal(ashlar_context_release(world.context), 0);
        expect(status == ASHLAR_SUCCESS || status == ASHLAR_ERROR_DEVICE);
        errors += status != ASHLAR_SUCCESS;
    }
    expect(errors > 0);
}

int failure_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_report_the_first_bad_pivot_and_leave_b_alone),
        cmocka_unit_test(all_report_a_zero_column),
        cmocka_unit_test(a_bad_argument_on_one_process_is_refused_by_all),
        cmocka_unit_test(a_grid_that_does_not_fit_is_refused_by_all),
        cmocka_unit_test(a_failed_allocation_on_one_process_fails_all),
        cmocka_unit_test(one_process_cancels_for_all),
        cmocka_unit_test(a_gpu_fault_on_one_process_gives_the_result_or_an_error_to_all),
    };
    return cmocka_run_group_tests_name("failures", tests, NULL, NULL);
}
