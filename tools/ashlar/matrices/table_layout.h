/* Where a table's numbers are, as its first two rows show it. The reader holds every row to that.
 */
#ifndef ASHLAR_TOOLS_ASHLAR_MATRICES_TABLE_LAYOUT_H
#define ASHLAR_TOOLS_ASHLAR_MATRICES_TABLE_LAYOUT_H

#include "tools/ashlar/input/record.h"
#include "tools/ashlar/matrices/matrix_file.h"

/* What the rows' names must be, to prove that they are no part of the matrix. */
enum row_names { NAMES_NONE, NAMES_ANY, NAMES_UNLIKE_TEXT, NAMES_FROM_0, NAMES_FROM_1 };

struct layout {
    bool has_header;
    enum labels labels;
    enum row_names names;
    int margin; /* the empty fields that start each row */
    int end;    /* the field after its last number */
};

/* One of ; and , or ' ' for blanks of any kind. */
char separator_of(const struct record *row, bool has_decimal_comma);

/* Among blanks, a line with tabs is split at those alone, so that an empty cell is seen. */
void split_row(struct record *row, char separator);

/* Both rows are split. In a table of one row, they are the same. */
struct layout layout_of(const struct record *top, const struct record *next,
                        const struct traits *said);

/* Whether a split row has a name, and nothing like a number. */
bool is_all_text(const struct record *row);

/* Whether the field after the margin is text: a name, or in quotes that no number needs. */
bool starts_with_text(const struct record *row, int margin);

#endif
