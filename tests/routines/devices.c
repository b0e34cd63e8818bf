/* What holds of GPUs alone. The tests that count or inject need the simulator. */
#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda/sim/control.h"
#include "routines/suites.h"

static struct sim_device_counts total_counts(void)
{
    struct sim_device_counts total = {0};
    for (int device = 0; device < SIM_MAX_GPUS; device++) {
        struct sim_device_counts c = simulator()->counts(device);
        total.allocations += c.allocations + c.pinned_allocations + c.handles;
        total.bytes_held += c.bytes_held;
        total.creations += c.creations;
        total.bytes_up += c.bytes_up;
        total.bytes_down += c.bytes_down;
    }
    return total;
}

static void a_matrix_beyond_the_memory_cap_runs_on_the_host(void **state)
{
    (void)state;
    struct setup s = setup_number(1);
    const int64_t tile_bytes = INT64_C(32) * 32 * 8,
                  caps[] = {32 * tile_bytes, 3 * tile_bytes, 100, 0};
    set_tiles(s, 32, 8, 8);
    for (int i = 0; i < COUNT(caps); i++) {
        set_option(s.context, ASHLAR_OPTION_GPU_MEMORY, caps[i]);
        check_potrf(s, dominant_matrix(s.type, 256));
        expect_equal(statistic(ASHLAR_STATISTIC_GPUS), 0);
        check_geqrf(s, random_matrix(s.type, 256, 256));
    }
}

static void small_problems_stay_on_the_host_unless_gpus_are_named(void **state)
{
    (void)state;
    struct setup s = setup_number(0);
    set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
    check_potrf(s, dominant_matrix(s.type, 500));
    expect(statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0);
    set_tiles(s, ASHLAR_AUTO, 64, ASHLAR_AUTO);
    check_potrf(s, dominant_matrix(s.type, 500));
    expect(statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0 && statistic(ASHLAR_STATISTIC_HOST_TASKS) > 0);
    set_option(s.context, ASHLAR_OPTION_GPUS, ASHLAR_AUTO);
    check_potrf(s, dominant_matrix(s.type, 500));
    expect_equal(statistic(ASHLAR_STATISTIC_GPU_TASKS), 0);

    double one = 1;
    set_option(s.context, ASHLAR_OPTION_GPUS, INT64_C(1) << 40);
    expect_equal(ashlar_dpotrf(s.context, s.layout, 'L', 1, &one, 1, NULL), ASHLAR_ERROR_SETTING);
    expect(strstr(ashlar_last_error(), "ASHLAR_GPUS") != NULL);
}

static void a_forked_child_runs_on_the_host(void **state)
{
    (void)state;
    if (ASHLAR_SANITIZED)
        skip(); /* TSan allows no new threads after a fork */
    struct setup s = setup_number(0);
    struct dense a = dominant_matrix(s.type, 100);
    check_potrf(s, a);
    pid_t child = fork();
    if (child == 0) {
        struct stored f = store(s.type, s.layout, a);
        bool right = !CALL(s.type, potrf, s.context, s.layout, 'L', 100, f.data, f.ld, NULL) &&
                     cholesky_ratio(s.type, 'L', a, load(f)) < 30;
        _exit(right && statistic(ASHLAR_STATISTIC_GPUS) == 0 ? 0 : 1);
    }
    check_potrf(s, a);
    expect(statistic(ASHLAR_STATISTIC_GPU_TASKS) > 0);
    int status = -1;
    waitpid(child, &status, 0);
    expect_equal(status, 0);
}

static void a_full_card_leaves_the_work_to_the_host(void **state)
{
    (void)state;
    struct setup s = setup_number(0);
    expect_equal(ashlar_context_release(s.context), 0);
    set_option(s.context, ASHLAR_OPTION_GPUS, 1);
    simulator()->set_memory(0, 200000);
    check_potrf(s, dominant_matrix(s.type, 300));
    simulator()->set_memory(0, 0);
    expect_equal(statistic(ASHLAR_STATISTIC_GPU_TASKS), 0);
}

/* Beyond the triangle, a diagonal block may move as a square, and its pivots come down. */
static void posv_moves_the_factor_once_each_way(void **state)
{
    (void)state;
    struct setup s = setup_number(0);
    const int64_t n = 256, nrhs = 32, tile = 32, moved = (n * (n + tile) / 2 + n * nrhs) * 8;
    set_tiles(s, tile, 0, tile);
    struct dense a = dominant_matrix('d', n), b = random_matrix('d', n, nrhs);
    for (int run = 0; run < 2; run++) {
        struct stored f = store('d', s.layout, a), x = store('d', s.layout, b);
        struct sim_device_counts before = total_counts();
        expect_equal(
            ashlar_dposv(s.context, s.layout, 'L', n, nrhs, f.data, f.ld, x.data, x.ld, NULL), 0);
        expect_small(solve_ratio('d', a, load(x), b));
        if (run == 0)
            continue;
        struct sim_device_counts after = total_counts();
        expect(after.bytes_up - before.bytes_up <= moved);
        expect(after.bytes_down - before.bytes_down <= moved + 16 * n);
        expect_equal(after.creations, before.creations);
        expect_equal(statistic(ASHLAR_STATISTIC_HOST_TASKS), 0);
    }
}

static void releasing_a_context_frees_its_device_state(void **state)
{
    (void)state;
    struct setup s = setup_number(3);
    check_potrf(s, dominant_matrix(s.type, 100));
    expect(total_counts().allocations > 0);
    expect_equal(ashlar_context_release(s.context), 0);
    expect_equal(total_counts().allocations, 0);
    expect_equal(total_counts().bytes_held, 0);
}

/* With no host share, every column is its input or its result. */
static void expect_no_half_written_column(struct dense got, struct dense input, struct dense result)
{
    for (int64_t j = 0; j < got.cols; j++) {
        struct dense column = part(got, j, j, got.rows - j, 1);
        expect(norm(difference(column, part(input, j, j, got.rows - j, 1))) == 0 ||
               error_ratio('d', column, part(result, j, j, got.rows - j, 1)) < 30);
    }
}

static void each_failing_call_gives_the_factor_or_a_device_error(void **state)
{
    (void)state;
    struct setup s = setup_number(1);
    set_tiles(s, 8, 0, 8);
    struct dense a = dominant_matrix('d', 30);
    struct stored good = store('d', ASHLAR_COL_MAJOR, a);
    expect_equal(ashlar_dpotrf(s.context, good.layout, 'L', 30, good.data, good.ld, NULL), 0);
    int errors = 0;
    bool struck = true;
    for (int64_t call = 1; struck; call += ASHLAR_SANITIZED ? 5 : 1) {
        struct stored f = store('d', ASHLAR_COL_MAJOR, a);
        expect_equal(ashlar_context_release(s.context), 0);
        simulator()->fail_call(call);
        ashlar_status status = ashlar_dpotrf(s.context, f.layout, 'L', 30, f.data, f.ld, NULL);
        struck = simulator()->faulted() != 0;
        simulator()->clear_faults();
        if (status == ASHLAR_SUCCESS) {
            expect_small(cholesky_ratio('d', 'L', a, load(f)));
            continue;
        }
        errors++;
        expect_equal(status, ASHLAR_ERROR_DEVICE);
        expect(statistic(ASHLAR_STATISTIC_GPU_FAULTS) > 0 && strstr(ashlar_last_error(), "GPU "));
        expect_no_half_written_column(load(f), a, load(good));
    }
    expect(errors > 10);
    expect_equal(ashlar_context_release(s.context), 0);
    expect_equal(total_counts().allocations, 0);
    expect_equal(simulator()->violations(), 0);
}

int device_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_matrix_beyond_the_memory_cap_runs_on_the_host),
        cmocka_unit_test(small_problems_stay_on_the_host_unless_gpus_are_named),
        cmocka_unit_test(a_forked_child_runs_on_the_host),
    };
    const struct CMUnitTest simulated[] = {
        cmocka_unit_test(a_full_card_leaves_the_work_to_the_host),
        cmocka_unit_test(posv_moves_the_factor_once_each_way),
        cmocka_unit_test(releasing_a_context_frees_its_device_state),
        cmocka_unit_test(each_failing_call_gives_the_factor_or_a_device_error),
    };
    int failed = cmocka_run_group_tests_name("devices", tests, NULL, NULL);
    if (simulator())
        failed += cmocka_run_group_tests_name("simulated devices", simulated, NULL, NULL);
    return failed;
}
