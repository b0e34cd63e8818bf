#include "arguments.h"

#include "failure.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct list whole_numbers(const char *option, const char *text, int64_t least, int64_t most)
{
    struct list list = {0};
    for (const char *rest = text;; rest++) {
        char *end;
        const int64_t value = strtoll(rest, &end, 10);
        if (end == rest || (*end && *end != ',') || value < least || value > most)
            fail(EXIT_BAD_INPUT,
                 "%s is '%s', but takes only whole numbers from %" PRId64 " to %" PRId64, option,
                 text, least, most);
        if (list.count == MOST_LISTED)
            fail(EXIT_BAD_INPUT, "%s takes at most %d numbers", option, MOST_LISTED);
        list.values[list.count++] = value;
        if (!*(rest = end))
            return list;
    }
}

int64_t whole_number(const char *option, const char *text, int64_t least, int64_t most)
{
    const struct list list = whole_numbers(option, text, least, most);
    if (list.count > 1)
        fail(EXIT_BAD_INPUT, "%s is '%s', but takes one number", option, text);
    return list.values[0];
}

/* Double precision comes first, and so gets the tuner's time first. */
struct routines chosen_routines(const char *precisions, const char *method)
{
    static const enum precision order[] = {PRECISION_D, PRECISION_S, PRECISION_Z, PRECISION_C};
    static const char *const methods[] = {[FACTOR_CHOLESKY] = "cholesky", [FACTOR_QR] = "qr"};
    if (!strpbrk(precisions, "sdcz") || precisions[strspn(precisions, "sdcz,")])
        fail(EXIT_BAD_INPUT, "--precision is '%s', but takes the letters s, d, c and z",
             precisions);
    struct routines routines = {0};
    for (int p = 0; p < PRECISIONS; p++)
        for (int kind = 0; kind < FACTORIZATIONS; kind++)
            if (strstr(precisions, precision_name(order[p])) &&
                (strcmp(method, "both") == 0 || strcmp(method, methods[kind]) == 0))
                routines.list[routines.count++] = (struct routine){kind, order[p]};
    if (routines.count == 0)
        fail(EXIT_BAD_INPUT, "--method is '%s', but must be cholesky, qr or both", method);
    return routines;
}

void make_folder(const char *path)
{
    char part[PATH_MAX];
    for (int length = 1; path[length - 1] && length < PATH_MAX; length++) {
        snprintf(part, sizeof part, "%.*s", length, path);
        if ((!path[length] || path[length] == '/') && mkdir(part, 0777) != 0 && errno != EEXIST)
            fail(EXIT_BAD_INPUT, "%s: cannot make the folder: %s", part, strerror(errno));
    }
}
