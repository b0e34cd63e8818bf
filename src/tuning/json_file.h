/* The reader of the library's JSON files: machine tables and chips. */
#ifndef ASHLAR_TUNING_JSON_FILE_H
#define ASHLAR_TUNING_JSON_FILE_H

#include <jansson.h>

/* The root, or NULL and the cause. A file may have a byte-order mark, and is at most 1 MiB. */
json_t *read_json_file(const char *path, char *cause, size_t cause_bytes);

#endif
