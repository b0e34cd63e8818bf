#include "tools/ashlar/command_line/arguments.h"

#include "tools/common/failure.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_UNLETTERED = 256 };

void print_help(const struct subcommand *command)
{
    printf("Usage: ashlar %s%s\n\n%s.\n\n%s", command->name, command->arguments, command->summary,
           command->details);
}

void fail_usage(const struct subcommand *command, const char *cause, const char *word)
{
    fail(EXIT_BAD_INPUT, "%s '%s'; see 'ashlar %s%s--help'", cause, word,
         command ? command->name : "", command ? " " : "");
}

static struct list whole_numbers(const struct parameter *p, const char *text)
{
    struct list list = {0};
    for (const char *rest = text;; rest++) {
        char *end;
        const int64_t value = strtoll(rest, &end, 10);
        if (end == rest || (*end && *end != ',') || value < p->least || value > p->most)
            fail(EXIT_BAD_INPUT,
                 "--%s is '%s', but takes only whole numbers from %" PRId64 " to %" PRId64, p->name,
                 text, p->least, p->most);
        if (list.count == MOST_LISTED)
            fail(EXIT_BAD_INPUT, "--%s takes at most %d numbers", p->name, MOST_LISTED);
        list.values[list.count++] = value;
        if (!*(rest = end))
            return list;
    }
}

static void take(const struct parameter *p, const char *text)
{
    const struct list list = p->number || p->list ? whole_numbers(p, text) : (struct list){0};
    if (p->number && list.count > 1)
        fail(EXIT_BAD_INPUT, "--%s is '%s', but takes one number", p->name, text);
    if (p->flag)
        *p->flag = true;
    else if (p->text)
        *p->text = text;
    else if (p->number)
        *p->number = list.values[0];
    else if (p->list)
        *p->list = list;
}

char **read_options(const struct subcommand *command, int argc, char **argv,
                    const struct parameter *parameters, int least_operands, int most_operands)
{
    char letters[2 * MOST_PARAMETERS + 4],
        *end = stpcpy(letters, !command                   ? "+:"
                               : command->passes_words_on ? "+:h"
                                                          : ":h");
    struct option options[MOST_PARAMETERS + 2] = {{0}}, *option = options;
    for (const struct parameter *p = parameters; p->name; p++) {
        *option++ =
            (struct option){p->name, p->flag ? no_argument : required_argument, NULL,
                            p->letter ? p->letter : FIRST_UNLETTERED + (int)(p - parameters)};
        if (p->letter)
            end += sprintf(end, p->flag ? "%c" : "%c:", p->letter);
    }
    *option = (struct option){command ? "help" : NULL, no_argument, NULL, 'h'};
    optind = 0; /* getopt starts afresh */
    for (int code, before = 1; (code = getopt_long(argc, argv, letters, options, NULL)) != -1;
         before = optind) {
        const char *word = argv[optind - 1], letter[] = {'-', (char)optopt, '\0'};
        if (code == '?' || code == ':')
            fail_usage(command, code == ':' ? "a value must follow" : "unknown option",
                       optind > before && strncmp(word, "--", 2) == 0 ? word : letter);
        if (code == 'h' && command) {
            print_help(command);
            exit(EXIT_SUCCESS);
        }
        for (int k = 0; parameters[k].name; k++)
            if (options[k].val == code)
                take(&parameters[k], optarg);
    }
    if (argc - optind < least_operands)
        fail_usage(command, "an argument must follow", argv[0]);
    if (argc - optind > most_operands)
        fail_usage(command, "unexpected argument", argv[optind + most_operands]);
    return argv + optind;
}

int one_of(const char *option, const char *text, const char *const names[])
{
    char list[128] = "";
    for (int k = 0, length = 0; names[k]; k++) {
        if (strcasecmp(text, names[k]) == 0)
            return k;
        const char *joint = k == 0 ? "" : names[k + 1] ? ", " : " or ";
        length += sprintf(list + length, "%s%s", joint, names[k]);
    }
    fail(EXIT_BAD_INPUT, "%s is '%s', but must be %s", option, text, list);
}

/* Double precision comes first, and so gets the tuner's time first. */
struct routines chosen_routines(const char *precisions, const char *method)
{
    enum { ALL = FACTORIZATIONS, BOTH };
    static const enum precision order[] = {PRECISION_D, PRECISION_S, PRECISION_Z, PRECISION_C};
    static const char *const methods[] = {[FACTOR_CHOLESKY] = "cholesky",
                                          [FACTOR_QR] = "qr",
                                          [FACTOR_LU] = "lu",
                                          [ALL] = "all",
                                          [BOTH] = "both",
                                          NULL};
    if (!strpbrk(precisions, "sdcz") || precisions[strspn(precisions, "sdcz,")])
        fail(EXIT_BAD_INPUT, "--precision is '%s', but takes the letters s, d, c and z",
             precisions);
    const int chosen = one_of("--method", method, methods);
    struct routines routines = {0};
    for (int p = 0; p < PRECISIONS; p++)
        for (int kind = 0; kind < FACTORIZATIONS; kind++)
            if (strstr(precisions, precision_name(order[p])) &&
                (chosen == kind || chosen == ALL || (chosen == BOTH && kind <= FACTOR_QR)))
                routines.list[routines.count++] = (struct routine){kind, order[p]};
    return routines;
}
