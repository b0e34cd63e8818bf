#include "tools/ashlar/matrices/formats.h"

#include <string.h>

struct file_type type_by_name(const char *path)
{
    static const struct {
        const char *extension;
        enum format format;
        char separator;
    } known[] = {
        {".mtx", FORMAT_MATRIX_MARKET, 0}, {".mm", FORMAT_MATRIX_MARKET, 0},
        {".npy", FORMAT_NPY, 0},           {".csv", FORMAT_TABLE, ','},
        {".tsv", FORMAT_TABLE, '\t'},      {".txt", FORMAT_TABLE, ' '},
        {".dat", FORMAT_TABLE, ' '},
    };
    const char *name = basename(path), *end = name + strlen(name);
    const bool is_gzip = end - name >= 3 && strcasecmp(end - 3, ".gz") == 0;
    end -= is_gzip ? 3 : 0;
    const char *dot = memrchr(name, '.', end - name);
    for (size_t k = 0; dot && k < sizeof known / sizeof *known; k++)
        if (strlen(known[k].extension) == (size_t)(end - dot) &&
            strncasecmp(dot, known[k].extension, end - dot) == 0)
            return (struct file_type){known[k].format, known[k].separator, is_gzip, false};
    return (struct file_type){FORMAT_UNKNOWN, 0, is_gzip, !dot};
}

/* The contents come first, since a pipe has no name. The name then keeps a Matrix Market file that
 * lacks its banner from passing for a table of three columns. */
static enum format format_of(const char *start, const char *path)
{
    if (strncmp(start, NPY_MAGIC, strlen(NPY_MAGIC)) == 0)
        return FORMAT_NPY;
    if (strncmp(start, "%%", 2) == 0 || strcasestr(start, "%MatrixMarket"))
        return FORMAT_MATRIX_MARKET;
    const enum format named = type_by_name(path).format;
    return named == FORMAT_UNKNOWN ? FORMAT_TABLE : named;
}

void matrix_file_open(struct matrix_file *file, const char *path, const struct table_hints *hints)
{
    memset(file, 0, sizeof *file);
    source_open(&file->source, path);
    file->format = format_of(file->source.next, path);
    if (file->format == FORMAT_MATRIX_MARKET)
        mm_open(file);
    else if (file->format == FORMAT_NPY)
        npy_open(file);
    else
        table_open(file, hints);
}

static enum labels labels_of(const struct matrix_file *file)
{
    return file && file->format == FORMAT_TABLE ? file->table.labels : LABELS_NO;
}

/* Equal heights prove nothing if both first rows may be labels. Heights that neither reading can
 * match are left to the caller. */
static void settle(struct matrix_file *file, const struct matrix_file *other)
{
    if (labels_of(file) != LABELS_LIKELY)
        return;
    struct text_table *table = &file->table;
    if (!other || (file->rows == other->rows && labels_of(other) != LABELS_NO)) {
        file->source.line = table->first_line;
        source_fail(&file->source,
                    "these numbers may be a header, as pandas's 0,1,2 is, or the first row; say "
                    "which with %s header or %s no-header",
                    table->traits.option, table->traits.option);
    }
    if (file->rows == other->rows + 1) {
        table->traits.header = YES;
        file->rows--;
    }
    table->labels = LABELS_NO;
}

void matrix_file_settle(struct matrix_file *a, struct matrix_file *b)
{
    settle(a, b);
    settle(b, a);
}

struct matrix matrix_file_read(struct matrix_file *file)
{
    struct matrix a = matrix_zeros(file->rows, file->columns, file->is_complex);
    if (file->format == FORMAT_MATRIX_MARKET)
        mm_read(file, &a);
    else if (file->format == FORMAT_NPY)
        npy_read(file, &a);
    else
        table_read(file, &a);
    source_close(&file->source);
    return a;
}
