#include "tools/ashlar/commands/commands.h"

#include "autotune/host_search.h"
#include "autotune/table_write.h"
#include "autotune/tuner.h"
#include "plan/profile.h"
#include "tools/ashlar/scaling/results.h"
#include "tools/common/failure.h"
#include "tools/common/output_file.h"
#include "tools/common/report.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { FULL_SECONDS = 500, QUICK_SECONDS = 45, SWEEP_ROUNDS = 5 };

struct request {
    const char *output;
    struct routines routines;
    double seconds;
    struct list sweep;
    bool allow_busy;
};

static struct request parse(int argc, char **argv)
{
    struct request request = {0};
    const char *precisions = NULL, *method = "all";
    int64_t seconds = 0;
    bool quick = false;
    const struct parameter parameters[] = {
        {"quick", .flag = &quick},
        {"seconds", .number = &seconds, .least = 1, .most = 86400},
        {"output", 'o', .text = &request.output},
        {"precision", .text = &precisions},
        {"method", .text = &method},
        {"sweep", .list = &request.sweep, .least = 96, .most = LARGEST_ORDER},
        {"allow-busy", .flag = &request.allow_busy},
        {0}};
    read_options(&tune_subcommand, argc, argv, parameters, 0, 0);
    request.seconds = seconds ? (double)seconds : quick ? QUICK_SECONDS : FULL_SECONDS;
    const char *usual = request.sweep.count ? "d" : "sdcz";
    request.routines = chosen_routines(precisions ? precisions : usual, method);
    return request;
}

/* The machine's text in lower case, with a hyphen for each run of other characters. */
static void add_file_name(char path[static PATH_MAX], const struct table *table)
{
    char text[MACHINE_TEXT_BYTES], name[200];
    size_t length = 0, used = strlen(path);
    for (const char *c = machine_text(&table->rates, text); *c && length < sizeof name - 1; c++)
        if (isalnum((unsigned char)*c) || (length && name[length - 1] != '-'))
            name[length++] = (char)(isalnum((unsigned char)*c) ? tolower(*c) : '-');
    length -= length && name[length - 1] == '-';
    if (snprintf(path + used, PATH_MAX - used, "%s%.*s.json", path[used - 1] == '/' ? "" : "/",
                 (int)length, name) >= (int)(PATH_MAX - used))
        fail(EXIT_BAD_INPUT, "the profile's path is too long");
}

/* A path that is yet to be made is a file if it ends in .json, and otherwise a folder. */
static void choose_path(const char *named, const struct table *table, char path[static PATH_MAX])
{
    if (named ? !*named || snprintf(path, PATH_MAX, "%s", named) >= PATH_MAX
              : !ashlar_private_profile_place(path))
        fail(EXIT_BAD_INPUT, "there is no folder for the profile: give one with -o, or set HOME");
    struct stat file;
    const char *dot = strrchr(path, '.');
    if (stat(path, &file) == 0 ? S_ISDIR(file.st_mode) : !dot || strcmp(dot, ".json") != 0) {
        make_folder(path);
        add_file_name(path, table);
    }
}

/* Routines that this run leaves out keep their results. */
static void adopt_earlier(const char *path, struct table *table)
{
    char cause[CAUSE_BYTES];
    struct table *earlier = allocate(1, sizeof *earlier);
    if (ashlar_private_table_read(path, earlier, cause) && same_signature(earlier, table))
        *table = *earlier;
    free(earlier);
}

static void tune_and_save(struct rig *rig, const struct request *request)
{
    char path[PATH_MAX], text[MACHINE_TEXT_BYTES];
    struct output_file output;
    rig->table = allocate(1, sizeof *rig->table);
    table_sign(rig->table, rig);
    choose_path(request->output, rig->table, path);
    output_prepare(&output, path);
    adopt_earlier(path, rig->table);

    report(stdout, "machine", "%s", machine_text(&rig->table->rates, text));
    report(stdout, "time", "about %.0f s at most", request->seconds);
    tune(rig, &request->routines, request->seconds);
    table_write(output_begin(&output), rig->table);
    output_commit(&output);
    report(stdout, "profile", "%s", path);
    free(rig->table);
}

static void sweep(struct rig *rig, const struct request *request)
{
    const char *profile = NULL;
    require(ashlar_profile_describe(rig->context, &profile));
    report(stdout, "profile", "%s", profile);
    for (int i = 0; i < request->routines.count; i++) {
        const struct routine routine = request->routines.list[i];
        for (int s = 0; s < request->sweep.count; s++) {
            const int64_t n = request->sweep.values[s];
            if (n > largest_order(routine.precision))
                fail(EXIT_BAD_INPUT, "n = %" PRId64 " takes over half of the job's memory", n);
            const struct sweep found = sweep_host(rig, routine, n, SWEEP_ROUNDS);
            char text[128];
            report(stdout, routine_name(routine.kind, routine.precision),
                   "n = %" PRId64 ": %+.1f%% time against the best of %d, which is %s", n,
                   100 * (found.profile_seconds / found.best_seconds - 1), found.combinations,
                   host_choice_text(found.best, text));
        }
    }
}

static void run_tune(int argc, char **argv)
{
    const struct request request = parse(argc, argv);
    start_library();
    struct rig rig;
    rig_open(&rig);
    if (!request.allow_busy)
        watch_begin(&rig.watch, request.seconds / 5);
    (request.sweep.count ? sweep : tune_and_save)(&rig, &request);
    rig_close(&rig);
}

const struct subcommand tune_subcommand = {
    .name = "tune",
    .arguments = " [--quick] [OPTIONS]",
    .summary = "Measure this machine, and save the tile sizes that suit it",
    .details =
        "Takes under 10 minutes, and needs the machine to itself. Later calls find the profile by\n"
        "themselves. If it is interrupted, the old profile stays.\n\n"
        "  --quick               Take under a minute\n"
        "  --seconds S           Take about this long at most\n"
        "  -o, --output PATH     A folder, or a .json file (default: $ASHLAR_PROFILE, or else\n"
        "                        ~/.config/ashlar)\n"
        "  --precision LETTERS   Any of s, d, c and z (default: all)\n"
        "  --method METHOD       cholesky, qr, lu, all (default), or both for the first two\n"
        "  --sweep N,...         Do not tune: time every host setting at these orders, in double\n"
        "                        precision by default, and compare the profile in force\n"
        "  --allow-busy          Measure even while other programs use the cores\n",
    .run = run_tune,
};
