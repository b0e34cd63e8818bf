/* Matrix Market files. Numbers are those of the "C" locale, which the command never leaves. */
#ifndef ASHLAR_TOOLS_ASHLAR_MATRICES_MATRIX_MARKET_H
#define ASHLAR_TOOLS_ASHLAR_MATRICES_MATRIX_MARKET_H

#include "tools/ashlar/matrices/matrix.h"

#include <stdio.h>

enum mm_format { MM_ARRAY, MM_COORDINATE };
enum mm_field { MM_REAL, MM_INTEGER, MM_COMPLEX, MM_PATTERN };
enum mm_symmetry { MM_GENERAL, MM_SYMMETRIC, MM_SKEW_SYMMETRIC, MM_HERMITIAN };

enum { MM_MAX_LINE = 4096, MM_MAX_WORDS = 5, MM_MAX_GAP_MIB = 16 };

struct mm_reader {
    enum mm_format format;
    enum mm_field field;
    enum mm_symmetry symmetry;
    int64_t rows, columns, entries;

    FILE *file;
    const char *name;
    int64_t line;
    int64_t gap; /* bytes since the last line of numbers, which bound an endless comment */
    char text[MM_MAX_LINE + 1];
    char *words[MM_MAX_WORDS]; /* the first ones of the line */
    int word_count;
};

/* Reads up to the size line, so that the caller can refuse a size before any work. "-" is standard
 * input. Here and in mm_read, a fault in the file ends in mm_fail. */
void mm_open(struct mm_reader *reader, const char *path);

/* Reads the entries and closes the file. A complex file gives a complex matrix in any case. */
struct matrix mm_read(struct mm_reader *reader, bool as_complex);

/* Fails for bad input with "file:line: cause". */
_Noreturn void mm_fail(const struct mm_reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Writes a dense array that reads back to the same bits. Stops at an error, left in the stream. */
void mm_write(FILE *file, const struct matrix *a);

#endif
