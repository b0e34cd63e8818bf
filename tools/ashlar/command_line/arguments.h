/* The words of a command line. A bad one fails the command, by its name. */
#ifndef ASHLAR_TOOLS_ASHLAR_COMMAND_LINE_ARGUMENTS_H
#define ASHLAR_TOOLS_ASHLAR_COMMAND_LINE_ARGUMENTS_H

#include "autotune/trials/workload.h"

enum { LARGEST_ORDER = 200000, MOST_LISTED = 64, MOST_PARAMETERS = 16 };

struct subcommand {
    const char *name, *arguments, *summary, *details;
    bool passes_words_on;               /* its options end at the first operand */
    void (*run)(int argc, char **argv); /* argv[0] is the name; returns only on success */
};

struct list {
    int count;
    int64_t values[MOST_LISTED];
};

/* --name, or -letter if it has one. The one pointer that is set receives it. */
struct parameter {
    const char *name;
    char letter;
    bool *flag;
    const char **text;
    int64_t *number;
    struct list *list;   /* separated by commas */
    int64_t least, most; /* for both of those */
};

/* Reads a subcommand's options, and answers --help. With NULL it reads the program's own, up to the
 * first operand. Up to MOST_PARAMETERS are followed by {0}. Returns the operands, and then NULL. */
char **read_options(const struct subcommand *command, int argc, char **argv,
                    const struct parameter *parameters, int least_operands, int most_operands);

void print_help(const struct subcommand *command);
_Noreturn void fail_usage(const struct subcommand *command, const char *cause, const char *word);

/* The index of the option's value among the names, which end with NULL. */
int one_of(const char *option, const char *text, const char *const names[]);

/* `precisions` is letters of "sdcz", and `method` is a factorization, all, or both for
 * Cholesky and QR. */
struct routines chosen_routines(const char *precisions, const char *method);

#endif
