/* A table of text. What its rows leave in doubt is refused, with the option that settles it. */
#include "tools/ashlar/matrices/formats.h"

#include "tools/ashlar/matrices/cells.h"
#include "tools/ashlar/matrices/table_layout.h"
#include "tools/common/failure.h"
#include "tools/common/progress.h"
#include "tools/common/report.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* The evidence for a point, or for a comma, as the decimal mark. */
struct mark {
    int64_t line; /* of the first number that has it, or 0 */
    char number[48];
    bool is_proven; /* by a number in which it cannot separate thousands */
};

struct reader {
    struct source *source;
    struct traits said;
    struct layout layout;
    char separator;
    struct mark point, comma;
    bool commas_are_usual, has_tabs, has_unmarked, doubts_points;
    bool may_be_one_column; /* so far, no comma need be a separator */
    void *names;            /* the rows', as a tree */
    int64_t first_line, rows;
    struct matrix *transpose; /* with room for more rows */
    struct memory_limit limit;
    double reserved;
};

static _Noreturn void refuse_commas(const struct reader *r)
{
    source_fail(r->source,
                "the commas may be within numbers, as in 1,5 for 1.5, or between two columns; say "
                "which with %s decimal-comma or %s decimal-point",
                r->said.option, r->said.option);
}

/* ---- Cells ----------------------------------------------------------------------------------- */

static bool is_ascii(const char *text)
{
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

static _Noreturn void refuse_cell(const struct reader *r, const char *cell, int field)
{
    const enum cell_kind kind = kind_of(cell);
    const char *cause = "is not a number; only a header and the first column may have text";
    if (kind == CELL_EMPTY || kind == CELL_MISSING)
        cause = "is a missing value, or not finite; fill it in, or delete its row from A and B";
    else if (strchr("#%", *cell) && field == 0)
        cause = "is not a number; to make the line a comment, put a blank after its first sign";
    else if (kind == CELL_OTHER && !is_ascii(cell))
        cause = "has a sign, space or digit that is not ASCII; save plain numbers";
    else if (kind == CELL_OTHER && r->separator == ',' && strchr(cell, ' '))
        cause = "is not one number; if blanks separate the columns, say that it has decimal-comma";
    else if (kind == CELL_OTHER)
        cause = "is not a plain number; save it with no thousands separators, brackets or units";
    char advice[160] = "";
    if (r->rows == 0 && !r->layout.has_header)
        sprintf(advice, ". If the line is a header, use %s header", r->said.option);
    if (r->rows == 0 && field == r->layout.margin)
        sprintf(advice + strlen(advice), ". If the column names the rows, use %s row-names",
                r->said.option);
    source_refuse(r->source, cell, "in column %d %s%s", field + 1, cause, advice);
}

static void note_mark(struct reader *r, const char *cell, bool is_comma)
{
    struct mark *own = is_comma ? &r->comma : &r->point, *other = is_comma ? &r->point : &r->comma;
    const char *name = is_comma ? "comma" : "point";
    if (r->said.decimal_comma == (is_comma ? NO : YES))
        source_refuse(
            r->source, cell,
            "has a %s, which is not the decimal mark; save it with no thousands separators", name);
    if (other->line)
        source_refuse(r->source, cell,
                      "has a %s, but line %" PRId64 " has '%s'; save the numbers with one decimal "
                      "mark and no thousands separators",
                      name, other->line, other->number);
    if (!own->line) {
        own->line = r->source->line;
        snprintf(own->number, sizeof own->number, "%s", cell);
    }
    own->is_proven = own->is_proven || !may_have_thousands(cell);
}

/* Only the usual mark is trusted in 1,234 or 1.234. Spreadsheets of every country write tabs, so
 * there neither is, beside a number that has no mark. */
static void check_mark(const struct reader *r, bool is_comma)
{
    const struct mark *mark = is_comma ? &r->comma : &r->point;
    const bool is_usual = is_comma == r->commas_are_usual && (is_comma || !r->doubts_points);
    if (is_usual && !(r->has_tabs && r->has_unmarked))
        return;
    if (r->said.decimal_comma || !mark->line || mark->is_proven)
        return;
    r->source->line = mark->line;
    source_refuse(r->source, mark->number,
                  "may have a decimal mark or a thousands separator; use %s decimal-%s, or save "
                  "the numbers with no separators",
                  r->said.option, is_comma ? "comma" : "point");
}

static void add_cell(struct reader *r, const struct record *row, int field, int first)
{
    const char *cell = row->fields[field];
    double complex value = 0;
    const enum cell_kind kind = parse_cell(cell, &value);
    if (kind != CELL_REAL && kind != CELL_COMPLEX)
        refuse_cell(r, cell, field);
    r->has_unmarked = r->has_unmarked || !strpbrk(cell, ".,");
    if (strchr(cell, '.'))
        note_mark(r, cell, false);
    if (strchr(cell, ','))
        note_mark(r, cell, true);
    if (kind == CELL_COMPLEX && r->separator == ' ' && field > first && strchr("+-", *cell) &&
        creal(value) == 0 && kind_of(row->fields[field - 1]) == CELL_REAL)
        source_refuse(r->source, cell,
                      "may be part of the number before it; write 1-2j with no blank, and a real "
                      "number as 1+0j");
    if (kind == CELL_COMPLEX)
        matrix_make_complex(r->transpose);
    set_entry(r->transpose, field - first, r->rows, value);
}

/* ---- Rows ------------------------------------------------------------------------------------ */

static int compare_names(const void *x, const void *y)
{
    return strcmp(x, y);
}

/* Text that repeats is a variable, such as a group, rather than a name. */
static bool is_new_name(struct reader *r, const char *name)
{
    if (tfind(name, &r->names, compare_names))
        return false;
    const size_t size = strlen(name) + 1;
    r->reserved += (double)size + 64; /* with the tree's node */
    return tsearch(memcpy(allocate((int64_t)size, 1), name, size), &r->names, compare_names);
}

static void check_name(struct reader *r, const struct record *row)
{
    const enum row_names names = r->layout.names;
    const char *name = row->fields[r->layout.margin];
    if (names == NAMES_NONE || names == NAMES_ANY)
        return;
    if (names == NAMES_UNLIKE_TEXT) {
        if (!starts_with_text(row, r->layout.margin) || !is_new_name(r, name))
            source_refuse(r->source, name,
                          "is in a column of text, but repeats or is no name; code the column as "
                          "numbers, or leave it out with %s row-names",
                          r->said.option);
        return;
    }
    char expected[24];
    sprintf(expected, "%" PRId64, r->rows + (names == NAMES_FROM_1));
    if (strcmp(name, expected) != 0 && r->may_be_one_column)
        refuse_commas(r);
    if (strcmp(name, expected) != 0)
        source_refuse(r->source, name,
                      "may name its row or be a value, as the first line has nothing above it; "
                      "fill that in, or use %s row-names or %s no-row-names",
                      r->said.option, r->said.option);
}

static void check_width(const struct reader *r, const struct record *row)
{
    const int end = r->layout.end, count = row->count < end ? row->count : row->filled;
    if (r->rows == 1 && !r->layout.has_header && row->filled == end + 1)
        source_fail(r->source,
                    "the line has %d fields, but line %" PRId64 " has %d; if that is a header, use "
                    "%s header, or else fill in what is missing",
                    row->filled, r->first_line, end, r->said.option);
    if (row->count < end || row->filled > end)
        source_fail(r->source,
                    "the line has %d field%s, but line %" PRId64 " has %d; a value is missing, a "
                    "number has a separator in it, or a title lacks its #",
                    count, plural(count), r->first_line, end);
    for (int k = 0; k < r->layout.margin; k++)
        if (*row->fields[k])
            source_refuse(r->source, row->fields[k],
                          "is in column %d, whose value is missing in line %" PRId64, k + 1,
                          r->first_line);
}

static void make_room(struct reader *r)
{
    struct matrix *t = r->transpose;
    const size_t size = t->is_complex ? sizeof(double complex) : sizeof(double);
    if (r->reserved + 2 * (double)size * (double)t->rows * (double)(r->rows + 1) > r->limit.bytes)
        source_fail(r->source,
                    "solving with the first %" PRId64 " rows already takes more memory than the "
                    "%.3g GB %s",
                    r->rows + 1, 1e-9 * r->limit.bytes, r->limit.source);
    if (r->rows == INT32_MAX)
        source_fail(r->source, "the rows are over the limit of %d", INT32_MAX);
    if (r->rows < t->columns)
        return;
    t->columns += t->columns / 8 + 1;
    t->data = reallocate(t->data, t->rows * t->columns, size);
}

static void add_row(struct reader *r, const struct record *row)
{
    const int end = r->layout.end, first = end - (int)r->transpose->rows;
    r->source->line = row->line;
    r->may_be_one_column = r->may_be_one_column && may_be_one_number(row->text);
    if (r->may_be_one_column && (r->separator == ',') != (strchr(row->text, ',') != NULL))
        refuse_commas(r);
    check_width(r, row);
    check_name(r, row);
    make_room(r);
    for (int field = first; field < end; field++)
        add_cell(r, row, field, first);
    r->rows++;
}

/* ---- The table ------------------------------------------------------------------------------- */

/* A name may have blanks in it, so only other separators tell how many the header has. */
static void check_header(const struct reader *r, const struct record *top,
                         const struct record *next)
{
    const bool is_loose = r->separator == ' ' && !record_has(top, '\t') &&
                          ((next->count == 1 && *top->text != '"') || r->said.header == YES);
    if (top == next)
        source_fail(r->source, "the table has a header, but no numbers");
    if (top->filled > next->filled && !is_loose)
        source_fail(r->source,
                    "the line has %d value%s, but the header has %d names; fill in what is "
                    "missing, or start the header with #",
                    next->filled, plural(next->filled), top->filled);
}

/* The second row tells the separator if it has one, since a header's names may hold anything. */
static void start(struct reader *r, struct record *top, struct record *next, bool beside_commas)
{
    const bool is_one_column =
        may_be_one_number(next->text) && (may_be_one_number(top->text) || !record_has(top, ','));
    const bool has_commas =
        r->said.decimal_comma ? r->said.decimal_comma == YES : beside_commas && is_one_column;
    r->may_be_one_column = is_one_column && !r->said.decimal_comma && !has_commas;
    r->separator = separator_of(strpbrk(next->text, ",; \t") ? next : top, has_commas);
    r->commas_are_usual = has_commas || r->separator == ';';
    r->has_tabs = r->separator == ' ' && record_has(next, '\t');
    split_row(top, r->separator);
    split_row(next, r->separator);
    r->source->line = next->line;
    if (next != top && is_all_text(top) && is_all_text(next))
        source_fail(r->source,
                    "line %" PRId64 " and this one are both text, but a table has one header; "
                    "start a title, or a row of units, with #",
                    top->line);
    r->layout = layout_of(top, next, &r->said);
    r->first_line = r->layout.has_header ? next->line : top->line;
    if (r->layout.has_header)
        check_header(r, top, next);
    r->transpose->rows = r->layout.end - r->layout.margin - (r->layout.names != NAMES_NONE);
    r->source->line = r->first_line;
    if (r->transpose->rows < 1)
        source_fail(r->source,
                    "the line has no number; its value is missing, or a title lacks its #");
    if (!r->layout.has_header)
        add_row(r, top);
    if (next != top)
        add_row(r, next);
}

void table_open(struct matrix_file *file, const struct table_hints *hints)
{
    struct source *source = &file->source;
    struct text_table *table = &file->table;
    struct reader r = {source,
                       hints->traits,
                       .doubts_points = hints->doubts_points,
                       .transpose = &table->transpose,
                       .limit = hints->limit,
                       .reserved = hints->reserved};
    struct record top = {0}, row = {0};
    if (!record_read(&top, source, is_comment))
        source_fail(source, "the file is empty, or has only comments");
    start(&r, &top, record_read(&row, source, is_comment) ? &row : &top,
          hints->beside_decimal_commas);
    while (record_read(&row, source, is_comment)) {
        split_row(&row, r.separator);
        add_row(&r, &row);
        if (r.rows % 32 == 0)
            progress_update(source_share(source));
    }
    source->line = r.first_line;
    if (r.may_be_one_column && r.separator == ',')
        refuse_commas(&r);
    check_mark(&r, false);
    check_mark(&r, true);
    source->line = 0;

    file->rows = r.rows;
    file->columns = table->transpose.rows;
    file->is_complex = table->transpose.is_complex;
    table->traits = (struct traits){r.layout.has_header ? YES : NO, r.layout.names ? YES : NO,
                                    r.comma.line ? YES : NO, r.said.option};
    table->doubts_points = r.commas_are_usual && !r.point.line;
    table->labels = r.layout.labels;
    table->first_line = r.first_line;
    table->transpose.columns = r.rows;
    tdestroy(r.names, free);
    record_free(&top);
    record_free(&row);
}

/* A first row that proved to be a header is left out. */
void table_read(struct matrix_file *file, struct matrix *a)
{
    struct matrix *t = &file->table.transpose;
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t j = 0; j < a->columns; j++)
            set_entry(a, i, j, entry(t, j, t->columns - a->rows + i));
    matrix_free(t);
}
