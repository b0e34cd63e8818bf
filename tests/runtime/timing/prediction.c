/* The virtual clock, and what it says of the schedule and of the tuner's search. Nothing here is
 * timed: every figure is a prediction, and the same in every run. */
#include "autotune/gpu_search.h"
#include "autotune/probe.h"
#include "tools/ashlar/harness.h"

#include <stdlib.h>

#define MACHINES SOURCE_FOLDER "/autotune/machines/"

static const struct routine routines[] = {
    {FACTOR_CHOLESKY, PRECISION_D}, {FACTOR_QR, PRECISION_D}, {FACTOR_LU, PRECISION_D}};

static struct table table;
static struct rig rig;

static void open_machine(const char *path)
{
    char cause[CAUSE_BYTES];
    if (!ashlar_private_table_read(path, &table, cause))
        fail_msg("%s: %s", path, cause);
    rig_open_predicted(&rig, &table);
}

static int close_machine(void **state)
{
    (void)state;
    rig_close(&rig);
    return 0;
}

static void assert_between(double value, double least, double most)
{
    if (!(value >= least && value <= most))
        fail_msg("%g is not from %g to %g", value, least, most);
}

static double seconds_with(struct routine routine, int64_t n, uint64_t gpus, int64_t tile,
                           int64_t host_width)
{
    struct setting setting = plain_setting(&rig, gpus);
    OPTION(setting, TILE) = tile;
    OPTION(setting, HOST_WIDTH) = host_width;
    return run_trial(&rig, routine, n, setting).totals.wall;
}

static void set_all_rates(struct processor *processor, double rate)
{
    for (int work = 0; work < ARITHMETIC_KINDS; work++)
        processor->curves[PRECISION_D][work] = (struct curve){1, {{1, rate}}};
}

static void times_follow_from_flops_bytes_and_overhead(void **state)
{
    (void)state;
    open_machine(MACHINES "h100.json");
    struct processor *gpu = &table.rates.models[0];
    rig.cores = 1;
    table.rates.core.copy_rate = table.rates.task_seconds = gpu->latency = 0;
    set_all_rates(&table.rates.core, 1e9);
    assert_between(seconds_with(routines[0], 3000, 0, 100, ASHLAR_AUTO), 8.99, 9.01);
    assert_between(seconds_with((struct routine){FACTOR_CHOLESKY, PRECISION_Z}, 3000, 0, 100, -1),
                   35.9, 36.1);

    /* One tile goes up, is factored and comes down. */
    set_all_rates(gpu, 1e9);
    gpu->upload_rate = 8e6;
    gpu->download_rate = 4e6;
    assert_between(seconds_with(routines[0], 500, 1, 500, 0), 0.79, 0.793);
    gpu->latency = 1;
    assert_between(seconds_with(routines[0], 500, 1, 500, 0), 1.54, 3.8);

    table.rates.task_seconds = 1;
    assert_between(seconds_with(routines[0], 10, 0, 10, ASHLAR_AUTO), 1, 1.001);
}

static void the_virtual_clock_runs_the_same_tasks_as_the_real_one(void **state)
{
    (void)state;
    open_machine(MACHINES "paper-fermi.json");
    struct rig real;
    rig_open(&real);
    struct setting setting = plain_setting(&rig, real.gpus & 5); /* a table knows of no peers */
    OPTION(setting, NUM_THREADS) = 4;
    OPTION(setting, TILE) = 48;
    OPTION(setting, HOST_WIDTH) = 16;
    for (size_t r = 0; r < COUNT(routines); r++) {
        const struct trial predicted = run_trial(&rig, routines[r], 301, setting);
        const struct trial measured = run_trial(&real, routines[r], 301, setting);
        workload_check(routines[r].kind, &real.workload);
        assert_int_equal(predicted.gpus, measured.gpus);
        for (int work = 0; work < WORK_KINDS; work++) {
            assert_int_equal(predicted.totals.host_work[work].tasks,
                             measured.totals.host_work[work].tasks);
            assert_int_equal(predicted.totals.gpu_work[work].tasks,
                             measured.totals.gpu_work[work].tasks);
        }
    }
    rig_close(&real);
}

static double kernel_bound(struct routine routine, int cores, int gpus)
{
    const enum work work = dominant_work(routine.kind);
    return cores * top_rate(curve_of(&table.rates.core, routine.precision, work)) +
           gpus * top_rate(curve_of(&table.rates.models[0], routine.precision, work));
}

static void the_papers_machine_passes_the_papers_share_with_a_balanced_load(void **state)
{
    (void)state;
    open_machine(MACHINES "paper-fermi.json");
    assert_between(kernel_bound(routines[0], 9, 3), 1002e9, 1003e9);
    for (size_t r = 0; r < COUNT(routines); r++) {
        const struct totals t = run_trial(&rig, routines[r], 34560, plain_setting(&rig, 7)).totals;
        assert_between(routine_flops(routines[r], 34560) / t.wall / kernel_bound(routines[r], 9, 3),
                       0.89, 1);
        double most = t.busiest_thread, sum = t.host.kernels + t.host.copies;
        for (int g = 0; g < 3; g++) {
            most = fmax(most, t.gpus[g].kernels);
            sum += t.gpus[g].kernels;
        }
        assert_between(most / (sum / 12), 1, 1.05);
    }
}

static void a_weak_card_and_the_cores_together_beat_either_by_half(void **state)
{
    (void)state;
    open_machine(MACHINES "weak-fp64.json");
    for (size_t r = 0; r < COUNT(routines); r++) {
        double alone = seconds_with(routines[r], 20000, 0, ASHLAR_AUTO, ASHLAR_AUTO);
        for (int64_t tile = 256; tile <= 2048; tile *= 2)
            alone = fmin(alone, seconds_with(routines[r], 20000, 1, tile, 0));
        assert_between(alone / seconds_with(routines[r], 20000, 1, ASHLAR_AUTO, ASHLAR_AUTO), 1.5,
                       2);
    }
}

static void sixty_four_cores_reach_85_percent(void **state)
{
    (void)state;
    open_machine(MACHINES "weak-fp64.json");
    rig.cores = 64;
    for (size_t r = 0; r < COUNT(routines); r++)
        assert_between(routine_flops(routines[r], 20000) / kernel_bound(routines[r], 64, 0) /
                           seconds_with(routines[r], 20000, 0, ASHLAR_AUTO, ASHLAR_AUTO),
                       0.85, 1);
}

/* The cost of a task is about twice what the benchmark measures. */
static void a_hundred_and_twenty_eight_cores_reach_75_percent(void **state)
{
    (void)state;
    open_machine(MACHINES "h100.json");
    rig.cores = 128;
    table.rates.task_seconds = 2e-6;
    for (size_t r = 0; r < COUNT(routines); r++)
        assert_between(routine_flops(routines[r], 30000) / kernel_bound(routines[r], 128, 0) /
                           seconds_with(routines[r], 30000, 0, ASHLAR_AUTO, ASHLAR_AUTO),
                       0.75, 1);
}

/* It has 104 columns of tiles. With a tile set, no update is cut. */
static void qr_gains_from_more_cores_than_it_has_columns(void **state)
{
    (void)state;
    open_machine(MACHINES "h100.json");
    rig.cores = 128;
    struct setting uncut = plain_setting(&rig, 0);
    OPTION(uncut, TILE) = 384;
    OPTION(uncut, NARROW_WIDTH) = 48;
    assert_between(seconds_with(routines[1], 5000, 0, ASHLAR_AUTO, ASHLAR_AUTO) /
                       run_trial(&rig, routines[1], 5000, uncut).totals.wall,
                   0, 0.8);
}

/* Or else a profile, and the tuner's trials, would lose to having none. */
static void the_usual_tile_is_as_fast_from_a_profile(void **state)
{
    (void)state;
    open_machine(MACHINES "h100.json");
    const struct trial usual = run_trial(&rig, routines[0], 8000, plain_setting(&rig, 0));
    struct setting tried = plain_setting(&rig, 0);
    OPTION(tried, TILE) = usual.tile;
    tried.tile_is_advice = true;
    assert_between(run_trial(&rig, routines[0], 8000, tried).totals.wall / usual.totals.wall, 0.999,
                   1.001);

    struct choices *choices = &table.choices[FACTOR_CHOLESKY][PRECISION_D];
    choices->class_count = 1;
    choices->classes[0] =
        (struct host_choice){8000, usual.tile, usual.tile, ASHLAR_AUTO, ASHLAR_AUTO};
    assert_between(seconds_with(routines[0], 8000, 0, ASHLAR_AUTO, ASHLAR_AUTO) / usual.totals.wall,
                   0.999, 1.001);
}

static double seconds_within(struct routine routine, int64_t n, int64_t cap)
{
    struct setting setting = plain_setting(&rig, 1);
    OPTION(setting, GPU_MEMORY) = cap;
    OPTION(setting, GPU_PRODUCTS) = ASHLAR_PRODUCTS_FLOAT;
    return run_trial(&rig, routine, n, setting).totals.wall;
}

/* Each way takes over a third as long as the kernels do. */
static void an_h100_computes_while_columns_go_up_and_come_down(void **state)
{
    (void)state;
    open_machine(MACHINES "h100.json");
    for (enum array_kind array = ARRAY_PAGEABLE; array <= ARRAY_PINNED; array++) {
        struct setting setting = plain_setting(&rig, 1);
        setting.array = array;
        const struct totals t = run_trial(&rig, routines[0], 32768, setting).totals;
        assert_between(fmin(t.gpus[0].upload, t.gpus[0].download) / t.gpus[0].kernels, 0.34, 1);
        assert_between(t.gpus[0].kernels / t.wall, 0.93, 1);
    }
}

static void an_h100_keeps_its_rate_with_a_quarter_of_the_matrix(void **state)
{
    (void)state;
    open_machine(MACHINES "h100.json");
    const int64_t n = 65536;
    for (size_t r = 0; r < COUNT(routines); r++)
        assert_between(seconds_within(routines[r], n, ASHLAR_AUTO) /
                           seconds_within(routines[r], n, n * n * 8 / 4),
                       0.9, 1);

    /* The residues take room from the columns, and integers still beat doubles that have it all. */
    struct setting setting = plain_setting(&rig, 1);
    OPTION(setting, GPU_MEMORY) = n * n * 8 / 2;
    assert_true(run_trial(&rig, routines[0], n, setting).totals.wall <
                seconds_within(routines[0], n, ASHLAR_AUTO));
}

static struct trial on_the_device(struct routine routine, int64_t n, int64_t tile, unsigned off)
{
    struct setting setting = plain_setting(&rig, 1);
    OPTION(setting, TILE) = tile;
    setting.array = ARRAY_DEVICE;
    setting.methods_off = off;
    return run_trial(&rig, routine, n, setting);
}

static void a_blocked_qr_with_cusolvers_panels_has_its_published_rates(void **state)
{
    (void)state;
    const double published[] = {1.1e12, 3.0e12, 7.5e12, 16.1e12, 28.9e12};
    open_machine(MACHINES "h100.json");
    for (int64_t i = 0, n = 2048; i < 5; i++, n *= 2) {
        const double seconds = on_the_device(routines[1], n, 512, FAST_PANELS).totals.wall;
        assert_between(routine_flops(routines[1], n) / seconds / published[i], 0.87, 1.06);
        assert_true(on_the_device(routines[1], n, ASHLAR_AUTO, 0).totals.wall < seconds);
    }
}

static void a_blocked_lu_has_cusolvers_published_rate(void **state)
{
    (void)state;
    open_machine(MACHINES "h100.json");
    for (int64_t tile = 512; tile <= 8192; tile *= 16)
        assert_between(routine_flops(routines[2], 8192) / 9.1e12 /
                           on_the_device(routines[2], 8192, tile, 0).totals.wall,
                       0.95, 1.05);
}

static void the_probe_gives_back_the_rates_of_lus_panels(void **state)
{
    (void)state;
    open_machine(MACHINES "h100.json");
    const struct curve *given = &table.rates.models[0].curves[PRECISION_D][WORK_GETRF];
    struct processor *found = calloc(1, sizeof *found);
    probe_gpu(&rig, routines[2], 0, 1, found);
    for (int tile = 256; tile <= 4096; tile *= 2)
        assert_between(rate_at(&found->curves[PRECISION_D][WORK_GETRF], tile) /
                           rate_at(given, tile),
                       0.97, 1.03);
    free(found);
}

static void unasked_integers_go_by_the_card_and_the_order(void **state)
{
    const char *const paths[] = {MACHINES "h100.json", MACHINES "rtx5080.json"};
    for (int weak = 0; weak < 2; weak++) {
        open_machine(paths[weak]);
        memset(table.choices, 0, sizeof table.choices);
        for (int64_t n = 1024; n <= 32768; n *= 2)
            assert_int_equal(on_the_device(routines[0], n, ASHLAR_AUTO, 0).integer_tasks > 0,
                             n >= (weak ? 2048 : 32768));
        if (!weak)
            close_machine(state);
    }
}

/* With these rates the rule from the attributes would choose otherwise. */
static void the_search_races_integers_against_doubles(void **state)
{
    (void)state;
    open_machine(MACHINES "h100.json");
    struct curve *integers = &table.rates.models[0].curves[PRECISION_D][WORK_INTEGER];
    *integers = (struct curve){1, {{1, 120e12}}};
    search_gpus(&rig, routines[0], 8192, 1);
    assert_true(on_the_device(routines[0], 8192, ASHLAR_AUTO, 0).integer_tasks > 0);
    *integers = (struct curve){1, {{65536, 200e12}}};
    search_gpus(&rig, routines[0], 30000, 1);
    assert_int_equal(on_the_device(routines[0], 30000, ASHLAR_AUTO, 0).integer_tasks, 0);
}

static void unequal_gpus_are_about_equally_busy(void **state)
{
    (void)state;
    open_machine(MACHINES "paper-fermi.json");
    struct processor *slow = &table.rates.models[table.rates.model_count++];
    *slow = table.rates.models[0];
    table.rates.model_of[2] = 1;
    for (int work = 0; work < ARITHMETIC_KINDS; work++)
        for (int i = 0; i < CURVE_POINTS; i++)
            slow->curves[PRECISION_D][work].points[i].rate /= 3;
    for (size_t r = 0; r < COUNT(routines); r++) {
        const struct totals t = run_trial(&rig, routines[r], 30000, plain_setting(&rig, 7)).totals;
        assert_between(t.gpus[2].kernels / t.gpus[0].kernels, 0.85, 1.15);
    }
}

/* The bits of a result follow from its tiles. */
static void with_a_tile_set_the_thread_count_changes_no_width(void **state)
{
    (void)state;
    open_machine(MACHINES "h100.json");
    struct setting setting = plain_setting(&rig, 0);
    OPTION(setting, TILE) = 384;
    const int64_t narrow = run_trial(&rig, routines[1], 6000, setting).narrow_width;
    OPTION(setting, NUM_THREADS) = 200;
    assert_int_equal(run_trial(&rig, routines[1], 6000, setting).narrow_width, narrow);
}

static void the_probe_finds_the_tile_at_which_the_kernel_saturates(void **state)
{
    (void)state;
    open_machine(MACHINES "h100.json");
    struct processor *gpu = &table.rates.models[0], *found = calloc(1, sizeof *found);
    for (size_t r = 0; r <= FACTOR_QR; r++) { /* LU takes Cholesky's curve */
        const enum work work = dominant_work(routines[r].kind);
        const double knee = r ? 384 : 1536;
        gpu->curves[PRECISION_D][work] = (struct curve){2, {{128, 1e12}, {knee, 5e12}}};
        probe_gpu(&rig, routines[r], 0, 1, found);
        assert_int_equal(saturating_size(&found->curves[PRECISION_D][work]), knee);
        assert_between(top_rate(&found->curves[PRECISION_D][work]), 4.95e12, 5.05e12);
        assert_between(found->download_rate, 49e9, 51e9);
    }
    free(found);
}

static void assert_search_matches_sweep(const char *path, int64_t n)
{
    open_machine(path);
    for (size_t r = 0; r < COUNT(routines); r++) {
        double best = INFINITY;
        for (const int64_t *tile = gpu_tiles + 2; *tile && 4 * *tile * count_gpus(rig.gpus) <= n;
             tile++)
            for (int64_t width = 0; 8 * width <= 5 * *tile; width += max64(8, *tile / 512 * 8))
                best = fmin(best, seconds_with(routines[r], n, rig.gpus, *tile, width));
        search_gpus(&rig, routines[r], n, 1);
        assert_between(seconds_with(routines[r], n, rig.gpus, ASHLAR_AUTO, ASHLAR_AUTO) / best, 0.9,
                       1.01);
    }
}

static void the_search_finds_the_optimum_of_a_sweep(void **state)
{
    assert_search_matches_sweep(MACHINES "paper-fermi.json", 12000);
    close_machine(state);
    assert_search_matches_sweep(MACHINES "weak-fp64.json", 8000);
    close_machine(state);
    assert_search_matches_sweep(MACHINES "h100.json", 16000);
    assert_int_equal(table.choices[FACTOR_CHOLESKY][PRECISION_D].gpus.host_width, 0);
}

static void a_gpu_behind_a_slow_link_is_left_out(void **state)
{
    (void)state;
    open_machine(MACHINES "weak-fp64.json");
    table.rates.models[0].upload_rate = 1e7;
    set_all_rates(&table.rates.models[0], 1e11);
    search_gpus(&rig, routines[0], 6000, 1);
    struct setting automatic = plain_setting(&rig, 0);
    OPTION(automatic, GPUS) = ASHLAR_AUTO;
    assert_int_equal(run_trial(&rig, routines[0], 20000, automatic).gpus, 0);
    assert_int_equal(run_trial(&rig, routines[1], 20000, automatic).gpus, 1);
}

static double host_share(int cores, uint64_t gpus)
{
    rig.cores = cores;
    const struct trial trial = run_trial(&rig, routines[0], 12000, plain_setting(&rig, gpus));
    assert_int_equal(trial.gpus, gpus);
    return (double)trial.host_width / (double)trial.tile;
}

static void a_job_with_fewer_cores_or_gpus_derives_its_own_share(void **state)
{
    (void)state;
    open_machine(MACHINES "paper-fermi.json");
    assert_between(host_share(12, 7), 0.08, 0.11); /* 9 cores of 10.7 beside 3 GPUs of 302 */
    assert_between(host_share(12, 2), 0.26, 0.30); /* 11 beside 1 */
    assert_between(host_share(4, 1), 0.08, 0.11);  /* 3 beside 1 */
}

static void the_command_labels_its_output_and_names_bad_input(void **state)
{
    (void)state;
    setenv("M", MACHINES "paper-fermi.json", 1);
    expect("ASHLAR_TRACE=t.json ashlar predict $M -n 6000 --gpus 0,3", 0, "PREDICTION");
    assert_contains(read_text("out.txt"), " predicted\n        GPU 0: ");
    expect("jq -r '.traceEvents[].name' t.json | sort -u", 0, "dgeqrf (prediction)");
    assert_contains(read_text("out.txt"), "\ndgetrf (prediction)");
    assert_contains(read_text("out.txt"), "\nGESSM");
    expect("ASHLAR_GPU_MEMORY=1M ashlar predict $M -n 6000 --gpus 1", 0, "GPUs are too small");
    expect("ashlar predict $M -n 6000 --array device", 0, " 0% copies");
    expect("ashlar predict $M --array disk", 2, "--array is 'disk'");
    expect("ashlar predict $M -n 1,2,50 --gpus 0,1 --precision sdcz", 0, "cgeqrf");
    expect("ashlar predict $M --gpus 4", 2, "--gpus is 4, but");
    expect("ashlar predict $M -n 200001", 2, "from 1 to 200000");
    expect("ashlar predict absent.json", 2, "absent.json: No such file");
    expect("jq 'del(.core.gflops.d.trsm)' $M >m.json; ashlar predict m.json", 2,
           "lacks a rate that dpotrf needs");
}

#define MACHINE_TEST(test) cmocka_unit_test_teardown(test, close_machine)

int main(void)
{
#ifdef SIMULATOR
    setenv("ASHLAR_CUDA_PLUGIN", SIMULATOR, 1);
    setenv("ASHLAR_SIM_GPUS", "3", 1);
#else
    setenv("ASHLAR_GPUS", "none", 1);
#endif
    const struct CMUnitTest tests[] = {
        MACHINE_TEST(times_follow_from_flops_bytes_and_overhead),
        MACHINE_TEST(the_virtual_clock_runs_the_same_tasks_as_the_real_one),
        MACHINE_TEST(the_papers_machine_passes_the_papers_share_with_a_balanced_load),
        MACHINE_TEST(a_weak_card_and_the_cores_together_beat_either_by_half),
        MACHINE_TEST(sixty_four_cores_reach_85_percent),
        MACHINE_TEST(the_usual_tile_is_as_fast_from_a_profile),
        MACHINE_TEST(a_hundred_and_twenty_eight_cores_reach_75_percent),
        MACHINE_TEST(qr_gains_from_more_cores_than_it_has_columns),
        MACHINE_TEST(an_h100_computes_while_columns_go_up_and_come_down),
        MACHINE_TEST(an_h100_keeps_its_rate_with_a_quarter_of_the_matrix),
        MACHINE_TEST(a_blocked_qr_with_cusolvers_panels_has_its_published_rates),
        MACHINE_TEST(a_blocked_lu_has_cusolvers_published_rate),
        MACHINE_TEST(the_probe_gives_back_the_rates_of_lus_panels),
        MACHINE_TEST(unasked_integers_go_by_the_card_and_the_order),
        MACHINE_TEST(the_search_races_integers_against_doubles),
        MACHINE_TEST(unequal_gpus_are_about_equally_busy),
        MACHINE_TEST(with_a_tile_set_the_thread_count_changes_no_width),
        MACHINE_TEST(the_probe_finds_the_tile_at_which_the_kernel_saturates),
        MACHINE_TEST(the_search_finds_the_optimum_of_a_sweep),
        MACHINE_TEST(a_gpu_behind_a_slow_link_is_left_out),
        MACHINE_TEST(a_job_with_fewer_cores_or_gpus_derives_its_own_share),
        SCRATCH_TEST(the_command_labels_its_output_and_names_bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
