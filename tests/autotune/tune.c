/* `ashlar tune`, the site script, and the check that every trial's factors can be put to. */
#include "autotune/trials/trial.h"
#include "tools/ashlar/harness.h"
#include "tools/common/progress.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define AT_HOME "unset ASHLAR_PROFILE; export XDG_CONFIG_HOME=$PWD/config; "
#define SITE_SCRIPT "'" SOURCE_FOLDER "/autotune/ashlar-tune-site' "

static void the_library_and_the_predictor_take_what_tune_wrote(void **state)
{
    (void)state;
    expect(AT_HOME "ashlar tune --allow-busy --seconds 2", 0, "cgeqrf     ssrfb reaches");
    assert_contains(read_text("out.txt"), "cgetrf     gemm reaches");
    expect(AT_HOME "ashlar info | grep \"^profile *$(echo $PWD/config/ashlar/*.json)$\"", 0, "");
    expect("ashlar predict config/ashlar/*.json -n 2000 --precision sdcz", 0, "0 of the table's");
    assert_null(strstr(read_text("out.txt"), "estimate"));
    expect(AT_HOME "ashlar tune --allow-busy --sweep 100 --method lu", 0, "dgetrf     n = 100: ");
    expect(AT_HOME "ashlar tune --allow-busy --sweep 100 --method qr", 0, "against the best of");
}

static void tuning_one_routine_keeps_the_others(void **state)
{
    (void)state;
    expect(
        "ashlar tune --allow-busy --seconds 1 --precision s -o p.json && cp p.json first.json && "
        "ashlar tune --allow-busy --seconds 1 --precision d --method qr -o p.json && "
        "jq -se '.[0].core.gflops.s == .[1].core.gflops.s and .[1].core.gflops.d.ssrfb' "
        "first.json p.json",
        0, "true");
}

static void lu_measures_the_updates_only_if_cholesky_has_not(void **state)
{
    (void)state;
    expect("tune() { ashlar tune --allow-busy --seconds 1 --precision d \"$@\"; }; "
           "tune --method both -o p.json && cp p.json first.json && tune --method lu -o p.json && "
           "jq -se 'map(.core.gflops.d) | .[0] == (.[1] | del(.getrf)) and .[1].getrf != null' "
           "first.json p.json && tune --method lu -o lu.json && "
           "ashlar predict lu.json --method lu -n 1000",
           0, "dgetrf  ");
    assert_null(strstr(read_text("out.txt"), "estimate"));
}

static void an_interrupt_leaves_the_old_profile_whole(void **state)
{
    (void)state;
    write_text("p.json", "old");
    write_text("out.txt", "");
    const pid_t process = start("exec ashlar tune --allow-busy -o p.json");
    for (int i = 0; i < 30000 && !strstr(read_text("out.txt"), "at most"); i++)
        usleep(1000);
    kill(process, SIGINT);
    assert_int_equal(finish(process), -SIGINT);
    assert_string_equal(read_text("p.json"), "old");
    assert_int_equal(hidden_file_size(), -1);
}

static void bad_usage_is_refused_before_any_work(void **state)
{
    (void)state;
    expect("ashlar tune -o absent/p.json", 2, "absent/p.json: cannot write");
    expect("touch file; ashlar tune -o file/folder", 2, "cannot make the folder");
    expect("ashlar tune --precision q", 2, "--precision is 'q'");
    expect("ashlar tune --method svd", 2, "--method is 'svd'");
    expect("ashlar tune --seconds 0", 2, "--seconds is '0'");
    expect("env -u HOME -u XDG_CONFIG_HOME -u ASHLAR_PROFILE ashlar tune", 2, "give one with -o");
}

static void a_busy_core_is_refused_and_the_old_profile_stays(void **state)
{
    (void)state;
    write_text("p.json", "old");
    expect_beside_a_busy_program("ashlar tune --seconds 2 -o p.json", 2, "other programs keep");
    assert_string_equal(read_text("p.json"), "old");
}

static double busy_from, busy_seconds, busy_cores;

static double made_up_load(const cpu_set_t *cpus)
{
    (void)cpus;
    return busy_cores * fmin(now() - busy_from, busy_seconds);
}

/* How many times one trial ran, on 4 cores of which others took some for a while. */
static int runs_beside(double cores, double seconds, int threads)
{
    struct rig rig;
    rig_open(&rig);
    busy_from = now(), busy_seconds = seconds, busy_cores = cores;
    const struct reading first = {busy_from, 0};
    rig.watch =
        (struct watch){made_up_load, .cores = 4, .patience = 60, .older = first, .newer = first};
    struct setting setting = plain_setting(&rig, 0);
    OPTION(setting, NUM_THREADS) = threads;
    OPTION(setting, VERBOSE) = 1;
    const int saved = dup(STDERR_FILENO), log = creat("log", 0600);
    dup2(log, STDERR_FILENO);
    run_trial(&rig, (struct routine){FACTOR_CHOLESKY, PRECISION_D}, 60, setting);
    dup2(saved, STDERR_FILENO);
    close(saved), close(log);
    rig_close(&rig);
    int runs = 0;
    for (const char *line = read_text("log"); (line = strstr(line, "ashlar: dpotrf")); line++)
        runs++;
    return runs;
}

static void a_trial_is_run_again_only_if_others_took_its_cores(void **state)
{
    (void)state;
    assert_int_equal(runs_beside(4, 0.8, 4), 2);
    assert_int_equal(runs_beside(0.3, INFINITY, 4), 1);
    assert_int_equal(runs_beside(2, INFINITY, 2), 1);
}

/* Stand-ins for Slurm's commands, which show only that the script asks for the right jobs. g1 keeps
 * 4 of its CPUs for the system. */
static void write_slurm(const char *nodes)
{
    write_text("nodes", nodes);
    write_text("sinfo", "#!/bin/sh\ncat nodes\n");
    write_text("scontrol", "#!/bin/sh\ncase $* in *g1) echo 'CPUEfctv=60 CPUTot=64'; esac\n");
    write_text("srun", "#!/bin/sh\necho \"$@\" >>jobs\ncase $* in *=$BROKEN\\ *) exit 1; esac\n");
    expect("chmod +x sinfo scontrol srun", 0, "");
}

static void the_site_script_tunes_one_node_of_each_type(void **state)
{
    (void)state;
    expect(SITE_SCRIPT "site --allow-busy --seconds 1 --precision d >/dev/null && ls site", 0,
           ".json");
    write_slurm("c1|cpu|up|idle|(null)|64|2|256000|zen\n"
                "c1|debug|up|idle|(null)|64|2|256000|zen\n"
                "c2|cpu|up|idle|(null)|64|2|256000|zen\n"
                "g1|gpu|up|mixed|gpu:a100:4(S:0,1),gpu:t4:1,shard:8|64|2|256000|zen\n");
    expect("PATH=$PWD:$PATH " SITE_SCRIPT "--slurm site --quick; wc -l <jobs", 0, "2\n");
    assert_contains(read_text("jobs"), "--cpus-per-task=64 --partition=cpu --nodelist=c1 ");
    assert_contains(read_text("jobs"),
                    "--cpus-per-task=60 --partition=gpu --nodelist=g1 --gres=gpu:5 ");
    assert_contains(read_text("jobs"), "/site/ --quick\n");
    expect("BROKEN=g1 PATH=$PWD:$PATH " SITE_SCRIPT "--slurm site", 1, "g1 failed");
}

static void the_site_script_skips_nodes_that_cannot_run_and_ends_its_waits(void **state)
{
    (void)state;
    write_slurm("c1|cpu|up|drained|(null)|64|2|256000|zen\n"
                "c2|cpu|up|idle*|(null)|64|2|256000|zen\n"
                "c3|cpu|up|allocated|(null)|64|2|256000|zen\n"
                "c4|old|down|idle|(null)|64|2|256000|zen\n"
                "c4|cpu|up|idle~|(null)|64|2|256000|zen\n"
                "d1|cpu|up|down*|(null)|32|1|128000|old\n");
    expect("PATH=$PWD:$PATH " SITE_SCRIPT "--slurm site 2>&1 && wc -l <jobs", 0, "\n1\n");
    assert_contains(read_text("out.txt"), "skipping c1: it is drained\n");
    assert_contains(read_text("out.txt"), "skipping c2: it is idle*\n");
    assert_contains(read_text("out.txt"), "no node like d1 can run a job");
    assert_contains(read_text("jobs"), "--partition=cpu --nodelist=c4 ");
    assert_contains(read_text("jobs"), "--immediate=3600 ");
    expect("SLURM_IMMEDIATE=5 PATH=$PWD:$PATH " SITE_SCRIPT "--slurm site && cat jobs", 0,
           "--immediate=5 ");
    write_slurm("d1|cpu|up|draining|(null)|32|1|128000|old\n");
    expect("PATH=$PWD:$PATH " SITE_SCRIPT "--slurm site", 2, "no working node");
}

static int check_in_child(struct rig *rig, struct routine routine)
{
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        close(STDERR_FILENO);
        workload_check(routine.kind, &rig->workload);
        _exit(0);
    }
    return finish(child);
}

static void the_check_passes_right_factors_and_fails_spoilt_ones(void **state)
{
    (void)state;
    struct rig rig;
    rig_open(&rig);
    for (int r = 0; r < FACTORIZATIONS * PRECISIONS; r++) {
        const struct routine routine = {r / PRECISIONS, r % PRECISIONS};
        const int64_t bytes = element_bytes(routine.precision);
        run_trial(&rig, routine, 60, plain_setting(&rig, 0));
        assert_int_equal(check_in_child(&rig, routine), 0);
        memset(rig.workload.a + (20 * 60 + 40) * bytes, 0, bytes);
        assert_int_equal(check_in_child(&rig, routine), 1);
    }
    rig_close(&rig);
}

/* Or else the trials would not time the exchanges. */
static void the_trials_of_lu_exchange_nearly_every_row(void **state)
{
    (void)state;
    struct rig rig;
    rig_open(&rig);
    run_trial(&rig, (struct routine){FACTOR_LU, PRECISION_D}, 200, plain_setting(&rig, 0));
    const int64_t *ipiv = rig.workload.scalars;
    int exchanges = 0;
    for (int k = 0; k < 200; k++)
        exchanges += ipiv[k] != k + 1;
    assert_in_range(exchanges, 150, 199);
    rig_close(&rig);
}

#ifdef SIMULATOR
static void gpus_get_rates_and_a_split(void **state)
{
    (void)state;
    expect("export ASHLAR_CUDA_PLUGIN='" SIMULATOR "' ASHLAR_SIM_GPUS=2 ASHLAR_GPUS=all; "
           "ashlar tune --allow-busy --seconds 3 --precision d -o p.json >/dev/null && "
           "ASHLAR_PROFILE=p.json ashlar info | grep 'p.json$' && "
           "ashlar predict p.json -n 2000 --gpus 2 | grep 'GPU 1: ' && "
           "jq -e '.gpu_models[].gflops.d.getrf and (.choices | .dpotrf.gpus.tile and "
           ".dgeqrf.gpus.tile and .dgetrf.gpus.tile)' p.json",
           0, "true");
}
#endif

int main(void)
{
    setenv("ASHLAR_GPUS", "none", 1);
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_library_and_the_predictor_take_what_tune_wrote),
        SCRATCH_TEST(tuning_one_routine_keeps_the_others),
        SCRATCH_TEST(lu_measures_the_updates_only_if_cholesky_has_not),
        SCRATCH_TEST(an_interrupt_leaves_the_old_profile_whole),
        SCRATCH_TEST(bad_usage_is_refused_before_any_work),
        SCRATCH_TEST(a_busy_core_is_refused_and_the_old_profile_stays),
        SCRATCH_TEST(a_trial_is_run_again_only_if_others_took_its_cores),
        SCRATCH_TEST(the_site_script_skips_nodes_that_cannot_run_and_ends_its_waits),
        SCRATCH_TEST(the_site_script_tunes_one_node_of_each_type),
        SCRATCH_TEST(the_check_passes_right_factors_and_fails_spoilt_ones),
        SCRATCH_TEST(the_trials_of_lu_exchange_nearly_every_row),
#ifdef SIMULATOR
        SCRATCH_TEST(gpus_get_rates_and_a_split),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
