#include "tools/ashlar/matrices/table_layout.h"

#include "tools/ashlar/matrices/cells.h"

#include <stdlib.h>
#include <string.h>

char separator_of(const struct record *row, bool has_decimal_comma)
{
    if (record_has(row, ';'))
        return ';';
    const bool has_tabs = record_has(row, '\t') && !strstr(row->text, ",\t");
    return record_has(row, ',') && !has_tabs && !has_decimal_comma ? ',' : ' ';
}

void split_row(struct record *row, char separator)
{
    if (separator == ' ' && record_has(row, '\t') && !has_spaced_numbers(row->text))
        separator = '\t';
    record_split(row, separator);
}

static bool ends_quoted(const struct record *row)
{
    size_t length = strlen(row->text);
    while (length > 1 && strchr(" \t,;", row->text[length - 1]))
        length--;
    return row->text[length - 1] == '"';
}

/* A spreadsheet quotes a number for its comma, and some programs quote every field. */
bool starts_with_text(const struct record *row, int margin)
{
    const char *first = record_field(row, margin);
    const enum cell_kind kind = kind_of(first);
    return kind == CELL_NAME ||
           (kind == CELL_REAL && *row->text == '"' && !ends_quoted(row) && !strchr(first, ','));
}

/* The fields of a row from some field on. */
struct survey {
    int count, kinds[CELL_KINDS];
    int with_comma, with_fraction;
    double start;
    bool rises;    /* each is a real number above the last */
    bool is_whole; /* each is written with digits alone */
    bool counts;   /* each is one more than the last, as well */
};

static struct survey survey(const struct record *row, int first)
{
    struct survey s = {.rises = true, .is_whole = true, .counts = true};
    double last = -INFINITY;
    for (int k = first; k < row->filled; k++, s.count++) {
        const char *cell = row->fields[k];
        double complex value = 0;
        const enum cell_kind kind = parse_cell(cell, &value);
        s.kinds[kind]++;
        s.with_comma += strchr(cell, ',') != NULL;
        s.with_fraction += strpbrk(cell, ".,") != NULL;
        s.start = k == first ? creal(value) : s.start;
        s.rises &= kind == CELL_REAL && creal(value) > last;
        s.is_whole &= kind == CELL_REAL && !cell[strspn(cell, "0123456789")];
        s.counts &= s.is_whole && creal(value) == s.start + s.count;
        last = creal(value);
    }
    return s;
}

bool is_all_text(const struct record *row)
{
    const struct survey s = survey(row, 0);
    return s.kinds[CELL_NAME] > 0 &&
           s.kinds[CELL_REAL] + s.kinds[CELL_COMPLEX] + s.kinds[CELL_OTHER] == 0;
}

/* R's write.table gives the column of row names no field in the header. */
static bool is_one_short(const struct record *top, const struct record *next)
{
    return top->filled + 1 == next->filled && top->count < next->count;
}

/* R quotes a header of numbers, and no other numbers. */
static bool has_quoted_labels(const struct record *top, const struct record *next)
{
    const struct survey all = survey(top, 0);
    return *top->text == '"' && ends_quoted(top) && !ends_quoted(next) && all.with_comma == 0 &&
           all.kinds[CELL_OTHER] == 0 && all.kinds[CELL_EMPTY] < all.count;
}

/* "a,," above "b,1,2" is a row whose values are missing, and ",0,1" is how pandas starts. */
static bool is_header(const struct record *top, const struct record *next, int margin)
{
    const struct survey all = survey(top, margin), rest = survey(top, margin + 1);
    const bool has_names = kind_of(record_field(next, margin)) == CELL_NAME;
    const bool is_one_name = all.kinds[CELL_NAME] > 0 && next->count == 1; /* as in "run 1" */
    if (has_quoted_labels(top, next) || is_one_name ||
        (is_one_short(top, next) && all.counts && all.start == 0))
        return true;
    if (all.kinds[CELL_REAL] + all.kinds[CELL_COMPLEX] + all.kinds[CELL_MISSING] == 0)
        return rest.kinds[CELL_NAME] > 0 ||
               (all.kinds[CELL_NAME] > 0 && (!has_names || top == next || is_one_short(top, next)));
    return !*record_field(top, margin) && rest.count > 0 &&
           (has_names || (rest.counts && rest.start == 0));
}

static enum row_names names_under_header(const struct record *top, const struct record *next,
                                         int margin, bool header_is_said)
{
    const bool has_text = starts_with_text(next, margin);
    const enum row_names counted =
        strcmp(record_field(next, margin), "0") == 0 ? NAMES_FROM_0 : NAMES_FROM_1;
    if (is_one_short(top, next))
        return has_text ? NAMES_ANY : counted;
    if (*record_field(top, margin))
        return has_text && next->filled > margin + 1 ? NAMES_UNLIKE_TEXT : NAMES_NONE;
    const struct survey rest = survey(top, margin + 1);
    if (has_text || (header_is_said && rest.kinds[CELL_EMPTY] == 0))
        return NAMES_ANY;
    if (rest.counts)
        return NAMES_FROM_0;
    return rest.kinds[CELL_EMPTY] == 0 && top->filled == next->filled ? NAMES_ANY : counted;
}

/* Labels rise. Likely ones are pandas's, years, a count above fractions, or follow a name. */
static enum labels labels_of(const struct record *top, const struct record *next, int first,
                             bool has_names)
{
    const struct survey s = survey(top, first), below = survey(next, first);
    if (top == next || !s.rises || !(s.is_whole || has_names))
        return LABELS_NO;
    const bool is_likely = s.start == 0 || (s.count >= 2 && s.start >= 1900 && s.start < 2200) ||
                           (s.count >= 3 && below.with_fraction == below.count);
    return has_names || (s.counts && is_likely) ? LABELS_LIKELY : LABELS_POSSIBLE;
}

struct layout layout_of(const struct record *top, const struct record *next,
                        const struct traits *said)
{
    int margin = 0;
    while (top != next && margin < top->filled && !*top->fields[margin] &&
           !*record_field(next, margin))
        margin++;
    struct layout layout = {.margin = margin};
    layout.has_header = said->header ? said->header == YES : is_header(top, next, margin);
    layout.end = layout.has_header ? next->filled : top->filled;
    if (said->row_names)
        layout.names = said->row_names == YES ? NAMES_ANY : NAMES_NONE;
    else if (layout.has_header)
        layout.names = names_under_header(top, next, margin, said->header == YES);
    else if (starts_with_text(top, margin) && starts_with_text(next, margin) &&
             layout.end > margin + 1)
        layout.names = NAMES_UNLIKE_TEXT;
    if (!said->header && !layout.has_header)
        layout.labels = labels_of(top, next, margin + (layout.names != NAMES_NONE),
                                  layout.names && kind_of(top->fields[margin]) == CELL_NAME);
    return layout;
}
