#include "tools/translate/base/text.h"

#include "tools/common/failure.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>

static struct block {
    struct block *earlier;
    max_align_t data[];
} * latest;

void *lasting(size_t count, size_t size)
{
    struct block *block = allocate(1, sizeof *block + count * size);
    block->earlier = latest;
    latest = block;
    return block->data;
}

char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    const size_t size = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
    va_end(arguments);
    char *text = lasting(size, 1);
    va_start(arguments, pattern);
    vsnprintf(text, size, pattern, arguments);
    va_end(arguments);
    return text;
}

const char *joined(const char *list, const char *separator, const char *item)
{
    return format("%s%s%s", list, *list && *item ? separator : "", item);
}

void writer_open(struct writer *writer)
{
    writer->file = open_memstream(&writer->text, &writer->size);
    if (!writer->file)
        fail(EXIT_BAD_INPUT, "out of memory");
}

const char *writer_close(struct writer *writer)
{
    if (ferror(writer->file) || fclose(writer->file) != 0)
        fail(EXIT_BAD_INPUT, "out of memory");
    const char *text = format("%s", writer->text);
    free(writer->text);
    return text;
}

const char *indented(const char *lines)
{
    char *result = lasting(5 * strlen(lines) + 1, 1), *end = result;
    for (const char *c = lines; *c; c++) {
        if ((c == lines || c[-1] == '\n') && *c != '\n')
            end = stpcpy(end, "    ");
        *end++ = *c;
    }
    return result;
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

bool mentions(const char *code, const char *name)
{
    for (const char *at = code; (at = strstr(at, name)); at++)
        if ((at == code || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
            return true;
    return false;
}

bool is_one_of(const char *word, const char *list)
{
    for (const char *at = list; *word && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[strlen(word)] == ' ')
            return true;
    return false;
}
