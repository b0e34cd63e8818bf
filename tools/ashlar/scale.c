#include "subcommand.h"

#include "failure.h"
#include "report.h"
#include "scaling_plot.h"
#include "scaling_run.h"

#include <ctype.h>
#include <stdlib.h>

static const char *checked_label(const char *label)
{
    for (const char *c = label; *c; c++)
        if (iscntrl((unsigned char)*c) || c - label == 200)
            fail(EXIT_BAD_INPUT, "--label must be one line of at most 200 bytes");
    return label;
}

/* Returns the output's path. */
static const char *parse(int argc, char **argv, struct study *study)
{
    static const struct option options[] = {{"quick", no_argument, NULL, 'q'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"size", required_argument, NULL, 'n'},
                                            {"gpu-size", required_argument, NULL, 'G'},
                                            {"cores", required_argument, NULL, 'c'},
                                            {"gpus", required_argument, NULL, 'g'},
                                            {"precision", required_argument, NULL, 'p'},
                                            {"method", required_argument, NULL, 'm'},
                                            {"repeats", required_argument, NULL, 'r'},
                                            {"label", required_argument, NULL, 'l'},
                                            {"allow-busy", no_argument, NULL, 'b'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *output = NULL, *precisions = "d", *method = "both";
    for (int option; (option = next_option(argc, argv, ":ho:n:", options, 1, argc)) != -1;) {
        if (option == 'n')
            study->sizes = whole_numbers("--size", optarg, 1, LARGEST_ORDER);
        if (option == 'G')
            study->gpu_size = whole_number("--gpu-size", optarg, 1, LARGEST_ORDER);
        if (option == 'c')
            study->cores = whole_numbers("--cores", optarg, 1, 4096);
        if (option == 'g')
            study->gpus = whole_numbers("--gpus", optarg, 0, MAX_GPUS);
        if (option == 'r')
            study->repeats = (int)whole_number("--repeats", optarg, 1, 1000);
        study->machine = option == 'l' ? checked_label(optarg) : study->machine;
        study->quick |= option == 'q';
        study->allow_busy |= option == 'b';
        output = option == 'o' ? optarg : output;
        precisions = option == 'p' ? optarg : precisions;
        method = option == 'm' ? optarg : method;
    }
    study->routines = chosen_routines(precisions, method);
    study->repeats = study->repeats ? study->repeats : study->quick ? 3 : 5;
    if (!output || !*output)
        fail(EXIT_BAD_INPUT, "-o must say where the results go; see 'ashlar scale --help'");
    return output;
}

static void plot_files(char *const *paths, int count, struct output_file *picture)
{
    struct points points = {0};
    for (int i = 0; i < count; i++)
        csv_read(paths[i], &points);
    plot_scaling(&points, picture);
    free(points.list);
}

static void plot_saved(char *const *paths, int count, const char *output)
{
    const char *dot = strrchr(output, '.');
    if (count == 0)
        fail(EXIT_BAD_INPUT, "'plot' needs the CSV files to draw");
    if (dot && strcasecmp(dot, ".csv") == 0)
        fail(EXIT_BAD_INPUT, "-o is '%s', but names the PNG file to write", output);
    struct output_file picture;
    output_prepare(&picture, output);
    plot_files(paths, count, &picture);
}

static void run_scale(int argc, char **argv)
{
    struct study study = {0};
    const char *output = parse(argc, argv, &study), *mode = argv[optind];
    if (strcmp(mode, "plot") == 0) {
        plot_saved(argv + optind + 1, argc - optind - 1, output);
        return;
    }
    study.weak = strcmp(mode, "weak") == 0;
    if (!study.weak && strcmp(mode, "strong") != 0)
        fail(EXIT_BAD_INPUT, "'%s' is not weak, strong or plot", mode);
    if (optind + 1 < argc)
        fail(EXIT_BAD_INPUT, "unexpected argument '%s'", argv[optind + 1]);
    if (study.weak ? study.sizes.count > 1 : study.gpu_size > 0)
        fail(EXIT_BAD_INPUT, "only strong scaling takes several sizes, and only weak --gpu-size");

    char csv[PATH_MAX], png[PATH_MAX];
    struct output_file picture, table;
    start_library();
    make_folder(output);
    snprintf(csv, sizeof csv, "%s/%s.csv", output, mode);
    snprintf(png, sizeof png, "%s/%s.png", output, mode);
    output_prepare(&table, csv);
    output_prepare(&picture, png);
    run_study(&study, csv);
    putchar('\n');
    report(stdout, "table", "%s", csv);
    plot_files((char *[]){csv}, 1, &picture);
    report(stdout, "plot", "%s", png);
}

const struct subcommand scale_subcommand = {
    .name = "scale",
    .arguments = " weak|strong [--quick] -o DIR [OPTIONS]\n"
                 "       ashlar scale plot FILE.csv... -o FILE.png",
    .summary = "Run a scaling study over cores and then GPUs, or plot saved ones",
    .details =
        "Strong scaling keeps n. Weak scaling keeps the memory for each core and each GPU. The\n"
        "results go to weak.csv and weak.png, or strong.csv and strong.png, in DIR.\n\n"
        "  --quick               Take under a minute, with the default sizes\n"
        "  -n, --size N,...      Strong: the orders. Weak: the order on one core\n"
        "  --gpu-size N          Weak: the order of the memory that each GPU adds\n"
        "  --cores C,...         Core counts (default 1, 2, 4, ... and all)\n"
        "  --gpus G,...          GPU counts, with the last core count (default: each; 0 for none)\n"
        "  --precision LETTERS   Any of s, d, c and z (default d)\n"
        "  --method METHOD       cholesky, qr or both (default)\n"
        "  --repeats R           Timed runs for each row (default 5, or 3 with --quick)\n"
        "  --label TEXT          The machine's name in the CSV and the plot\n"
        "  --allow-busy          Measure even while other programs use the cores\n",
    .run = run_scale,
};
