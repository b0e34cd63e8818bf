#include "base/json_file.h"

#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/process.h"

enum { MOST_BYTES = 1 << 20 };

struct jansson jansson;
static char why_not_open[256];

/* Left to its first object, the seeding could be cut short by a fork, and the child would spin. */
static void open_jansson(void)
{
    if (!shared_library_open(LIBRARY_FILE(ASHLAR_JANSSON_LIBRARY), JANSSON_FUNCTIONS(LIBRARY_NAME),
                             &jansson))
        snprintf(why_not_open, sizeof why_not_open, "cannot use Jansson: %s", dlerror());
    else
        jansson.object_seed(0);
}

void complain(struct json_reader *r, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!r->cause[0])
        vsnprintf(r->cause, r->cause_bytes, format, arguments);
    va_end(arguments);
}

json_t *typed_member(struct json_reader *r, const json_t *object, const char *key, json_type type,
                     bool required)
{
    json_t *value = jansson.object_get(object, key);
    if (value && json_typeof(value) == type)
        return value;
    if (value || required)
        complain(r, "\"%s\" must be %s", key,
                 type == JSON_OBJECT  ? "an object"
                 : type == JSON_ARRAY ? "a list"
                                      : "a string");
    return NULL;
}

static double ranged(struct json_reader *r, const json_t *value, const char *name, double least,
                     double most, bool whole)
{
    double x = jansson.number_value(value);
    if (json_is_number(value) && x >= least && x <= most && (!whole || x == floor(x)))
        return x;
    complain(r, "\"%.40s\" must be a %snumber from %.10g to %.10g", name, whole ? "whole " : "",
             least, most);
    return least;
}

double ranged_number(struct json_reader *r, const json_t *value, const char *name, double least,
                     double most)
{
    return ranged(r, value, name, least, most, false);
}

int64_t ranged_integer(struct json_reader *r, const json_t *value, const char *name, int64_t least,
                       int64_t most)
{
    return (int64_t)ranged(r, value, name, (double)least, (double)most, true);
}

static void read_root(struct json_reader *r, const struct json_format *format, const json_t *root)
{
    const char *name = jansson.string_value(jansson.object_get(root, "format"));
    if (!name || strcmp(name, format->name) != 0)
        complain(r, "it is not %s: \"format\" must be \"%s\"", format->meaning, format->name);
    int version =
        (int)ranged_integer(r, jansson.object_get(root, "version"), "version", 1, INT32_MAX);
    if (version > format->version)
        complain(r, "it has format version %d, and this release reads up to %d", version,
                 format->version);
    if (!r->cause[0])
        format->read(r, root);
}

/* Jansson refuses the byte-order mark that some editors write. */
bool read_json_text(struct json_reader *r, const struct json_format *format, const char *text,
                    size_t length)
{
    static struct once once = {.function = open_jansson};
    process_once(&once);
    snprintf(r->cause, r->cause_bytes, "%s", why_not_open);
    if (*why_not_open)
        return false;
    size_t mark = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    json_t *root = jansson.loadb(text + mark, length - mark, JSON_REJECT_DUPLICATES, &error);
    if (!root) {
        complain(r, "line %d: %s", error.line, error.text);
        return false;
    }
    read_root(r, format, root);
    jansson.delete(root);
    return !r->cause[0];
}

bool read_json_file(struct json_reader *r, const struct json_format *format, const char *path)
{
    char *text = malloc(MOST_BYTES + 1);
    FILE *file = text ? fopen(path, "re") : NULL;
    size_t length = file ? fread(text, 1, MOST_BYTES + 1, file) : 0;
    r->cause[0] = '\0';
    if (!file || ferror(file))
        complain(r, "%s", strerror(errno));
    else if (length > MOST_BYTES)
        complain(r, "it is over the limit of 1 MiB");
    else
        read_json_text(r, format, text, length);
    if (file)
        fclose(file);
    free(text);
    return !r->cause[0];
}
