#include "tools/ashlar/matrices/formats.h"

#include "tools/ashlar/matrices/numbers.h"
#include "tools/common/failure.h"
#include "tools/common/progress.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 5 };

struct mm_reader {
    struct source *source;
    struct mm_header *header;
    char *words[MOST_WORDS]; /* the first ones of the line */
    int word_count;
};

/* ---- Words and numbers ----------------------------------------------------------------------- */

static void split_words(struct mm_reader *reader)
{
    static const char blanks[] = " \t\f\v";
    char *text = reader->source->text, *rest = NULL;
    reader->word_count = 0;
    for (char *word = strtok_r(text, blanks, &rest); word; word = strtok_r(NULL, blanks, &rest))
        if (reader->word_count++ < MOST_WORDS)
            reader->words[reader->word_count - 1] = word;
}

/* Moves to the next line that holds more than a comment. */
static bool read_words(struct mm_reader *reader)
{
    while (source_line(reader->source)) {
        *strchrnul(reader->source->text, '%') = '\0';
        split_words(reader);
        if (reader->word_count > 0) {
            reader->source->gap = 0;
            return true;
        }
    }
    return false;
}

static void expect_words(const struct mm_reader *reader, int count, const char *meaning)
{
    if (reader->word_count != count)
        source_fail(reader->source, "expected %d number%s (%s) with blanks between, but found %d",
                    count, count == 1 ? "" : "s", meaning, reader->word_count);
}

static int64_t parse_integer(const struct mm_reader *reader, const char *word, const char *meaning,
                             int64_t least, int64_t most)
{
    char *end = NULL;
    errno = 0;
    const int64_t value = strtoll(word, &end, 10);
    if (*end == '\0' && errno == 0 && least <= value && value <= most)
        return value;
    if (*end)
        source_refuse(reader->source, word, "is not a whole number, as a %s must be", meaning);
    source_refuse(reader->source, word, "is out of range: a %s runs from %" PRId64 " to %" PRId64,
                  meaning, least, most);
}

static double parse_value(const struct mm_reader *reader, const char *word)
{
    double value = 0;
    if (strchr(word, ','))
        source_refuse(reader->source, word, "has a comma; write a decimal point and no separators");
    if (!parse_real(word, &value))
        source_refuse(reader->source, word, "is not a number");
    if (!isfinite(value))
        source_refuse(reader->source, word, "is not finite in double precision");
    return value;
}

/* ---- The header ------------------------------------------------------------------------------ */

static int parse_keyword(const struct mm_reader *reader, int word, const char *const *names,
                         const char *cause)
{
    for (int k = 0; names[k]; k++)
        if (strcasecmp(reader->words[word], names[k]) == 0)
            return k;
    source_refuse(reader->source, reader->words[word], "%s", cause);
}

static void read_banner(struct mm_reader *reader)
{
    static const char *const banners[] = {"%%MatrixMarket", "%MatrixMarket", NULL};
    static const char *const objects[] = {"matrix", NULL};
    static const char *const formats[] = {"array", "coordinate", NULL};
    static const char *const fields[] = {"real", "integer", "complex", "pattern", NULL};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian",
                                             NULL};
    do {
        if (!source_line(reader->source))
            source_fail(reader->source, "the file is empty");
        split_words(reader);
    } while (reader->word_count == 0);

    parse_keyword(reader, 0, banners, "stands where the banner %%MatrixMarket should");
    if (reader->word_count != 5)
        source_fail(reader->source, "the banner needs five words, as in "
                                    "'%%%%MatrixMarket matrix coordinate real general'");
    parse_keyword(reader, 1, objects, "is not 'matrix', the one object that can be read");
    reader->header->format =
        parse_keyword(reader, 2, formats, "is not a format: array or coordinate");
    reader->header->field =
        parse_keyword(reader, 3, fields, "is not a field: real, integer, complex or pattern");
    reader->header->symmetry =
        parse_keyword(reader, 4, symmetries,
                      "is not a symmetry: general, symmetric, skew-symmetric or hermitian");
    if (reader->header->format == MM_ARRAY && reader->header->field == MM_PATTERN)
        source_fail(reader->source, "a pattern needs the coordinate format");
}

static void read_size(struct mm_reader *reader, struct matrix_file *file)
{
    const bool is_array = reader->header->format == MM_ARRAY;
    if (!read_words(reader))
        source_fail(reader->source, "the file is truncated: it ends before the size line");
    expect_words(reader, is_array ? 2 : 3, is_array ? "rows, columns" : "rows, columns, entries");
    const int64_t m = file->rows = parse_integer(reader, reader->words[0], "size", 0, INT32_MAX);
    file->columns = parse_integer(reader, reader->words[1], "size", 0, INT32_MAX);
    if (reader->header->symmetry != MM_GENERAL && m != file->columns)
        source_fail(reader->source,
                    "a %" PRId64 " x %" PRId64 " matrix is not square, so it must be 'general'", m,
                    file->columns);
    if (!is_array)
        reader->header->entries = parse_integer(reader, reader->words[2], "count", 0, INT64_MAX);
    else if (reader->header->symmetry == MM_GENERAL)
        reader->header->entries = m * file->columns;
    else
        reader->header->entries =
            m * (reader->header->symmetry == MM_SKEW_SYMMETRIC ? m - 1 : m + 1) / 2;
}

void mm_open(struct matrix_file *file)
{
    struct mm_reader reader = {&file->source, .header = &file->mm};
    read_banner(&reader);
    read_size(&reader, file);
    file->is_complex = file->mm.field == MM_COMPLEX;
}

/* ---- The entries ----------------------------------------------------------------------------- */

/* Reads the line of entry k, counted from 0, and returns its value. */
static double complex read_value(struct mm_reader *reader, int64_t k)
{
    static const char *const meanings[2][3] = {
        {"", "a value", "real part, imaginary part"},
        {"row, column", "row, column, value", "row, column, real part, imaginary part"}};
    const int first = reader->header->format == MM_ARRAY ? 0 : 2;
    const int parts = reader->header->field == MM_COMPLEX ? 2 : reader->header->field != MM_PATTERN;
    if (k % 1024 == 0)
        progress_update((double)k / (double)reader->header->entries);
    if (!read_words(reader))
        source_fail(reader->source,
                    "the file is truncated: it ends after %" PRId64 " of %" PRId64 " entries", k,
                    reader->header->entries);
    if (reader->word_count < first + parts && reader->source->is_cut)
        source_fail(reader->source,
                    "the file is truncated: it ends within entry %" PRId64 " of %" PRId64, k + 1,
                    reader->header->entries);
    expect_words(reader, first + parts, meanings[reader->header->format][parts]);
    const double re = parts > 0 ? parse_value(reader, reader->words[first]) : 1;
    return make_complex(re, parts > 1 ? parse_value(reader, reader->words[first + 1]) : 0);
}

/* Sets entry (i, j), and its mirror image if the symmetry implies one. */
static void store(const struct mm_reader *reader, struct matrix *a, int64_t i, int64_t j,
                  double complex value)
{
    const enum mm_symmetry symmetry = reader->header->symmetry;
    if (symmetry != MM_GENERAL) {
        const double complex mirror = symmetry == MM_SYMMETRIC   ? value
                                      : symmetry == MM_HERMITIAN ? conj(value)
                                                                 : -value;
        if (i == j && !equal_to_rounding(value, mirror, 0))
            source_fail(reader->source,
                        symmetry == MM_HERMITIAN
                            ? "the diagonal of a Hermitian matrix must be real"
                            : "the diagonal of a skew-symmetric matrix must be zero");
        set_entry(a, j, i, mirror);
    }
    set_entry(a, i, j, value);
}

static void read_array(struct mm_reader *reader, struct matrix *a)
{
    const int below_diagonal = reader->header->symmetry == MM_SKEW_SYMMETRIC;
    for (int64_t j = 0, k = 0; k < reader->header->entries; j++)
        for (int64_t i = reader->header->symmetry == MM_GENERAL ? 0 : j + below_diagonal;
             i < a->rows; i++)
            store(reader, a, i, j, read_value(reader, k++));
}

/* `listed` has a bit for each position. With both (i, j) and (j, i) in a symmetric file, their sum
 * and either one alone are equally likely to be meant. */
static void refuse_both_triangles(const struct mm_reader *reader, unsigned char *listed,
                                  int64_t order, int64_t i, int64_t j)
{
    const int64_t own = i + j * order, mirror = j + i * order;
    listed[own / 8] |= 1 << own % 8;
    if (listed[mirror / 8] >> mirror % 8 & 1)
        source_fail(reader->source,
                    "both (%" PRId64 ", %" PRId64 ") and (%" PRId64 ", %" PRId64
                    ") are listed, but "
                    "each implies the other; keep one triangle, or put 'general' in the banner",
                    j + 1, i + 1, i + 1, j + 1);
}

static void read_coordinates(struct mm_reader *reader, struct matrix *a)
{
    const bool is_mirrored = reader->header->symmetry != MM_GENERAL;
    unsigned char *listed = allocate(is_mirrored ? a->rows * a->rows / 8 + 1 : 0, 1);
    for (int64_t k = 0; k < reader->header->entries; k++) {
        const double complex value = read_value(reader, k);
        const int64_t i = parse_integer(reader, reader->words[0], "row index", 1, a->rows) - 1;
        const int64_t j =
            parse_integer(reader, reader->words[1], "column index", 1, a->columns) - 1;
        if (is_mirrored && i != j)
            refuse_both_triangles(reader, listed, a->rows, i, j);
        const double complex sum = entry(a, i, j) + value;
        if (!is_finite(sum))
            source_fail(reader->source, "the sum of the entries at this position is not finite");
        store(reader, a, i, j, sum);
    }
    free(listed);
}

void mm_read(struct matrix_file *file, struct matrix *a)
{
    struct mm_reader reader = {&file->source, .header = &file->mm};
    if (file->mm.format == MM_ARRAY)
        read_array(&reader, a);
    else
        read_coordinates(&reader, a);
    if (read_words(&reader))
        source_fail(&file->source, "more entries than the %" PRId64 " that the header calls for",
                    file->mm.entries);
}
