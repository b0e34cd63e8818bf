/* Which GPUs take part, what each is given, and how many calls that takes. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/device/suites.h"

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

/* Every update is one call for its diagonal block and one for the rest of its column. On a lone GPU
 * a column has two updates: by the newest panel, and by all those before. */
static void a_warm_cholesky_makes_few_large_calls_and_creates_nothing(void **state)
{
    (void)state;
    const int64_t columns = 12;
    for (int64_t gpus = 2; gpus <= 14; gpus += 12) {
        struct run run = {setup_number(0), .n = 20 * columns};
        set_tiles(run.s, 20, 0, 20);
        set_option(run.s.context, ASHLAR_OPTION_GPUS, gpus);
        for (int again = 0; again < 2; again++)
            expect_equal(run_job(JOB_POTRF, &run), 0);
        /* potrf, its diagonal's copy, and trsm; the last column has no rows below its block */
        int64_t panels = 3 * columns - 1, look_ahead = 2 * (columns - 1) - 1;
        int64_t updates = gpus == 2 ? 2 * look_ahead - 2 : (columns - 1) * (columns - 1);
        expect_equal(run.counts.launches, panels + updates);
        expect_equal(run.counts.urgent_launches, panels + look_ahead);
        expect_equal(run.counts.creations, 0);
        expect_equal(run.counts.synchronizations, 0);
    }
}

/* An update is three products, two of them with V's triangle apart. On the device, one update takes
 * all the columns after the next panel's. A panel waits three times for its guard. A device array
 * is waited for once, and twice more in the search for columns near overflow. */
static void a_warm_qr_makes_few_large_calls_and_creates_nothing(void **state)
{
    (void)state;
    const int64_t columns = 12;
    for (int resident = 0; resident < 2; resident++) {
        struct run run = {setup_number(0), .n = 20 * columns, .device = 3};
        run.kinds[0] = resident ? ARRAY_DEVICE : ARRAY_PAGEABLE;
        set_tiles(run.s, 20, 0, 20);
        for (int again = 0; again < 2; again++)
            expect_equal(run_job(JOB_GEQRF, &run), 0);
        int64_t bulk = run.counts.launches - run.counts.urgent_launches;
        expect(resident ? bulk == 5 * (columns - 2) : bulk < 5 * (columns - 1) * (columns - 2) / 4);
        expect(run.counts.urgent_launches <= 40 * columns);
        expect_equal(run.counts.creations, 0);
        expect_equal(run.counts.synchronizations, 3 * columns + 3 * (int64_t)resident);
    }
}

/* Each column of a right-hand side goes to its owner alone, and comes back from it. */
static void a_slower_gpu_gets_fewer_columns(void **state)
{
    (void)state;
    struct run run = {setup_number(0), .n = 10, .nrhs = INT64_C(10) * 20 * (1 + SLOWER_BY)};
    set_tiles(run.s, 10, 0, 10);
    set_option(run.s.context, ASHLAR_OPTION_GPUS, 3);
    int64_t slow = -simulator()->counts(SLOW_GPU).bytes_down;
    expect_equal(run_job(JOB_POTRS, &run), 0);
    slow += simulator()->counts(SLOW_GPU).bytes_down;
    expect_equal(run.counts.bytes_down, run.n * run.nrhs * 8);
    expect_equal(run.counts.bytes_down, slow * (1 + SLOWER_BY));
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

int schedule_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_problems_stay_on_the_host_unless_gpus_are_named),
        cmocka_unit_test(a_forked_child_runs_on_the_host),
    };
    const struct CMUnitTest simulated[] = {
        cmocka_unit_test(a_warm_cholesky_makes_few_large_calls_and_creates_nothing),
        cmocka_unit_test(a_warm_qr_makes_few_large_calls_and_creates_nothing),
        cmocka_unit_test(a_slower_gpu_gets_fewer_columns),
        cmocka_unit_test(releasing_a_context_frees_its_device_state),
    };
    int failed = cmocka_run_group_tests_name("devices", tests, NULL, NULL);
    if (simulator())
        failed += cmocka_run_group_tests_name("simulated devices", simulated, NULL, NULL);
    return failed;
}
