#include "tools/ashlar/commands/commands.h"

#include "tools/ashlar/scaling/plot.h"
#include "tools/ashlar/scaling/study.h"
#include "tools/common/failure.h"
#include "tools/common/report.h"

#include <ctype.h>

/* Returns the operands, and gives the output's path. */
static char **parse(int argc, char **argv, struct study *study, const char **output)
{
    const char *precisions = "d", *method = "all";
    int64_t repeats = 0;
    const struct parameter parameters[] = {
        {"quick", .flag = &study->quick},
        {"output", 'o', .text = output},
        {"size", 'n', .list = &study->sizes, .least = 1, .most = LARGEST_ORDER},
        {"gpu-size", .number = &study->gpu_size, .least = 1, .most = LARGEST_ORDER},
        {"cores", .list = &study->cores, .least = 1, .most = 4096},
        {"gpus", .list = &study->gpus, .most = MAX_GPUS},
        {"precision", .text = &precisions},
        {"method", .text = &method},
        {"repeats", .number = &repeats, .least = 1, .most = 1000},
        {"label", .text = &study->machine},
        {"allow-busy", .flag = &study->allow_busy},
        {0}};
    char **operands = read_options(&scale_subcommand, argc, argv, parameters, 1, argc);
    for (const char *c = study->machine; c && *c; c++)
        if (iscntrl((unsigned char)*c) || c - study->machine == 200)
            fail(EXIT_BAD_INPUT, "--label must be one line of at most 200 bytes");
    study->routines = chosen_routines(precisions, method);
    study->repeats = repeats ? (int)repeats : study->quick ? 3 : 5;
    if (!**output)
        fail(EXIT_BAD_INPUT, "-o must say where the results go; see 'ashlar scale --help'");
    return operands;
}

static void plot_saved(char *const *paths, const char *output)
{
    if (!*paths)
        fail(EXIT_BAD_INPUT, "'plot' needs the CSV files to draw");
    struct picture picture;
    picture_prepare(&picture, output);
    plot_scaling(paths, &picture);
}

static void run_scale(int argc, char **argv)
{
    struct study study = {0};
    const char *output = "";
    char **operands = parse(argc, argv, &study, &output), *mode = operands[0];
    if (strcmp(mode, "plot") == 0) {
        plot_saved(operands + 1, output);
        return;
    }
    study.weak = strcmp(mode, "weak") == 0;
    if (!study.weak && strcmp(mode, "strong") != 0)
        fail(EXIT_BAD_INPUT, "'%s' is not weak, strong or plot", mode);
    if (operands[1])
        fail(EXIT_BAD_INPUT, "unexpected argument '%s'", operands[1]);
    if (study.weak ? study.sizes.count > 1 : study.gpu_size > 0)
        fail(EXIT_BAD_INPUT, "only strong scaling takes several sizes, and only weak --gpu-size");

    char csv[PATH_MAX], png[PATH_MAX];
    struct output_file table;
    struct picture picture;
    start_library();
    make_folder(output);
    snprintf(csv, sizeof csv, "%s/%s.csv", output, mode);
    snprintf(png, sizeof png, "%s/%s.png", output, mode);
    output_prepare(&table, csv);
    picture_prepare(&picture, png);
    run_study(&study, csv);
    putchar('\n');
    report(stdout, "table", "%s", csv);
    plot_scaling((char *[]){csv, NULL}, &picture);
    report(stdout, "plot", "%s", png);
}

const struct subcommand scale_subcommand = {
    .name = "scale",
    .arguments = " weak|strong [--quick] -o DIR [OPTIONS]\n"
                 "       ashlar scale plot FILE.csv... -o FILE.png|FILE.pdf|FILE.svg",
    .summary = "Run a scaling study over cores and then GPUs, or plot saved ones",
    .details =
        "Strong scaling keeps n. Weak scaling keeps the memory for each core and each GPU. The\n"
        "results go to weak.csv and weak.png, or strong.csv and strong.png, in DIR. A plot shows "
        "the\n"
        "speed-up, the efficiency and the GFLOP/s.\n\n"
        "  --quick               Take under a minute, with the default sizes\n"
        "  -n, --size N,...      Strong: the orders. Weak: the order on one core\n"
        "  --gpu-size N          Weak: the order of the memory that each GPU adds\n"
        "  --cores C,...         Core counts (default 1, 2, 4, ... and all)\n"
        "  --gpus G,...          GPU counts, with the last core count (default: each; 0 for none)\n"
        "  --precision LETTERS   Any of s, d, c and z (default d)\n"
        "  --method METHOD       cholesky, qr, lu, all (default), or both for the first two\n"
        "  --repeats R           Timed runs for each row (default 5, or 3 with --quick)\n"
        "  --label TEXT          The machine's name in the CSV and the plot\n"
        "  --allow-busy          Measure even while other programs use the cores\n",
    .run = run_scale,
};
