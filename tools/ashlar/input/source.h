/* A file or pipe that is read once, as bytes or as lines. gzip is unpacked, and text that starts
 * with a byte-order mark becomes UTF-8 without one. Any error ends in source_fail. */
#ifndef ASHLAR_TOOLS_ASHLAR_INPUT_SOURCE_H
#define ASHLAR_TOOLS_ASHLAR_INPUT_SOURCE_H

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <zlib.h>

enum { SOURCE_CHUNK = 1 << 14, SOURCE_GAP_MIB = 32 };

struct source {
    const char *name;
    int64_t line;  /* that a failure names, or 0 for none */
    int64_t lines; /* read so far */
    char *text;    /* the last of them, without its ending */
    bool is_cut;   /* it had no ending */
    size_t gap;    /* bytes since the reader last zeroed this; over SOURCE_GAP_MIB they fail */
    char *next;    /* the bytes read ahead, and then a zero: at first, up to SOURCE_CHUNK of them */

    gzFile file;
    iconv_t decoder; /* or NULL */
    int64_t size;
    size_t length, room, undecoded;
    char *end, raw[SOURCE_CHUNK + 1], decoded[2 * SOURCE_CHUNK];
};

/* "-" is standard input. */
void source_open(struct source *source, const char *path);
void source_close(struct source *source);

/* How much of the file has been read, or 0 for a pipe. */
double source_share(const struct source *source);

/* Returns how many were read: fewer only at the end. */
size_t source_bytes(struct source *source, void *bytes, size_t count);

/* A line ends with LF, CRLF, CR or the file. False if there are no more. */
bool source_line(struct source *source);

/* The same, but adds the line to `text`, after an LF. */
bool source_extend_line(struct source *source);

/* Fails for bad input with "file:line: cause". */
_Noreturn void source_fail(const struct source *source, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The cause follows the start of the word, quoted with every byte but printable ASCII as \xNN. */
_Noreturn void source_refuse(const struct source *source, const char *word, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
