/* Scaling by powers of two, which rounds nothing. Scales are kept as exponents: those that join
 * 1e300 and 1e-300 are beyond the range of a double. */
#ifndef ASHLAR_COMMAND_EQUILIBRATE_H
#define ASHLAR_COMMAND_EQUILIBRATE_H

#include "matrix.h"

/* Stands for the matrix with entries a_ij 2^(row[i] + column[j]). */
struct scaling {
    int *row, *column;
};

enum scaling_kind {
    SCALE_DIAGONAL,      /* rows and columns alike, to a diagonal near 1 */
    SCALE_COLUMNS,       /* each column's largest entry to near 1, and no row */
    SCALE_ROWS_FIRST,    /* rows, then columns: undoes any scaling of the rows */
    SCALE_COLUMNS_FIRST, /* columns, then rows: undoes any scaling of the columns */
    SCALE_GEOMETRIC      /* undoes both at once, but a few tiny entries can mislead it */
};

struct scaling equilibrate(const struct matrix *a, enum scaling_kind kind);
void scaling_free(struct scaling *scaling);

/* Whether two scalings of A are too close for one to be much the better. */
bool scalings_are_alike(const struct matrix *a, struct scaling s, struct scaling t);

struct matrix scaled_copy(const struct matrix *a, struct scaling scaling);

/* Exponents that centre each column of B in the range of a double once its rows are scaled, so
 * that its small entries survive and its large ones have room to grow. To be freed. */
int *centre_columns(const struct matrix *b, const int *row);

/* Curtis and Reid's scaling: the least squares of log2 |a_ij| + row[i] + column[j] over the
 * nonzero entries. */
void scale_geometrically(const struct matrix *a, struct scaling scaling);

#endif
