/* Memory and strings that last until the program ends. */
#ifndef ASHLAR_TOOLS_TRANSLATE_BASE_TEXT_H
#define ASHLAR_TOOLS_TRANSLATE_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

/* A zeroed array. */
void *lasting(size_t count, size_t size) __attribute__((returns_nonnull));

char *format(const char *pattern, ...) PRINTF(1) __attribute__((returns_nonnull));

/* The list with one more item. An empty list or item takes no separator. */
const char *joined(const char *list, const char *separator, const char *item);

/* For a long text, which `joined` would copy again for each part. It must not move while open. */
struct writer {
    FILE *file;
    char *text;
    size_t size;
};

void writer_open(struct writer *writer);
const char *writer_close(struct writer *writer);

/* Four more spaces before each line. */
const char *indented(const char *lines);

/* Whether the name occurs in the code as a whole identifier. */
bool mentions(const char *code, const char *name);

/* Whether the word is in a list that has a space before and after each entry. */
bool is_one_of(const char *word, const char *list);

static inline bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

#endif
