#include "subcommand.h"

#include "failure.h"
#include "output_file.h"
#include "progress.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const struct subcommand *const subcommands[] = {&solve_subcommand,   &info_subcommand,
                                                       &tune_subcommand,    &scale_subcommand,
                                                       &predict_subcommand, NULL};

static const struct subcommand *running;

static void print_help(const struct subcommand *subcommand)
{
    if (subcommand) {
        printf("Usage: ashlar %s%s\n\n%s.\n\n%s", subcommand->name, subcommand->arguments,
               subcommand->summary, subcommand->details);
        return;
    }
    puts(
        "Usage: ashlar [COMMAND [ARGUMENTS]]\n\n"
        "Dense Cholesky and QR on all of a machine's CPU cores and GPUs. With no command, factors\n"
        "a generated matrix both ways and prints the speed and the residuals.\n\nCommands:");
    for (const struct subcommand *const *s = subcommands; *s; s++)
        printf("  %-10s %s\n", (*s)->name, (*s)->summary);
    puts("\nOptions:\n"
         "  -h, --help  Print this text, or after a command, that command's\n"
         "  --version   Print the version\n\n"
         "Exit status: 0 on success, 1 for a numerical failure, 2 for bad usage or input.");
}

static _Noreturn void fail_usage(const char *cause, const char *word)
{
    fail(EXIT_BAD_INPUT, "%s '%s'; see 'ashlar %s%s--help'", cause, word,
         running ? running->name : "", running ? " " : "");
}

int next_option(int argc, char **argv, const char *letters, const struct option *options,
                int least_operands, int most_operands)
{
    const int before = optind, option = getopt_long(argc, argv, letters, options, NULL);
    if (option == 'h') {
        print_help(running);
        exit(EXIT_SUCCESS);
    }
    if (option == '?' || option == ':') {
        const char letter[] = {'-', (char)optopt, '\0'};
        const char *word = argv[optind - 1];
        fail_usage(option == ':' ? "a value must follow" : "unknown option",
                   optind > before && strncmp(word, "--", 2) == 0 ? word : letter);
    }
    if (option == -1 && argc - optind < least_operands)
        fail_usage("an argument must follow", argv[0]);
    if (option == -1 && argc - optind > most_operands)
        fail_usage("unexpected argument", argv[optind + most_operands]);
    return option;
}

static int show_progress(void *user, double fraction)
{
    (void)user;
    progress_update(fraction);
    return 0;
}

void start_library(void)
{
    /* Ashlar never uses OpenBLAS's own threads, and under ulimit -v they spin and block the exit.
     */
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    require(ashlar_set_progress(NULL, show_progress, NULL));
}

/* Dying of the signal stops every phase at once, and tells the shell what happened. */
static void clean_up_and_die(int number)
{
    output_discard();
    progress_clear();
    signal(number, SIG_DFL);
    raise(number);
}

static void clean_up_on_any_exit(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    for (size_t k = 0; k < sizeof fatal / sizeof *fatal; k++) {
        struct sigaction action;
        if (sigaction(fatal[k], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            action.sa_handler = clean_up_and_die;
            sigaction(fatal[k], &action, NULL);
        }
    }
    signal(SIGXFSZ, SIG_IGN); /* the write then fails, with a cause to report */
    atexit(output_discard);
}

static const struct subcommand *find_subcommand(const char *name)
{
    for (const struct subcommand *const *s = subcommands; *s; s++)
        if (strcmp((*s)->name, name) == 0)
            return *s;
    fail_usage("unknown command", name);
}

static void dispatch(int argc, char **argv)
{
    static const struct option options[] = {
        {"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, 'V'}, {0}};
    if (next_option(argc, argv, "+:h", options, 0, argc) == 'V') {
        printf("ashlar %s\n", ashlar_version());
        return;
    }
    argc -= optind, argv += optind;
    optind = 0; /* getopt starts afresh */
    if (argc == 0)
        run_demonstration();
    else if (strcmp(argv[0], "help") == 0)
        print_help(argc > 1 ? find_subcommand(argv[1]) : NULL);
    else
        (running = find_subcommand(argv[0]))->run(argc, argv);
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
