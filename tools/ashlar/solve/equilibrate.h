/* Scaling by powers of two, which rounds nothing. Scales are kept as exponents: those that join
 * 1e300 and 1e-300 are beyond the range of a double. */
#ifndef ASHLAR_TOOLS_ASHLAR_SOLVE_EQUILIBRATE_H
#define ASHLAR_TOOLS_ASHLAR_SOLVE_EQUILIBRATE_H

#include "tools/ashlar/matrices/matrix.h"

/* Stands for the matrix with entries a_ij 2^(row[i] + column[j]), in another order. The columns
 * follow the rows in one array, and so do their places, which count on from the rows'. */
struct scaling {
    int *row, *column;
    int64_t *place;
    int weight; /* the largest entry is near 2 to this power */
};

/* The last three differ in the row scales that they start from. They then give each column an entry
 * near 1, in a row of its own, and none much larger. */
enum scaling_kind {
    SCALE_DIAGONAL,   /* rows and columns alike, to a diagonal near 1 */
    SCALE_COLUMNS,    /* no row, so that QR's rounding errors stay as they are */
    SCALE_ROWS_FIRST, /* from rows of one size */
    SCALE_GEOMETRIC,  /* from scales that follow any change of units exactly */
    SCALE_AS_GIVEN    /* from none; and a tall matrix's rows then get their weights back */
};

/* A row that is 2 to this power heavier than the rest binds X as an exact equation would, to
 * working precision. So it is given no more weight, and refinement makes up for the rest. */
enum { MOST_WEIGHT = 26 };

/* A has at least as many rows as columns. */
struct scaling equilibrate(const struct matrix *a, enum scaling_kind kind);
void scaling_free(struct scaling *scaling);

struct matrix scaled_copy(const struct matrix *a, struct scaling scaling);

/* Curtis and Reid's row scales: the least squares of log2 |a_ij| + row[i] + column[j] over the
 * nonzero entries. */
void scale_geometrically(const struct matrix *a, int *row);

#endif
