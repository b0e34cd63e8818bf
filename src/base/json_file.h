/* The reader of the library's JSON files: machine tables and chips. */
#ifndef ASHLAR_BASE_JSON_FILE_H
#define ASHLAR_BASE_JSON_FILE_H

#include <jansson.h>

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

/* They may be called once a root has been read. Its `delete` stands for the inline json_decref. */
extern struct jansson {
    JANSSON_FUNCTIONS(LIBRARY_POINTER)
} jansson;

/* The root, or NULL and the cause. The text may have a byte-order mark, and a file is at most 1
 * MiB. Jansson recurses, so reading and deleting are deep work. */
json_t *read_json_text(const char *text, size_t length, char *cause, size_t cause_bytes);
json_t *read_json_file(const char *path, char *cause, size_t cause_bytes);

#endif
