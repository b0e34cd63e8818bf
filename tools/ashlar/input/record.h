/* One row of a CSV file, or of text whose fields have blanks between them. */
#ifndef ASHLAR_TOOLS_ASHLAR_INPUT_RECORD_H
#define ASHLAR_TOOLS_ASHLAR_INPUT_RECORD_H

#include "tools/ashlar/input/source.h"

/* It starts as zeros, and may be read into again. */
struct record {
    int64_t line;
    char *text;    /* as in the file */
    char **fields; /* without their quotes and outer blanks */
    int count;
    int filled; /* the count, less the empty fields at the end */

    char *cells, *end;
};

/* Passes over rows that hold no value, and over the lines that is_comment takes, if it is not NULL.
 * A quoted field may have several lines. False at the end of the file. */
bool record_read(struct record *record, struct source *source, bool (*is_comment)(const char *));

/* Whether the text has this character outside quotes. */
bool record_has(const struct record *record, char c);

/* Sets the fields. The separator ' ' stands for any run of spaces and tabs. */
void record_split(struct record *record, char separator);

/* "" past the last one. */
static inline const char *record_field(const struct record *record, int k)
{
    return k < record->count ? record->fields[k] : "";
}

void record_free(struct record *record);

#endif
