#include "tools/ashlar/input/record.h"

#include "tools/common/failure.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>

static bool has_odd_quotes(const char *text)
{
    bool is_odd = false;
    for (; (text = strchr(text, '"')); text++)
        is_odd = !is_odd;
    return is_odd;
}

/* "" alone is no empty row: it is how pandas writes a missing value in a single column. A first
 * line of sep=; only tells Excel the separator. */
static bool holds_no_value(const struct source *source)
{
    const char *text = source->text;
    if (source->line == 1 && strncmp(text, "sep=", 4) == 0)
        return true;
    return !text[strspn(text, " \t\f\v,;\"")] && !has_odd_quotes(text) && strcmp(text, "\"\"") != 0;
}

bool record_read(struct record *record, struct source *source, bool (*is_comment)(const char *))
{
    source->gap = 0;
    do {
        if (!source_line(source))
            return false;
    } while (holds_no_value(source) || (is_comment && is_comment(source->text)));
    record->line = source->line;
    for (bool is_open = has_odd_quotes(source->text); is_open;) {
        const size_t before = source->length;
        const bool goes_on = source_extend_line(source);
        source->line = record->line;
        if (!goes_on)
            source_fail(source, "a quote is never closed");
        is_open = !has_odd_quotes(source->text + before);
    }
    record->text = reallocate(record->text, (int64_t)source->length + 1, 1);
    memcpy(record->text, source->text, source->length + 1);
    return true;
}

bool record_has(const struct record *record, char c)
{
    bool is_quoted = false;
    for (const char *text = record->text; *text; text++)
        if (*text == '"')
            is_quoted = !is_quoted;
        else if (*text == c && !is_quoted)
            return true;
    return false;
}

/* NULL is what lies between two blanks of a run. */
static void add_field(void *bytes, size_t length, void *context)
{
    struct record *record = context;
    const char *text = bytes;
    if (!text)
        return;
    for (; length > 0 && isspace((unsigned char)*text); length--)
        text++;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    if ((record->count & (record->count - 1)) == 0)
        record->fields = reallocate(record->fields, 2 * record->count + 1, sizeof(char *));
    record->fields[record->count++] = record->end;
    record->end = mempcpy(record->end, text, length);
    *record->end++ = '\0';
    if (length > 0)
        record->filled = record->count;
}

void record_split(struct record *record, char separator)
{
    const size_t length = strlen(record->text);
    record->end = record->cells = reallocate(record->cells, (int64_t)length + 1, 1);
    record->count = record->filled = 0;
    for (char *tab = record->text; separator == ' ' && (tab = strchr(tab, '\t'));)
        *tab = ' ';
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL | (separator == ' ' ? CSV_EMPTY_IS_NULL : 0));
    csv_set_delim(&parser, separator);
    csv_set_blk_size(&parser, length + 2);
    if (csv_parse(&parser, record->text, length, add_field, NULL, record) != length)
        fail(EXIT_BAD_INPUT, "%s", csv_strerror(csv_error(&parser)));
    csv_fini(&parser, add_field, NULL, record);
    csv_free(&parser);
}

void record_free(struct record *record)
{
    free(record->text);
    free(record->fields);
    free(record->cells);
}
