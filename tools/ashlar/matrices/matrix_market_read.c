#include "tools/ashlar/matrices/matrix_market.h"

#include "tools/common/failure.h"
#include "tools/common/progress.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void mm_fail(const struct mm_reader *reader, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fail(EXIT_BAD_INPUT, "%s:%" PRId64 ": %s", reader->name, reader->line > 0 ? reader->line : 1,
         cause);
}

/* Quotes the start of a word, with every byte but printable ASCII as \xNN. */
static _Noreturn void refuse_word(const struct mm_reader *reader, const char *word,
                                  const char *cause)
{
    char safe[64] = "", *end = safe;
    for (; *word && end < safe + 40; word++)
        end += snprintf(end, 5, isprint((unsigned char)*word) ? "%c" : "\\x%02x",
                        (unsigned char)*word);
    mm_fail(reader, "'%s%s' %s", safe, *word ? "..." : "", cause);
}

/* ---- Lines and words ------------------------------------------------------------------------- */

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Names the kinds of file that are most often taken for plain text. */
static void check_signature(const struct mm_reader *reader)
{
    static const struct {
        const char *signature, *cause;
    } kinds[] = {
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
        {"BZh", "compressed with bzip2; unpack it first"},
        {"\xfd\x37zXZ", "compressed with xz; unpack it first"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
        {"PK\x03\x04", "a compressed zip archive; unpack it first"},
        {"\xff\xfe", "UTF-16 text; save it as UTF-8 or ASCII"},
        {"\xfe\xff", "UTF-16 text; save it as UTF-8 or ASCII"},
    };
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
        if (starts_with(reader->text, kinds[k].signature))
            mm_fail(reader, "the file is %s", kinds[k].cause);
}

static int next_byte(struct mm_reader *reader)
{
    if (++reader->gap > MM_MAX_GAP_MIB << 20)
        mm_fail(reader, "comments and blank lines run on past the limit of %d MiB", MM_MAX_GAP_MIB);
    return getc_unlocked(reader->file);
}

/* A line ends with LF, CRLF, CR or the file. Only a comment may be longer than the buffer. */
static bool read_line(struct mm_reader *reader)
{
    size_t length = 0;
    int c = next_byte(reader);
    const bool found = c != EOF;
    for (; c != EOF && c != '\n' && c != '\r' && c != '\0'; c = next_byte(reader)) {
        if (length < MM_MAX_LINE)
            reader->text[length++] = (char)c;
        else if (!memchr(reader->text, '%', length))
            break;
    }
    reader->text[length] = '\0';
    reader->line += found;
    if (c == '\r' && (c = getc_unlocked(reader->file)) != '\n')
        c = ungetc(c, reader->file) == EOF ? EOF : '\n';
    if (c == EOF && ferror(reader->file))
        mm_fail(reader, "cannot read: %s", strerror(errno));
    if (reader->line == 1)
        check_signature(reader);
    if (c == '\0')
        mm_fail(reader, "a zero byte: the file is binary, damaged or UTF-16, not plain text");
    if (c != '\n' && c != EOF)
        mm_fail(reader, "the line is longer than %d characters", MM_MAX_LINE);
    return found;
}

static void split_words(struct mm_reader *reader, char *text)
{
    static const char blanks[] = " \t\f\v";
    char *rest = NULL;
    reader->word_count = 0;
    for (char *word = strtok_r(text, blanks, &rest); word; word = strtok_r(NULL, blanks, &rest))
        if (reader->word_count++ < MM_MAX_WORDS)
            reader->words[reader->word_count - 1] = word;
}

/* Moves to the next line that holds more than a comment. */
static bool read_words(struct mm_reader *reader)
{
    while (read_line(reader)) {
        *strchrnul(reader->text, '%') = '\0';
        split_words(reader, reader->text);
        if (reader->word_count > 0) {
            reader->gap = 0;
            return true;
        }
    }
    return false;
}

static void expect_words(const struct mm_reader *reader, int count, const char *meaning)
{
    if (reader->word_count != count)
        mm_fail(reader, "expected %d number%s (%s) with blanks between, but found %d", count,
                count == 1 ? "" : "s", meaning, reader->word_count);
}

/* ---- Numbers --------------------------------------------------------------------------------- */

static int64_t parse_integer(const struct mm_reader *reader, const char *word, const char *meaning,
                             int64_t least, int64_t most)
{
    char *end = NULL, cause[96];
    errno = 0;
    const int64_t value = strtoll(word, &end, 10);
    if (*end == '\0' && errno == 0 && least <= value && value <= most)
        return value;
    if (*end)
        snprintf(cause, sizeof cause, "is not a whole number, as a %s must be", meaning);
    else
        snprintf(cause, sizeof cause, "is out of range: a %s runs from %" PRId64 " to %" PRId64,
                 meaning, least, most);
    refuse_word(reader, word, cause);
}

/* Fortran writes 1.5D+03, and drops the letter before three digits: 1.5+103. */
static bool parse_fortran(const char *word, const char *exponent, double *value)
{
    const bool has_letter = *exponent == 'd' || *exponent == 'D';
    if (!has_letter && !(strchr("+-", *exponent) && strlen(exponent) == 4 && strchr(word, '.')))
        return false;
    char text[MM_MAX_LINE + 2], *end = NULL;
    snprintf(text, sizeof text, "%.*se%s", (int)(exponent - word), word, exponent + has_letter);
    *value = strtod(text, &end);
    return *end == '\0';
}

static double parse_real(const struct mm_reader *reader, const char *word)
{
    char *end = NULL;
    double value = strtod(word, &end);
    if (*end == ',')
        refuse_word(reader, word, "has a comma; write a decimal point and no separators");
    if (*end && !parse_fortran(word, end, &value))
        refuse_word(reader, word, "is not a number");
    if (!isfinite(value))
        refuse_word(reader, word, "is not finite in double precision");
    return value;
}

/* ---- The header ------------------------------------------------------------------------------ */

static int parse_keyword(const struct mm_reader *reader, int word, const char *const *names,
                         const char *cause)
{
    for (int k = 0; names[k]; k++)
        if (strcasecmp(reader->words[word], names[k]) == 0)
            return k;
    refuse_word(reader, reader->words[word], cause);
}

static void read_banner(struct mm_reader *reader)
{
    static const char *const banners[] = {"%%MatrixMarket", "%MatrixMarket", NULL};
    static const char *const objects[] = {"matrix", NULL};
    static const char *const formats[] = {"array", "coordinate", NULL};
    static const char *const fields[] = {"real", "integer", "complex", "pattern", NULL};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian",
                                             NULL};
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    do {
        if (!read_line(reader))
            mm_fail(reader, "the file is empty");
        const bool marked = starts_with(reader->text, byte_order_mark);
        split_words(reader, reader->text + (marked ? strlen(byte_order_mark) : 0));
    } while (reader->word_count == 0);

    parse_keyword(reader, 0, banners, "stands where the banner %%MatrixMarket should");
    if (reader->word_count != 5)
        mm_fail(reader, "the banner needs five words, as in "
                        "'%%%%MatrixMarket matrix coordinate real general'");
    parse_keyword(reader, 1, objects, "is not 'matrix', the one object that can be read");
    reader->format = parse_keyword(reader, 2, formats, "is not a format: array or coordinate");
    reader->field =
        parse_keyword(reader, 3, fields, "is not a field: real, integer, complex or pattern");
    reader->symmetry =
        parse_keyword(reader, 4, symmetries,
                      "is not a symmetry: general, symmetric, skew-symmetric or hermitian");
    if (reader->format == MM_ARRAY && reader->field == MM_PATTERN)
        mm_fail(reader, "a pattern needs the coordinate format");
}

static void read_size(struct mm_reader *reader)
{
    const bool is_array = reader->format == MM_ARRAY;
    if (!read_words(reader))
        mm_fail(reader, "the file is truncated: it ends before the size line");
    expect_words(reader, is_array ? 2 : 3, is_array ? "rows, columns" : "rows, columns, entries");
    const int64_t m = reader->rows = parse_integer(reader, reader->words[0], "size", 0, INT32_MAX);
    reader->columns = parse_integer(reader, reader->words[1], "size", 0, INT32_MAX);
    if (reader->symmetry != MM_GENERAL && m != reader->columns)
        mm_fail(reader, "a %" PRId64 " x %" PRId64 " matrix is not square, so it must be 'general'",
                m, reader->columns);
    if (!is_array)
        reader->entries = parse_integer(reader, reader->words[2], "count", 0, INT64_MAX);
    else if (reader->symmetry == MM_GENERAL)
        reader->entries = m * reader->columns;
    else
        reader->entries = m * (reader->symmetry == MM_SKEW_SYMMETRIC ? m - 1 : m + 1) / 2;
}

void mm_open(struct mm_reader *reader, const char *path)
{
    if (strcmp(path, "-") == 0)
        *reader = (struct mm_reader){.file = stdin, .name = "(standard input)"};
    else
        *reader = (struct mm_reader){.file = fopen(path, "r"), .name = path};
    if (!reader->file)
        fail(EXIT_BAD_INPUT, "%s: cannot open: %s", path, strerror(errno));
    read_banner(reader);
    read_size(reader);
}

/* ---- The entries ----------------------------------------------------------------------------- */

/* Reads the line of entry k, counted from 0, and returns its value. */
static double complex read_value(struct mm_reader *reader, int64_t k)
{
    static const char *const meanings[2][3] = {
        {"", "a value", "real part, imaginary part"},
        {"row, column", "row, column, value", "row, column, real part, imaginary part"}};
    const int first = reader->format == MM_ARRAY ? 0 : 2;
    const int parts = reader->field == MM_COMPLEX ? 2 : reader->field != MM_PATTERN;
    if (k % 1024 == 0)
        progress_update((double)k / (double)reader->entries);
    if (!read_words(reader))
        mm_fail(reader, "the file is truncated: it ends after %" PRId64 " of %" PRId64 " entries",
                k, reader->entries);
    if (reader->word_count < first + parts && feof(reader->file))
        mm_fail(reader, "the file is truncated: it ends within entry %" PRId64 " of %" PRId64,
                k + 1, reader->entries);
    expect_words(reader, first + parts, meanings[reader->format][parts]);
    const double re = parts > 0 ? parse_real(reader, reader->words[first]) : 1;
    return make_complex(re, parts > 1 ? parse_real(reader, reader->words[first + 1]) : 0);
}

/* Sets entry (i, j), and its mirror image if the symmetry implies one. */
static void store(const struct mm_reader *reader, struct matrix *a, int64_t i, int64_t j,
                  double complex value)
{
    const enum mm_symmetry symmetry = reader->symmetry;
    if (symmetry != MM_GENERAL) {
        const double complex mirror = symmetry == MM_SYMMETRIC   ? value
                                      : symmetry == MM_HERMITIAN ? conj(value)
                                                                 : -value;
        if (i == j && !equal_to_rounding(value, mirror, 0))
            mm_fail(reader, symmetry == MM_HERMITIAN
                                ? "the diagonal of a Hermitian matrix must be real"
                                : "the diagonal of a skew-symmetric matrix must be zero");
        set_entry(a, j, i, mirror);
    }
    set_entry(a, i, j, value);
}

static void read_array(struct mm_reader *reader, struct matrix *a)
{
    const int below_diagonal = reader->symmetry == MM_SKEW_SYMMETRIC;
    for (int64_t j = 0, k = 0; k < reader->entries; j++)
        for (int64_t i = reader->symmetry == MM_GENERAL ? 0 : j + below_diagonal; i < a->rows; i++)
            store(reader, a, i, j, read_value(reader, k++));
}

/* `listed` has a bit for each position. With both (i, j) and (j, i) in a symmetric file, their sum
 * and either one alone are equally likely to be meant. */
static void refuse_both_triangles(const struct mm_reader *reader, unsigned char *listed, int64_t i,
                                  int64_t j)
{
    const int64_t own = i + j * reader->rows, mirror = j + i * reader->rows;
    listed[own / 8] |= 1 << own % 8;
    if (listed[mirror / 8] >> mirror % 8 & 1)
        mm_fail(reader,
                "both (%" PRId64 ", %" PRId64 ") and (%" PRId64 ", %" PRId64 ") are listed, but "
                "each implies the other; keep one triangle, or put 'general' in the banner",
                j + 1, i + 1, i + 1, j + 1);
}

static void read_coordinates(struct mm_reader *reader, struct matrix *a)
{
    const bool is_mirrored = reader->symmetry != MM_GENERAL;
    unsigned char *listed = allocate(is_mirrored ? a->rows * a->rows / 8 + 1 : 0, 1);
    for (int64_t k = 0; k < reader->entries; k++) {
        const double complex value = read_value(reader, k);
        const int64_t i = parse_integer(reader, reader->words[0], "row index", 1, a->rows) - 1;
        const int64_t j =
            parse_integer(reader, reader->words[1], "column index", 1, a->columns) - 1;
        if (is_mirrored && i != j)
            refuse_both_triangles(reader, listed, i, j);
        const double complex sum = entry(a, i, j) + value;
        if (!is_finite(sum))
            mm_fail(reader, "the sum of the entries at this position is not finite");
        store(reader, a, i, j, sum);
    }
    free(listed);
}

struct matrix mm_read(struct mm_reader *reader, bool as_complex)
{
    struct matrix a =
        matrix_zeros(reader->rows, reader->columns, as_complex || reader->field == MM_COMPLEX);
    if (reader->format == MM_ARRAY)
        read_array(reader, &a);
    else
        read_coordinates(reader, &a);
    if (read_words(reader))
        mm_fail(reader, "more entries than the %" PRId64 " that the header calls for",
                reader->entries);
    fclose(reader->file);
    return a;
}
