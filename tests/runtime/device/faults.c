/* A failing GPU loses nothing. These need the simulator. */
#include <string.h>

#include "runtime/device/suites.h"

/* Which GPUs, and how they share the work. */
struct arrangement {
    int64_t gpus, host_width;
    bool out_of_core;
};

static const struct arrangement alone = {2, 0, false}, with_host = {2, 2, false},
                                peers = {12, 0, false}, three = {14, 2, false},
                                out_of_core = {6, 1, true};

enum { TILE = 4 };

static struct run small_run(int number, struct arrangement arrangement)
{
    struct run run = {setup_number(number), .n = 21, .nrhs = 9};
    if (arrangement.out_of_core)
        run.n = run.nrhs = 34;
    set_tiles(run.s, TILE, arrangement.host_width, 2);
    set_option(run.s.context, ASHLAR_OPTION_GPUS, arrangement.gpus);
    return run;
}

struct tally {
    int runs, recovered, lost;
};

/* From a context with nothing open, so that start-up fails too. */
static struct tally fail_in_turn(int job, struct run run, int64_t first, int64_t stride)
{
    struct tally tally = {0};
    run.struck = true;
    for (run.failing_call = first; run.struck; run.failing_call += stride, tally.runs++) {
        expect_equal(ashlar_context_release(run.s.context), 0);
        ashlar_status status = run_job(job, &run);
        if (status) {
            expect_equal(status, ASHLAR_ERROR_DEVICE);
            expect(strstr(ashlar_last_error(), ": cu") != NULL);
        }
        tally.lost += status != ASHLAR_SUCCESS;
        tally.recovered += !status && statistic(ASHLAR_STATISTIC_GPU_FAULTS) > 0;
    }
    expect_equal(ashlar_context_release(run.s.context), 0);
    expect_equal(total_counts().allocations, 0);
    return tally;
}

static void a_factorization_survives_the_failure_of_each_call(void **state)
{
    (void)state;
    const struct arrangement arrangements[] = {alone, with_host, peers};
    const int chosen[] = {JOB_POTRF, JOB_GEQRF, JOB_INDEFINITE, JOB_SINGULAR};
    for (int i = 0; i < COUNT(chosen) * COUNT(arrangements); i++) {
        struct run run = small_run(4 * i, arrangements[i / COUNT(chosen)]);
        run.n = 13;
        struct tally tally =
            fail_in_turn(chosen[i % COUNT(chosen)], run, 1, ASHLAR_SANITIZED ? 7 : 1);
        expect_equal(tally.lost, 0);
        expect(2 * tally.recovered > tally.runs);
    }
}

/* With errors that stick and that do not, and with GPUs that fail one after another. */
static void every_routine_finishes_on_host_arrays(void **state)
{
    (void)state;
    const struct arrangement arrangements[] = {alone, with_host, peers, three, out_of_core};
    for (int i = 0; i < repeats(JOBS * COUNT(arrangements)); i++) {
        int job = ASHLAR_SANITIZED ? (int)(i * 7 % JOBS) : i % JOBS;
        struct arrangement arrangement = arrangements[(i + i / JOBS) % COUNT(arrangements)];
        struct run run = small_run(i, arrangement);
        if (arrangement.out_of_core)
            run_with_least_memory(job, &run, TILE);
        expect_equal(ashlar_context_release(run.s.context), 0);
        expect_equal(run_job(job, &run), 0);
        int64_t stride = 1 + (simulator()->calls() - run.calls_before) / 8;
        run.passing = i % 3 == 1;
        run.fail_again = i % 3 == 2 ? random_between(stride, 6 * stride) : 0;
        struct tally tally = fail_in_turn(job, run, random_between(1, stride), stride);
        expect_equal(tally.lost, 0);
    }
}

static void updates_in_integers_survive_the_failure_of_any_call(void **state)
{
    (void)state;
    const struct arrangement arrangements[] = {alone, with_host, peers, three, out_of_core};
    for (int i = 0; i < 2 * COUNT(arrangements); i++) {
        struct arrangement arrangement = arrangements[i / 2];
        struct run run = small_run(i, arrangement);
        int job = i % 2 ? JOB_INDEFINITE : JOB_POTRF;
        run.s.type = 'd';
        set_option(run.s.context, ASHLAR_OPTION_GPU_PRODUCTS, ASHLAR_PRODUCTS_INTEGER);
        if (arrangement.out_of_core)
            run_with_least_memory(job, &run, TILE);
        expect_equal(run_job(JOB_POTRF, &run), 0);
        expect(statistic(ASHLAR_STATISTIC_INTEGER_TASKS) > 0);
        run.fail_again = i % 3 == 2 ? 150 : 0;
        struct tally tally = fail_in_turn(job, run, 1 + i, ASHLAR_SANITIZED ? 61 : 7);
        expect(tally.lost == 0 && 2 * tally.recovered > tally.runs);
    }
}

static void an_error_that_takes_every_gpu_leaves_the_work_to_the_host(void **state)
{
    (void)state;
    const int chosen[] = {JOB_POTRF, JOB_GEQRF, JOB_POSV,           JOB_MIXED_POSV,
                          JOB_GESV,  JOB_GEQP3, JOB_DEFICIENT_GELSY};
    simulator()->set_flaws(SIM_FAULTS_SPREAD);
    for (int i = 0; i < COUNT(chosen); i++) {
        struct tally tally = fail_in_turn(chosen[i], small_run(i, three), 1, 37);
        expect(tally.lost == 0 && 2 * tally.recovered > tally.runs);
    }
    simulator()->set_flaws(0);
}

/* In every precision, layout and triangle, and with direct downloads in the last four. */
static void potri_and_orgqr_survive_though_they_overwrite_their_input(void **state)
{
    (void)state;
    const struct arrangement arrangements[] = {alone, with_host, peers, three};
    for (int i = 0; i < 36; i += ASHLAR_SANITIZED ? 5 : 1) {
        struct run run = small_run(i / 2 * 4, arrangements[(i / 2 + i / 8) % COUNT(arrangements)]);
        run.kinds[0] = i >= 32 ? ARRAY_PINNED : ARRAY_PAGEABLE;
        run.fail_again = i % 3 == 2 ? 150 : 0;
        set_option(run.s.context, ASHLAR_OPTION_DIRECT_DOWNLOAD, i >= 32);
        struct tally tally = fail_in_turn(i % 2 ? JOB_ORGQR : JOB_POTRI, run, 1 + i, 61);
        expect(tally.lost == 0 && 2 * tally.recovered > tally.runs);
        set_option(run.s.context, ASHLAR_OPTION_DIRECT_DOWNLOAD, 0);
    }
}

static void getri_survives_in_the_same_way(void **state)
{
    (void)state;
    const struct arrangement arrangements[] = {alone, with_host, peers, three};
    for (int i = 0; i < repeats(8); i++) {
        struct run run = small_run(4 * i, arrangements[(i + i / 4) % COUNT(arrangements)]);
        struct tally tally = fail_in_turn(JOB_GETRI, run, 1 + i, 97);
        expect(tally.lost == 0 && 2 * tally.recovered > tally.runs);
    }
}

static void direct_downloads_forfeit_recovery_and_staged_ones_do_not(void **state)
{
    (void)state;
    for (int direct = 0; direct < 2; direct++) {
        struct run run = small_run(0, alone);
        run.kinds[0] = ARRAY_PINNED;
        set_option(run.s.context, ASHLAR_OPTION_DIRECT_DOWNLOAD, direct);
        expect_equal(fail_in_turn(JOB_POTRF, run, 1, ASHLAR_SANITIZED ? 3 : 1).lost > 0, direct);
        expect_equal(run_job(JOB_POTRF, &run), 0);
        run.failing_call = 22; /* after a warm start, and before the first download */
        expect_equal(run_job(JOB_POTRF, &run), 0);
        expect(statistic(ASHLAR_STATISTIC_GPU_FAULTS) == 1);
    }
}

static void a_fault_under_a_device_array_is_an_error(void **state)
{
    (void)state;
    const int chosen[] = {JOB_POTRF, JOB_GEQRF, JOB_POSV, JOB_GESV};
    for (int i = 0; i < COUNT(chosen); i++) {
        struct run run = small_run(4 * i, alone);
        run.s.context = streamed_context(NULL);
        set_tiles(run.s, 8, 0, 8);
        run.kinds[0] = run.kinds[1] = ARRAY_DEVICE;
        run.device = 1;
        struct tally tally = fail_in_turn(chosen[i], run, 1, ASHLAR_SANITIZED ? 7 : 2);
        expect(2 * tally.lost > tally.runs && tally.recovered == 0);
        ashlar_context_destroy(run.s.context);
    }
}

/* These work on a copy, which a failed GPU cannot take back. */
static void a_fault_while_a_device_array_visits_the_host_is_an_error(void **state)
{
    (void)state;
    for (int job = JOB_GEQP3; job <= JOB_POAPPEND; job++) {
        struct run run = small_run(4 * job, alone);
        run.kinds[0] = run.kinds[1] = ARRAY_DEVICE;
        run.device = 1;
        struct tally tally = fail_in_turn(job, run, 1, jobs[job].on_host ? 1 : 37);
        expect(2 * tally.lost > tally.runs && tally.recovered == 0);
    }
}

static void the_others_finish_and_the_context_tells_of_it(void **state)
{
    (void)state;
    struct run run = small_run(0, alone);
    expect_equal(ashlar_context_create(&run.s.context), 0);
    set_tiles(run.s, 4, 0, 4);
    set_option(run.s.context, ASHLAR_OPTION_GPUS, 6);
    int64_t failed = -1;
    const char *description = NULL;
    expect_equal(run_job(JOB_POTRF, &run), 0);
    expect_equal(ashlar_context_faults(run.s.context, &failed, &description), 0);
    expect(failed == 0 && *description == '\0');

    run.failing_call = 40;
    expect_equal(run_job(JOB_POTRF, &run), 0);
    expect_equal(statistic(ASHLAR_STATISTIC_GPU_FAULTS), 1);
    expect_equal(statistic(ASHLAR_STATISTIC_HOST_TASKS), 0);
    expect_equal(ashlar_context_faults(run.s.context, &failed, &description), 0);
    expect(failed == 2 || failed == 4);
    expect(strstr(description, failed == 2 ? "dpotrf: GPU 1: cu" : "dpotrf: GPU 2: cu") &&
           strstr(description, "went on without it"));
    ashlar_context_destroy(run.s.context);
}

static void a_dead_gpu_stops_neither_pageable_arrays_nor_pinning(void **state)
{
    (void)state;
    struct setup s = setup_number(0);
    void *pinned = NULL;
    s.context = streamed_context(NULL);
    set_tiles(s, 8, 0, 8);
    set_option(s.context, ASHLAR_OPTION_GPUS, 3);
    simulator()->fail_call(1);
    expect(driver()->free_bytes(0) == 0 && simulator()->faulted() == 1);
    check_potrf(s, dominant_matrix(s.type, 40));
    expect_equal(statistic(ASHLAR_STATISTIC_GPUS), 2);
    expect_equal(ashlar_pinned_allocate(s.context, 1000, &pinned), 0);
    ashlar_pinned_free(pinned);
    simulator()->clear_faults();
    ashlar_context_destroy(s.context);
}

/* A tall row-major panel, which the host would have cut into chunks had it been its own. */
static void the_host_has_room_for_a_gpus_tall_panel(void **state)
{
    (void)state;
    struct setup s = setup_number(0);
    s.layout = ASHLAR_ROW_MAJOR;
    set_tiles(s, 12, 4, 4);
    set_option(s.context, ASHLAR_OPTION_INNER_BLOCK, 8);
    struct dense a = random_matrix('d', 200000, 12);
    struct stored f = store('d', s.layout, a), tau = store('d', ASHLAR_COL_MAJOR, zeros(12, 1));
    for (int failing = 0; failing < 2; failing++) {
        store_into(f, a);
        simulator()->fail_call(failing ? 30 : 0);
        expect_equal(ashlar_dgeqrf(s.context, s.layout, a.rows, 12, f.data, f.ld, tau.data), 0);
        simulator()->clear_faults();
    }
    expect_equal(statistic(ASHLAR_STATISTIC_GPU_FAULTS), 1);
    struct dense r = triangle('U', part(load(f), 0, 0, 12, 12), 0);
    expect_small(error_ratio('d', product(reference_q(load(f), load(tau), 12), r), a));
}

int fault_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_factorization_survives_the_failure_of_each_call),
        cmocka_unit_test(every_routine_finishes_on_host_arrays),
        cmocka_unit_test(updates_in_integers_survive_the_failure_of_any_call),
        cmocka_unit_test(an_error_that_takes_every_gpu_leaves_the_work_to_the_host),
        cmocka_unit_test(potri_and_orgqr_survive_though_they_overwrite_their_input),
        cmocka_unit_test(getri_survives_in_the_same_way),
        cmocka_unit_test(direct_downloads_forfeit_recovery_and_staged_ones_do_not),
        cmocka_unit_test(a_fault_under_a_device_array_is_an_error),
        cmocka_unit_test(a_fault_while_a_device_array_visits_the_host_is_an_error),
        cmocka_unit_test(the_others_finish_and_the_context_tells_of_it),
        cmocka_unit_test(a_dead_gpu_stops_neither_pageable_arrays_nor_pinning),
        cmocka_unit_test(the_host_has_room_for_a_gpus_tall_panel),
    };
    return simulator() ? cmocka_run_group_tests_name("simulated faults", tests, NULL, NULL) : 0;
}
