#include "tuning/json.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20, MOST_VALUES = 1024, DEEPEST = 32 };

/* Strings are decoded where they lie. A function that returns false or NULL has set the cause. */
struct parser {
    char *at;
    int line, depth;
    const char *cause;
};

static bool refuse(struct parser *p, const char *cause)
{
    p->cause = cause;
    return false;
}

static bool skip(struct parser *p, const char *text)
{
    bool found = strncmp(p->at, text, strlen(text)) == 0;
    p->at += found ? strlen(text) : 0;
    return found;
}

/* It skips the blanks before the text in any case. */
static bool skip_token(struct parser *p, const char *text)
{
    for (; *p->at && strchr(" \t\r\n", *p->at); p->at++)
        p->line += *p->at == '\n';
    return skip(p, text);
}

static bool skip_digits(struct parser *p)
{
    size_t count = strspn(p->at, "0123456789");
    p->at += count;
    return count > 0;
}

/* The program's locale may have a decimal comma. */
static bool parse_number(struct parser *p, double *number)
{
    const char *begin = p->at;
    skip(p, "-");
    if (!skip(p, "0") && !skip_digits(p))
        return refuse(p, "a value is missing or malformed");
    if (skip(p, ".") && !skip_digits(p))
        return refuse(p, "a number has no digit after its point");
    if (skip(p, "e") || skip(p, "E")) {
        if (!skip(p, "+"))
            skip(p, "-");
        if (!skip_digits(p))
            return refuse(p, "a number has no digit in its exponent");
    }
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return refuse(p, "out of memory");
    *number = strtod_l(begin, NULL, plain);
    freelocale(plain);
    return true;
}

/* The value of \uXXXX, or 0. */
static long parse_code_unit(struct parser *p)
{
    char digits[5] = "";
    if (!skip(p, "\\u") || strspn(strncpy(digits, p->at, 4), "0123456789abcdefABCDEF") < 4)
        return 0;
    p->at += 4;
    return strtol(digits, NULL, 16);
}

/* Appends the character in UTF-8, which is never longer than its escape. */
static bool parse_escape(struct parser *p, char **to)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = p->at[1] ? strchr(letters, p->at[1]) : NULL;
    long code = letter ? meanings[letter - letters] : parse_code_unit(p);
    p->at += letter ? 2 : 0;
    if (code >> 10 == 0xd800 >> 10) {
        long low = parse_code_unit(p);
        code = low >> 10 == 0xdc00 >> 10 ? 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff)) : 0;
    }
    if (code == 0 || code >> 10 == 0xdc00 >> 10)
        return refuse(p, "a string has a bad escape");
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *(*to)++ = (char)((more ? 0xff80 >> more : 0) | code >> 6 * more);
    while (more-- > 0)
        *(*to)++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return true;
}

/* From after its opening quote. */
static bool parse_string(struct parser *p, const char **string)
{
    char *to = p->at;
    *string = to;
    while (!skip(p, "\"")) {
        if ((unsigned char)*p->at < ' ')
            return refuse(p, "a string is not closed, or holds a control character");
        if (*p->at != '\\')
            *to++ = *p->at++;
        else if (!parse_escape(p, &to))
            return false;
    }
    *to = '\0';
    return true;
}

static bool parse_key(struct parser *p, const struct json *object, const char **key)
{
    if (!skip_token(p, "\""))
        return refuse(p, "a key is missing");
    if (!parse_string(p, key))
        return false;
    if (json_member(object, *key))
        return refuse(p, "a key is repeated");
    return skip_token(p, ":") || refuse(p, "a colon is missing");
}

static bool parse_value(struct parser *p, const char *key, struct json **link);

static bool parse_values(struct parser *p, struct json *parent, enum json_kind kind)
{
    const char *closing = kind == JSON_A_LIST ? "]" : "}";
    parent->kind = kind;
    if (++p->depth > DEEPEST)
        return refuse(p, "values are nested over 32 deep");
    int count = 0;
    for (struct json **link = &parent->first; !skip_token(p, closing); link = &(*link)->next) {
        const char *key = NULL;
        if (count > 0 && !skip(p, ","))
            return refuse(p, "a comma or a closing bracket is missing");
        if (++count > MOST_VALUES)
            return refuse(p, "a list or an object has over 1024 values");
        if ((kind == JSON_AN_OBJECT && !parse_key(p, parent, &key)) || !parse_value(p, key, link))
            return false;
    }
    p->depth--;
    return true;
}

/* The value joins the tree first, so that it is freed with it. */
static bool parse_value(struct parser *p, const char *key, struct json **link)
{
    struct json *value = *link = malloc(sizeof *value);
    if (!value)
        return refuse(p, "out of memory");
    *value = (struct json){.kind = JSON_A_WORD, .key = key, .number = NAN};
    if (skip_token(p, "{"))
        return parse_values(p, value, JSON_AN_OBJECT);
    if (skip(p, "["))
        return parse_values(p, value, JSON_A_LIST);
    if (skip(p, "true") || skip(p, "false") || skip(p, "null"))
        return true;
    value->kind = skip(p, "\"") ? JSON_A_STRING : JSON_A_NUMBER;
    return value->kind == JSON_A_STRING ? parse_string(p, &value->string)
                                        : parse_number(p, &value->number);
}

static void free_values(struct json *value)
{
    for (struct json *next; value; value = next) {
        next = value->next;
        free_values(value->first);
        free(value);
    }
}

static bool parse(struct json_document *document, size_t length)
{
    struct parser p = {.at = document->text, .line = 1};
    document->text[length] = '\0';
    skip(&p, "\xef\xbb\xbf");
    if (parse_value(&p, NULL, &document->root) && skip_token(&p, "") &&
        (p.at == document->text + length || refuse(&p, "more follows the last value")))
        return true;
    snprintf(document->cause, sizeof document->cause, "line %d: %s", p.line, p.cause);
    free_values(document->root);
    document->root = NULL;
    return false;
}

static bool cannot_read(struct json_document *document, const char *cause)
{
    snprintf(document->cause, sizeof document->cause, "%s", cause);
    return false;
}

bool json_read_file(struct json_document *document, const char *path)
{
    *document = (struct json_document){.text = malloc(LARGEST_FILE + 1)};
    FILE *file = document->text ? fopen(path, "re") : NULL;
    if (!file)
        return cannot_read(document, strerror(errno));
    size_t length = fread(document->text, 1, LARGEST_FILE + 1, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error || length > LARGEST_FILE)
        return cannot_read(document, error ? strerror(error) : "it is over the limit of 1 MiB");
    return parse(document, length);
}

bool json_read_text(struct json_document *document, const char *text)
{
    size_t length = strlen(text);
    *document = (struct json_document){.text = malloc(length + 1)};
    if (!document->text)
        return cannot_read(document, "out of memory");
    memcpy(document->text, text, length + 1);
    return parse(document, length);
}

void json_document_free(struct json_document *document)
{
    free_values(document->root);
    free(document->text);
}

const struct json *json_member(const struct json *object, const char *key)
{
    FOR_JSON (member, object)
        if (member->key && strcmp(member->key, key) == 0)
            return member;
    return NULL;
}

double json_as_number(const struct json *value)
{
    return value ? value->number : NAN;
}

const char *json_as_string(const struct json *value)
{
    return value ? value->string : NULL;
}
