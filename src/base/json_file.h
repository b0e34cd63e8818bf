/* The reader of the library's JSON files: machine tables and chips. */
#ifndef ASHLAR_BASE_JSON_FILE_H
#define ASHLAR_BASE_JSON_FILE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/shared_library.h"

#define JANSSON_FUNCTIONS(X)  \
    X(json, loadb)            \
    X(json, delete)           \
    X(json, object_seed)      \
    X(json, object_get)       \
    X(json, object_iter)      \
    X(json, object_iter_key)  \
    X(json, object_iter_next) \
    X(json, array_get)        \
    X(json, array_size)       \
    X(json, number_value)     \
    X(json, string_length)    \
    X(json, string_value)

/* They may be called from a format's `read`. */
extern struct jansson {
    JANSSON_FUNCTIONS(LIBRARY_POINTER)
} jansson;

/* The first complaint sticks, and reading goes on with harmless values. */
struct json_reader {
    void *result;
    char *cause;
    size_t cause_bytes;
};

/* A kind of file. Its root's "format" is `name`, and its "version" at most `version`. */
struct json_format {
    const char *name, *meaning;
    int version;
    void (*read)(struct json_reader *r, const json_t *root);
};

/* False gives the cause. The text may have a byte-order mark, and a file is at most 1 MiB. Jansson
 * recurses, so these are deep work. */
bool read_json_text(struct json_reader *r, const struct json_format *format, const char *text,
                    size_t length);
bool read_json_file(struct json_reader *r, const struct json_format *format, const char *path);

__attribute__((format(printf, 2, 3))) void complain(struct json_reader *r, const char *format, ...);

/* An object, a list or a string; NULL if it is absent or has another type. */
json_t *typed_member(struct json_reader *r, const json_t *object, const char *key, json_type type,
                     bool required);

/* The value if it is within the range, and otherwise `least`. A complaint calls it `name`. */
double ranged_number(struct json_reader *r, const json_t *value, const char *name, double least,
                     double most);
int64_t ranged_integer(struct json_reader *r, const json_t *value, const char *name, int64_t least,
                       int64_t most);

#endif
