/* Reads a matrix from a Matrix Market file, a .npy file or a table of text: docs/command.md has the
 * rules. Numbers are those of the "C" locale, which the command never leaves. A fault in the file
 * ends in source_fail. */
#ifndef ASHLAR_TOOLS_ASHLAR_MATRICES_MATRIX_FILE_H
#define ASHLAR_TOOLS_ASHLAR_MATRICES_MATRIX_FILE_H

#include "tools/ashlar/input/source.h"
#include "tools/ashlar/matrices/matrix.h"
#include "tools/common/memory_limit.h"

enum format { FORMAT_UNKNOWN, FORMAT_MATRIX_MARKET, FORMAT_NPY, FORMAT_TABLE };

/* What a file's name says. One with no extension, or only .gz, has FORMAT_UNKNOWN and is_bare. */
struct file_type {
    enum format format;
    char separator; /* of a table */
    bool is_gzip, is_bare;
};

struct file_type type_by_name(const char *path);

enum answer { UNSAID, NO, YES };

/* What a table has. The user may say so with `option`. */
struct traits {
    enum answer header, row_names, decimal_comma;
    const char *option;
};

/* Whether a first row of numbers could be the columns' labels. */
enum labels { LABELS_NO, LABELS_POSSIBLE, LABELS_LIKELY };

struct mm_header {
    enum { MM_ARRAY, MM_COORDINATE } format;
    enum { MM_REAL, MM_INTEGER, MM_COMPLEX, MM_PATTERN } field;
    enum mm_symmetry { MM_GENERAL, MM_SYMMETRIC, MM_SKEW_SYMMETRIC, MM_HERMITIAN } symmetry;
    int64_t entries;
};

struct npy_header {
    char kind; /* of a real number or of a complex one's part: b, i, u or f */
    int size;  /* its bytes */
    bool is_swapped, is_fortran;
};

struct text_table {
    struct matrix transpose;
    struct traits traits;
    enum labels labels;
    int64_t first_line;
    bool doubts_points; /* it has none, and is of a kind in which they separate thousands */
};

struct matrix_file {
    struct source source;
    enum format format;
    int64_t rows, columns;
    bool is_complex;
    bool is_vector; /* an array of one dimension */
    union {
        struct mm_header mm;
        struct npy_header npy;
        struct text_table table;
    };
};

/* What a table's reader is told. */
struct table_hints {
    struct traits traits;
    bool beside_decimal_commas; /* the other file has them */
    bool doubts_points;         /* as the other file does */
    struct memory_limit limit;
    double reserved; /* the bytes of it that the other file needs */
};

/* Reads as far as the size, so that the caller can refuse it before any work. For a table that is
 * the whole file, which is refused as soon as two copies of it would not fit in memory. */
void matrix_file_open(struct matrix_file *file, const char *path, const struct table_hints *hints);

/* Settles whether a table's first row of numbers is a header, by the height of the other file, or
 * fails. B may be NULL. */
void matrix_file_settle(struct matrix_file *a, struct matrix_file *b);

/* Reads the entries and closes the file. */
struct matrix matrix_file_read(struct matrix_file *file);

/* Writes a dense array that reads back to the same bits, in Matrix Market's format if the type has
 * none. A .npy file has one dimension if `as_vector`. False, with errno, if the writing fails. */
bool matrix_file_write(int descriptor, struct file_type type, const struct matrix *a,
                       bool as_vector);

#endif
