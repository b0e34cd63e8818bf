/* Reads the JSON of profiles and chips. The library links no JSON library, because their symbols
 * share names: a preloaded drop-in would replace the program's, or be captured by them. */
#ifndef ASHLAR_TUNING_JSON_H
#define ASHLAR_TUNING_JSON_H

#include <stdbool.h>
#include <stddef.h>

/* true, false and null are words, which no format here uses. */
enum json_kind { JSON_A_WORD, JSON_A_NUMBER, JSON_A_STRING, JSON_A_LIST, JSON_AN_OBJECT };

struct json {
    enum json_kind kind;
    const char *key;           /* of an object's member */
    double number;             /* NaN unless it is one */
    const char *string;        /* NULL unless it is one */
    struct json *first, *next; /* of a list or an object, in order */
};

struct json_document {
    struct json *root; /* NULL after a failure */
    char *text;
    char cause[128]; /* of the failure, with its line */
};

/* A byte-order mark is skipped. Refused: a repeated key, over 1 MiB, over 1024 values in one list
 * or object, and nesting over 32 deep. The document must be freed even if this is false. */
bool json_read_file(struct json_document *document, const char *path);
bool json_read_text(struct json_document *document, const char *text);
void json_document_free(struct json_document *document);

/* NULL if there is none. */
const struct json *json_member(const struct json *object, const char *key);

/* These take NULL, as that does, for a value that is absent. */
double json_as_number(const struct json *value);
const char *json_as_string(const struct json *value);

#define FOR_JSON(item, parent) \
    for (const struct json *(item) = (parent) ? (parent)->first : NULL; item; (item) = (item)->next)

#endif
