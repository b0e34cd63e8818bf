#include "tools/ashlar/commands/commands.h"

#include "tools/common/failure.h"
#include "tools/common/output_file.h"
#include "tools/common/progress.h"

#include <stdlib.h>
#include <string.h>

static const struct subcommand *const subcommands[] = {&solve_subcommand,
                                                       &run_subcommand,
                                                       &info_subcommand,
                                                       &tune_subcommand,
                                                       &scale_subcommand,
                                                       &predict_subcommand,
                                                       NULL};

static void print_overview(void)
{
    puts("Usage: ashlar [COMMAND [ARGUMENTS]]\n\n"
         "Dense Cholesky, QR and LU on all of a machine's CPU cores and GPUs. With no command,\n"
         "factors a generated matrix in each way and prints the speed and the "
         "residuals.\n\nCommands:");
    for (const struct subcommand *const *s = subcommands; *s; s++)
        printf("  %-10s %s\n", (*s)->name, (*s)->summary);
    puts("\nOptions:\n"
         "  -h, --help  Print this text, or after a command, that command's\n"
         "  --version   Print the version\n\n"
         "Exit status: 0 on success, 1 for a numerical failure, 2 for bad usage or input.");
}

static const struct subcommand *find_subcommand(const char *name)
{
    for (const struct subcommand *const *s = subcommands; *s; s++)
        if (strcmp((*s)->name, name) == 0)
            return *s;
    fail_usage(NULL, "unknown command", name);
}

static void dispatch(int argc, char **argv)
{
    bool help = false, version = false;
    const struct parameter parameters[] = {
        {"help", 'h', .flag = &help}, {"version", .flag = &version}, {0}};
    char **words = read_options(NULL, argc, argv, parameters, 0, argc);
    const bool asks_for_help = words[0] && strcmp(words[0], "help") == 0;
    if (version)
        printf("ashlar %s\n", ashlar_version());
    else if (help || (asks_for_help && !words[1]))
        print_overview();
    else if (asks_for_help)
        print_help(find_subcommand(words[1]));
    else if (words[0])
        find_subcommand(words[0])->run(argc - (int)(words - argv), words);
    else
        run_demonstration();
}

int main(int argc, char **argv)
{
    clean_up_on_any_exit();
    dispatch(argc, argv);
    progress_clear();
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(EXIT_BAD_INPUT, "cannot write to standard output");
    return EXIT_SUCCESS;
}
