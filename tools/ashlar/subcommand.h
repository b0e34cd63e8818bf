/* A subcommand is a file that defines one of these records, and a row in main.c's table. */
#ifndef ASHLAR_COMMAND_SUBCOMMAND_H
#define ASHLAR_COMMAND_SUBCOMMAND_H

#include <getopt.h>

struct subcommand {
    const char *name, *arguments, *summary, *details;
    void (*run)(int argc, char **argv); /* argv[0] is the name; returns only on success */
};

extern const struct subcommand info_subcommand, predict_subcommand, scale_subcommand,
    solve_subcommand, tune_subcommand;

/* What `ashlar` does with no arguments. */
void run_demonstration(void);

/* getopt_long for the running subcommand, whose `letters` start with ":h" and whose `options`
 * hold --help as 'h'. It answers that one itself, and fails on a bad option. At the end it returns
 * -1, after checking the number of operands, which start at argv[optind]. */
int next_option(int argc, char **argv, const char *letters, const struct option *options,
                int least_operands, int most_operands);

/* Sets up the default context, with progress on a terminal. Fails on a bad ASHLAR_ variable. */
void start_library(void);

#endif
