#include "tools/ashlar/matrices/cells.h"

#include "tools/ashlar/matrices/matrix.h"
#include "tools/ashlar/matrices/numbers.h"
#include "tools/common/failure.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

/* #DIV/0!, #NAME? and #N/A, in any language. */
#define SPREADSHEET_ERROR "#([^ ,;\t]+[!?]|N/[A-Z]|NV)"

struct pattern {
    const char *text;
    bool is_compiled;
    regex_t regex;
};

static bool matches(struct pattern *pattern, const char *text)
{
    if (!pattern->is_compiled &&
        regcomp(&pattern->regex, pattern->text, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        fail(EXIT_BAD_INPUT, "out of memory");
    pattern->is_compiled = true;
    return regexec(&pattern->regex, text, 0, NULL, 0) == 0;
}

/* In UTF-8, these first bytes leave out currencies, the typographic minus and wide digits. */
static bool starts_letter(unsigned char byte)
{
    return isalpha(byte) || (byte >= 0xc3 && byte <= 0xed && byte != 0xe2);
}

static enum cell_kind kind_of_text(const char *cell)
{
    static struct pattern missing = {
        .text = "^(N/?A|<NA>|null|None|missing|[-.?]+|#+|" SPREADSHEET_ERROR ")$"};
    static struct pattern date = {.text = "^[0-9]{4}-[0-9]{2}-[0-9]{2}"};
    if (matches(&missing, cell))
        return CELL_MISSING;
    for (const char *c = cell; *c && !isdigit((unsigned char)*c); c++)
        if (starts_letter(*c))
            return CELL_NAME;
    return matches(&date, cell) ? CELL_NAME : CELL_OTHER;
}

enum cell_kind parse_cell(const char *cell, double complex *value)
{
    char pointed[256];
    const char *text = cell;
    if (strchr(cell, ',') && strlen(cell) < sizeof pointed) {
        text = memcpy(pointed, cell, strlen(cell) + 1);
        for (char *comma = pointed; (comma = strchr(comma, ','));)
            *comma = '.';
    }
    double real = 0;
    if (parse_real(text, &real)) {
        *value = real;
        return isfinite(real) ? CELL_REAL : CELL_MISSING;
    }
    if (parse_complex(text, value))
        return is_finite(*value) ? CELL_COMPLEX : CELL_MISSING;
    const bool is_true = strcasecmp(cell, "true") == 0;
    *value = is_true;
    return is_true || strcasecmp(cell, "false") == 0 ? CELL_REAL
           : *cell                                   ? kind_of_text(cell)
                                                     : CELL_EMPTY;
}

bool may_have_thousands(const char *cell)
{
    static struct pattern grouped = {.text = "^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"};
    return matches(&grouped, cell);
}

bool is_comment(const char *line)
{
    static struct pattern row = {.text = "^(" SPREADSHEET_ERROR "([,;\t ]|$)|"
                                         ".[^ ].*[,;\t] *[-+]?[.0-9][-+.,0-9eij]*$)"};
    line += strspn(line, " \t");
    return (*line == '#' || *line == '%') && !matches(&row, line);
}

bool may_be_one_number(const char *line)
{
    static struct pattern one = {.text = "^ *[-+]?([0-9]+(\\.[0-9]{3})*(,[0-9]+)?(e[-+]?[0-9]+)?"
                                         "|[1-9][0-9]{0,2},[0-9]{3}\\.[0-9]+) *$"};
    return matches(&one, line);
}

bool has_spaced_numbers(const char *line)
{
    static struct pattern spaced = {.text = "[0-9.] +[-+.0-9]"};
    static struct pattern grouped = {.text = "(^|[-\t ])[1-9][0-9]{0,2} [0-9]{3}([^0-9]|$)"};
    return strchr(line, ' ') && !line[strspn(line, "0123456789+-.eEdD \t")] &&
           matches(&spaced, line) && !matches(&grouped, line);
}
