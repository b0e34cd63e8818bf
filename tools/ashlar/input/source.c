#include "tools/ashlar/input/source.h"

#include "tools/common/failure.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_GAP = SOURCE_GAP_MIB << 20 };

static size_t unpack(const struct source *source, void *bytes, size_t count)
{
    const int got = gzread(source->file, bytes, count);
    int code = Z_OK;
    const char *message = gzerror(source->file, &code); /* "path: cause" */
    if (code == Z_BUF_ERROR)
        fail(EXIT_BAD_INPUT, "%s: the gzip file is truncated", source->name);
    if (code != Z_OK)
        fail(EXIT_BAD_INPUT, "%s: %s: %s", source->name,
             code == Z_DATA_ERROR ? "the gzip file is damaged" : "cannot read",
             strchr(message, ':') ? strrchr(message, ':') + 2 : message);
    return got;
}

void source_fail(const struct source *source, const char *format, ...)
{
    char cause[512], line[24] = "", rest[SOURCE_CHUNK];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    /* Damaged gzip may unpack to wrong bytes, and only the checksum at its end tells the cause. */
    for (int k = 0; k < MOST_GAP / SOURCE_CHUNK && !gzdirect(source->file); k++)
        unpack(source, rest, sizeof rest);
    if (source->line > 0)
        sprintf(line, ":%" PRId64, source->line);
    fail(EXIT_BAD_INPUT, "%s%s: %s", source->name, line, cause);
}

void source_refuse(const struct source *source, const char *word, const char *format, ...)
{
    char cause[400], safe[64] = "", *end = safe;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    for (; *word && end < safe + 40; word++)
        end += snprintf(end, 5, isprint((unsigned char)*word) ? "%c" : "\\x%02x",
                        (unsigned char)*word);
    source_fail(source, "'%s%s' %s", safe, *word ? "..." : "", cause);
}

/* A character that the chunk's end divides waits for the next chunk. */
static void decode(struct source *source)
{
    char *from = source->raw;
    size_t room = sizeof source->decoded - 1;
    source->undecoded = source->end - from;
    source->next = source->end = source->decoded;
    if (iconv(source->decoder, &from, &source->undecoded, &source->end, &room) == (size_t)-1 &&
        (errno != EINVAL || gzeof(source->file)))
        source_fail(source, "the UTF-16 text is truncated or damaged");
    memmove(source->raw, from, source->undecoded);
    *source->end = '\0';
}

static bool has_more(struct source *source)
{
    if (source->next < source->end)
        return true;
    char *const start = source->raw + source->undecoded;
    source->next = source->raw;
    source->end = start + unpack(source, start, SOURCE_CHUNK - source->undecoded);
    *source->end = '\0';
    if (source->decoder)
        decode(source);
    return source->next < source->end;
}

static bool starts_with(const struct source *source, const char *prefix)
{
    return strncmp(source->next, prefix, strlen(prefix)) == 0;
}

/* Names the kinds of file that are most often taken for one that can be read. */
static void check_signature(const struct source *source)
{
    static const struct {
        const char *signature, *cause;
    } kinds[] = {
        {"\x1f\x8b", "compressed with gzip twice; unpack it once"},
        {"BZh9", "compressed with bzip2; unpack it first"},
        {"\xfd\x37zXZ", "compressed with xz; unpack it first"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
        {"PK\x03\x04", "a zip archive; unzip an .npz, and save a spreadsheet as CSV"},
        {"\xd0\xcf\x11\xe0", "an Office document; save it as CSV"},
        {"MATLAB 5.0 MAT", "a MAT-file; save the matrix with writematrix"},
        {"MATLAB 7.3 MAT", "a MAT-file; save the matrix with writematrix"},
        {"# Created by Octave", "in Octave's own format; use save -ascii -double"},
    };
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
        if (starts_with(source, kinds[k].signature))
            source_fail(source, "the file is %s", kinds[k].cause);
}

void source_open(struct source *source, const char *path)
{
    const bool is_standard = strcmp(path, "-") == 0;
    *source = (struct source){.name = is_standard ? "(standard input)" : path};
    source->next = source->end = source->raw;
    const int descriptor = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    if (descriptor < 0 || fstat(descriptor, &file) != 0 ||
        !(source->file = gzdopen(descriptor, "r")))
        fail(EXIT_BAD_INPUT, "%s: cannot open: %s", source->name, strerror(errno));
    source->size = file.st_size;
    has_more(source);
    check_signature(source);
    if (starts_with(source, "\xef\xbb\xbf")) {
        source->next += 3;
    } else if (starts_with(source, "\xff\xfe") || starts_with(source, "\xfe\xff")) {
        source->decoder = iconv_open("UTF-8", "UTF-16");
        if (source->decoder == (iconv_t)-1)
            source_fail(source, "this system cannot decode UTF-16; save the file as UTF-8");
        decode(source);
    }
}

void source_close(struct source *source)
{
    gzclose(source->file);
    if (source->decoder)
        iconv_close(source->decoder);
    free(source->text);
}

double source_share(const struct source *source)
{
    return source->size > 0 ? (double)gzoffset(source->file) / (double)source->size : 0;
}

size_t source_bytes(struct source *source, void *bytes, size_t count)
{
    size_t done = 0;
    while (done < count && has_more(source)) {
        const size_t ahead = source->end - source->next;
        const size_t part = ahead < count - done ? ahead : count - done;
        memcpy((char *)bytes + done, source->next, part);
        source->next += part;
        done += part;
    }
    return done;
}

static bool append_line(struct source *source)
{
    if (!has_more(source))
        return false;
    source->line = ++source->lines;
    do {
        const size_t part = strcspn(source->next, "\r\n");
        if ((source->gap += part + 1) > MOST_GAP)
            source_fail(source,
                        "the line, with any comments and empty lines before it, is over the "
                        "limit of %d MiB",
                        SOURCE_GAP_MIB);
        if (source->length + part >= source->room) {
            source->room = 2 * (source->length + part + 1);
            source->text = reallocate(source->text, (int64_t)source->room, 1);
        }
        memcpy(source->text + source->length, source->next, part);
        source->length += part;
        source->next += part;
        source->is_cut = source->next == source->end;
    } while (source->is_cut && has_more(source));
    source->text[source->length] = '\0';
    if (source->is_cut)
        return true;
    const char ending = *source->next++;
    if (ending == '\0')
        source_fail(source, "a zero byte: the file is damaged, or binary as a tar archive is, or "
                            "UTF-16 with no byte-order mark");
    if (ending == '\r' && has_more(source) && *source->next == '\n')
        source->next++;
    return true;
}

bool source_line(struct source *source)
{
    source->length = 0;
    return append_line(source);
}

bool source_extend_line(struct source *source)
{
    source->text[source->length++] = '\n';
    return append_line(source);
}
