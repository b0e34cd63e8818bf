/* What the text of a table's cell or line looks like. */
#ifndef ASHLAR_TOOLS_ASHLAR_MATRICES_CELLS_H
#define ASHLAR_TOOLS_ASHLAR_MATRICES_CELLS_H

#include <complex.h>
#include <stdbool.h>

enum cell_kind {
    CELL_EMPTY,
    CELL_REAL,    /* with either decimal mark; TRUE and FALSE are 1 and 0 */
    CELL_COMPLEX, /* even if the imaginary part is 0 */
    CELL_MISSING, /* NA, a spreadsheet's error, or a number that is not finite */
    CELL_NAME,    /* a date, or text that has a letter before any digit */
    CELL_OTHER,   /* such as 5%, $5, (5) and 1,234.5, which may well be meant as numbers */
    CELL_KINDS
};

/* Sets the value if the cell is a number. */
enum cell_kind parse_cell(const char *cell, double complex *value);

static inline enum cell_kind kind_of(const char *cell)
{
    return parse_cell(cell, &(double complex){0});
}

/* As 1,234 and 1.234, but not 0.234 or 1.23. */
bool may_have_thousands(const char *cell);

/* A line that starts with # or %, unless it may be a row: #N/A,1 or %fat,1. */
bool is_comment(const char *line);

/* A line such as 15, 1,5 or 1,234.5, whose comma need not separate two numbers. */
bool may_be_one_number(const char *line);

/* A line of real numbers alone, some of which have only spaces between them, and not as in 1 234.
 */
bool has_spaced_numbers(const char *line);

#endif
