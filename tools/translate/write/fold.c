#include "tools/translate/write/fold.h"

#include "tools/translate/base/text.h"

#include <limits.h>

enum { PAGE_WIDTH = 100, SHORTEST_PART = 30, HANGING = 8 };

/* The last of the least deeply nested spaces after a comma or a binary operator, or 0. */
static int best_break(const char *line, int room)
{
    int best = 0, best_depth = INT_MAX, depth = 0;
    for (int i = 1; line[i] && (i < room || best == 0); i++) {
        depth += (strchr("([", line[i]) != NULL) - (strchr(")]", line[i]) != NULL);
        const bool follows =
            line[i - 1] == ',' || line[i - 1] == ';' ||
            (i > 1 && strchr("+-*?:&|", line[i - 1]) && strchr(" &|", line[i - 2]));
        const int rank = 2 * depth + (line[i - 1] == '*' || line[i - 1] == '?');
        if (line[i] == ' ' && follows && i >= SHORTEST_PART && line[i + 1] != '\\' &&
            rank <= best_depth)
            best = i, best_depth = rank;
    }
    return best;
}

static const char *folded_line(const char *line, int width)
{
    const bool continued = *line == '#' || (*line && line[strlen(line) - 1] == '\\');
    const char *text = "", *end = continued ? " \\\n" : "\n";
    const int hanging = (int)strspn(line, " ") + HANGING;
    for (int at; (int)strlen(line) > width && (at = best_break(line, width - 2));) {
        text = format("%s%.*s%s", text, at, line, end);
        line =
            format("%*s%s", hanging < SHORTEST_PART ? hanging : SHORTEST_PART, "", line + at + 1);
    }
    return format("%s%s\n", text, line);
}

const char *folded(const char *lines, size_t margin)
{
    const char *end = strchr(lines, '\n');
    if (!end)
        return "";
    /* Halving keeps the copying from growing with the square of the length. */
    const char *middle = strchr(lines + strlen(lines) / 2, '\n');
    const char *cut = middle && middle[1] ? middle + 1 : end + 1;
    if (!*cut)
        return folded_line(format("%.*s", (int)(end - lines), lines), PAGE_WIDTH - (int)margin);
    return joined(folded(format("%.*s", (int)(cut - lines), lines), margin), "",
                  folded(cut, margin));
}
