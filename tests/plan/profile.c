/* Finding, refusing and applying profiles. profile-v1.json is a file of format version 1, which
 * every release must open whole: never edit it. */
#include "plan/profile.h"
#include "autotune/table_write.h"
#include "autotune/trials/trial.h"
#include "tools/ashlar/harness.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#define FIXTURE SOURCE_FOLDER "/tests/plan/profile-v1.json"

static const struct routine dpotrf = {FACTOR_CHOLESKY, PRECISION_D};
static const struct routine dgeqrf = {FACTOR_QR, PRECISION_D};
static const struct routine dgetrf = {FACTOR_LU, PRECISION_D};

static struct table table;

/* Writes `source`, signed for this CPU and changed by a jq filter. */
static void write_signed(const char *path, const char *source, const char *filter)
{
    char line[1024];
    snprintf(line, sizeof line,
             "mkdir -p $(dirname %s) && jq '.signature.cpu = env.CPU | %s' '%s' >%s", path, filter,
             source, path);
    expect(line, 0, "");
}

static void a_version_1_file_opens_whole(void **state)
{
    (void)state;
    char cause[CAUSE_BYTES];
    assert_true(ashlar_private_table_read(FIXTURE, &table, cause));
    assert_true(table.rates.models[0].download_rate == 9.5e9);
    assert_int_equal(table.choices[FACTOR_QR][PRECISION_D].classes[0].kernels, ASHLAR_KERNELS_BLAS);
    FILE *file = fopen("again.json", "w");
    table_write(file, &table);
    fclose(file);
    json_t *before = json_load_file(FIXTURE, 0, NULL),
           *after = json_load_file("again.json", 0, NULL);
    assert_true(json_equal(before, after));
    json_decref(before);
    json_decref(after);
}

static void a_file_as_editors_save_it_reads_the_same(void **state)
{
    (void)state;
    static struct table edited;
    char cause[CAUSE_BYTES];
    expect("{ printf '\\357\\273\\277'; jq -S --tab '.note = 1' '" FIXTURE
           "' | sed 's/$/\\r/'; } >edited.json",
           0, "");
    assert_true(ashlar_private_table_read(FIXTURE, &table, cause));
    assert_true(ashlar_private_table_read("edited.json", &edited, cause));
    assert_memory_equal(&table, &edited, sizeof table);
}

/* Each damaged file is refused with a cause, or else is a table within the ranges. */
static void random_damage_never_gives_an_unusable_table(void **state)
{
    (void)state;
    char *text = strdup(read_text(FIXTURE)), cause[CAUSE_BYTES];
    unsigned seed = 1;
    int refused = 0;
    for (int i = 0; i < 1000; i++) {
        char *place = text + rand_r(&seed) % strlen(text), old = *place;
        *place = "0-9e.\"{]x\0"[rand_r(&seed) % 10];
        write_text("p.json", text);
        *place = old;
        const bool read = ashlar_private_table_read("p.json", &table, cause);
        const struct choices *choices = &table.choices[FACTOR_CHOLESKY][PRECISION_D];
        assert_int_equal(read, !cause[0]);
        assert_true(!read || (table.rates.cores > 0 && choices->gpus.host_width >= 0 &&
                              choices->gpus.host_width <= choices->gpus.tile));
        refused += !read;
    }
    assert_in_range(refused, 500, 999);
    free(text);
}

static void info_says_why_a_profile_is_ignored(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {".signature.cpu = \"Z80\"", "is for another CPU: Z80"},
        {".version = 2", "format version 2"},
        {".format = 1", "not a machine table"},
        {".choices.dpotrf.host[0].tile = 0", "\"tile\" must be a whole number from 8 to 8192"},
        {".choices.dpotrf.host[0].tile = 72.5", "whole number"},
        {".choices.dpotrf.gpus.host_width = 65",
         "\"host_width\" must be a whole number from 0 to 64"},
        {".choices.dgeqrf.host[0].kernels = \"mmx\"", "names no kernel set"},
        {".core.gflops.d.gemm.\"48\" = -1", "\"48\" must be a number"},
        {".gpu_models = {}", "\"Simulated H100\" must be an object"},
        {"[.]", "not a machine table"}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        write_signed("p.json", FIXTURE, cases[k][0]);
        expect("ASHLAR_PROFILE=p.json ashlar info", 0, "profile    none: p.json is ");
        assert_contains(read_text("out.txt"), cases[k][1]);
    }
    expect("head -c 300 '" FIXTURE "' >p.json; ASHLAR_PROFILE=p.json ashlar info", 0, "line 11: ");
    expect("mkfifo f.json; ASHLAR_PROFILE=f.json ashlar info", 0, "not a regular file");
    expect("ASHLAR_PROFILE=absent ashlar info", 0, "absent is ignored: No such file");
    expect("ASHLAR_PROFILE=none ashlar info", 0, "none: ASHLAR_PROFILE is none");
}

#define INFO \
    "unset ASHLAR_PROFILE XDG_CONFIG_HOME; export HOME=$PWD XDG_CONFIG_DIRS=$PWD/a:$PWD/b; "

static void the_users_folder_comes_before_the_sites(void **state)
{
    (void)state;
    expect(INFO "ashlar info", 0, "/.config/ashlar holds no profile; ");
    write_signed("b/ashlar/far.json", FIXTURE, ".signature.cores = 4096");
    expect(INFO "ashlar info", 0, "/b/ashlar/far.json\n");
    write_signed("b/ashlar/near.json", FIXTURE, ".");
    write_signed("a/ashlar/foreign.json", FIXTURE, ".signature.cpu = \"Z80\"");
    expect(INFO "ashlar info", 0, "/b/ashlar/near.json\n");
    write_signed(".config/ashlar/own.json", FIXTURE, ".signature.cores = 4096");
    expect(INFO "ashlar info", 0, "/.config/ashlar/own.json\n");
    write_signed("x/ashlar/other.json", FIXTURE, ".");
    expect(INFO "XDG_CONFIG_HOME=$PWD/x ashlar info", 0, "/x/ashlar/other.json\n");
    expect(INFO "ASHLAR_PROFILE=b/ashlar ashlar info", 0, " b/ashlar/near.json\n");
}

static struct trial run_with(const char *profile, struct routine routine, int64_t n,
                             ashlar_option option, int64_t value, int64_t *kernels)
{
    struct rig rig;
    rig_open(&rig);
    assert_int_equal(ashlar_set_profile(rig.context, profile), ASHLAR_SUCCESS);
    struct setting setting = plain_setting(&rig, 0);
    OPTION(setting, NUM_THREADS) = 2;
    OPTION(setting, GPUS) = ASHLAR_AUTO;
    setting.options.value[option] = value;
    const struct trial trial = run_trial(&rig, routine, n, setting);
    ashlar_last_statistic(ASHLAR_STATISTIC_KERNELS, kernels);
    workload_check(routine.kind, &rig.workload);
    rig_close(&rig);
    return trial;
}

static void host_choices_hold_for_their_sizes_and_yield_to_options(void **state)
{
    (void)state;
    int64_t kernels;
    write_signed("p.json", FIXTURE, ".");
    assert_int_equal(run_with("p.json", dpotrf, 400, ASHLAR_OPTION_GPUS, 0, &kernels).tile, 72);
    assert_int_equal(run_with("none", dpotrf, 400, ASHLAR_OPTION_GPUS, 0, &kernels).tile, 96);
    assert_int_equal(run_with("p.json", dpotrf, 450, ASHLAR_OPTION_GPUS, 0, &kernels).tile, 96);
    assert_int_equal(run_with("p.json", dpotrf, 400, ASHLAR_OPTION_NUM_THREADS, 3, &kernels).tile,
                     96);
    assert_int_equal(run_with("p.json", dpotrf, 400, ASHLAR_OPTION_TILE, 80, &kernels).narrow_width,
                     80);
    assert_int_equal(run_with("p.json", dgeqrf, 300, ASHLAR_OPTION_GPUS, 0, &kernels).narrow_width,
                     40);
    assert_int_equal(kernels, ASHLAR_KERNELS_BLAS);
}

static void lu_follows_its_own_choices_or_else_its_rules(void **state)
{
    (void)state;
    int64_t kernels;
    write_signed("old.json", FIXTURE, ".");
    write_signed("new.json", FIXTURE, ".choices.dgetrf.host = [{size: 400, tile: 88}]");
    assert_int_equal(run_with("old.json", dgetrf, 400, ASHLAR_OPTION_GPUS, 0, &kernels).tile,
                     run_with("none", dgetrf, 400, ASHLAR_OPTION_GPUS, 0, &kernels).tile);
    assert_int_equal(run_with("new.json", dgetrf, 400, ASHLAR_OPTION_GPUS, 0, &kernels).tile, 88);
    expect("ashlar predict old.json -n 1000 --gpus 0,2 --precision dz", 0, "\nestimate   LU's");
    assert_contains(read_text("out.txt"), "\nzgetrf      2    2   1000");
    expect("ashlar predict old.json -n 1000 --method both", 0, "\ndgeqrf ");
    assert_null(strstr(read_text("out.txt"), "getrf"));
}

#ifdef SIMULATOR
static void gpus_start_at_the_tuned_size_with_the_tuned_split(void **state)
{
    (void)state;
    int64_t kernels;
    write_signed("p.json", FIXTURE, ".");
    assert_int_equal(run_with("p.json", dpotrf, 499, ASHLAR_OPTION_VERBOSE, 0, &kernels).gpus, 0);
    const struct trial trial = run_with("p.json", dpotrf, 600, ASHLAR_OPTION_VERBOSE, 0, &kernels);
    assert_true(trial.gpus == 3 && trial.tile == 64 && trial.host_width == 16);

    write_signed("p.json", FIXTURE,
                 ".signature.gpus = [\"K20\"] | .gpu_models.K20 = .gpu_models[\"Simulated H100\"]");
    assert_int_equal(run_with("p.json", dpotrf, 600, ASHLAR_OPTION_VERBOSE, 0, &kernels).gpus, 0);
    expect("ASHLAR_PROFILE=p.json ashlar info", 0, "p.json, for the host only");
}

static void the_weak_cards_profile_sends_updates_to_both_sides(void **state)
{
    (void)state;
    write_signed("p.json", SOURCE_FOLDER "/autotune/machines/weak-fp64.json",
                 ".gpu_models = {\"Simulated H100\": .gpu_models[]} | "
                 ".signature.gpus = [\"Simulated H100\"]");
    setenv("ASHLAR_GPUS", "0", 1);
    struct rig rig;
    rig_open(&rig);
    unsetenv("ASHLAR_GPUS");
    rig.cores = 16;
    assert_int_equal(ashlar_set_profile(rig.context, "p.json"), ASHLAR_SUCCESS);
    for (enum factorization_kind kind = 0; kind < FACTORIZATIONS; kind++) {
        const struct routine routine = {kind, PRECISION_D};
        const struct totals totals = run_trial(&rig, routine, 640, plain_setting(&rig, 1)).totals;
        workload_check(routine.kind, &rig.workload);
        const double host = totals.host_work[dominant_work(kind)].amount;
        const double gpu = totals.gpu_work[dominant_work(kind)].amount;
        assert_true(host > gpu / 2 && gpu > host / 2);
    }
    rig_close(&rig);
}
#endif

int main(void)
{
    setenv("CPU", ashlar_private_cpu_name(), 1);
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
#ifdef SIMULATOR
    setenv("ASHLAR_CUDA_PLUGIN", SIMULATOR, 1);
    setenv("ASHLAR_SIM_GPUS", "2", 1);
#endif
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_version_1_file_opens_whole),
        SCRATCH_TEST(a_file_as_editors_save_it_reads_the_same),
        SCRATCH_TEST(random_damage_never_gives_an_unusable_table),
        SCRATCH_TEST(info_says_why_a_profile_is_ignored),
        SCRATCH_TEST(the_users_folder_comes_before_the_sites),
        SCRATCH_TEST(host_choices_hold_for_their_sizes_and_yield_to_options),
        SCRATCH_TEST(lu_follows_its_own_choices_or_else_its_rules),
#ifdef SIMULATOR
        SCRATCH_TEST(gpus_start_at_the_tuned_size_with_the_tuned_split),
        SCRATCH_TEST(the_weak_cards_profile_sends_updates_to_both_sides),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
