#include "tools/ashlar/solve/equilibrate.h"

#include "tools/common/failure.h"
#include "tools/common/progress.h"

#include <stdlib.h>

/* Beyond any sum of exponents. */
enum { FAR = 1 << 29 };

static int exponent_of(const struct matrix *a, int64_t i, int64_t j)
{
    return entry(a, i, j) == 0 ? -FAR : ilogb(larger_part(entry(a, i, j)));
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

/* Gives each column, or else each row, its largest entry near 1. */
static void normalize(const struct matrix *a, struct scaling s, bool columns)
{
    int *scale = columns ? s.column : s.row;
    const int64_t count = columns ? a->columns : a->rows;
    for (int64_t k = 0; k < count; k++)
        scale[k] = FAR;
    for (int64_t j = 0; j < a->columns; j++)
        for (int64_t i = 0; i < a->rows; i++) {
            const int64_t k = columns ? j : i;
            scale[k] = least(scale[k], -exponent_of(a, i, j) - (columns ? s.row[i] : s.column[j]));
        }
    for (int64_t k = 0; k < count; k++)
        scale[k] = scale[k] > FAR / 2 ? 0 : scale[k];
}

/* ---- The Hungarian method: a row for each column, with the largest product of entries ------- */

struct row {
    int64_t column; /* that it is matched to, or -1 */
    int lowered;    /* by how much, in all */

    /* In a search: the least scaling that would join it to the new column, and through which row.
     */
    int distance;
    int64_t from;
    bool is_reached;
};

/* Dijkstra's search from a column to the nearest row that has none, or -1. The length of a step is
 * how far its entry is below 1. */
static int64_t search(const struct matrix *a, struct scaling s, struct row *rows, int64_t column)
{
    for (int64_t i = 0; i < a->rows; i++)
        rows[i] = (struct row){rows[i].column, rows[i].lowered, FAR / 2, -1, false};
    for (int64_t from = -1, j = column;; j = rows[from].column) {
        const int base = (from < 0 ? 0 : rows[from].distance) - s.column[j];
        int64_t nearest = -1;
        for (int64_t i = 0, best = FAR; i < a->rows; i++) {
            if (rows[i].is_reached)
                continue;
            const int distance = base - exponent_of(a, i, j) - s.row[i];
            if (distance < rows[i].distance)
                rows[i].distance = distance, rows[i].from = from;
            const int rank = 2 * rows[i].distance + (rows[i].column >= 0);
            if (rank < best)
                best = rank, nearest = i;
        }
        if (nearest < 0 || rows[nearest].column < 0)
            return nearest;
        rows[from = nearest].is_reached = true;
    }
}

/* False if the pattern of zeros makes A singular. */
static bool match(const struct matrix *a, struct scaling s, struct row *rows)
{
    for (int64_t i = 0; i < a->rows; i++)
        rows[i].column = -1;
    for (int64_t j = 0; j < a->columns; j++) {
        progress_update((double)j / (double)a->columns);
        const int64_t end = search(a, s, rows, j);
        if (end < 0)
            return false;
        s.column[j] += rows[end].distance;
        for (int64_t i = 0; i < a->rows; i++) {
            const int shift = rows[end].distance - rows[i].distance;
            if (rows[i].is_reached)
                s.row[i] -= shift, rows[i].lowered += shift, s.column[rows[i].column] += shift;
        }
        for (int64_t i = end; i >= 0; i = rows[i].from)
            rows[i].column = rows[i].from < 0 ? j : rows[rows[i].from].column;
    }
    return true;
}

/* Puts the matching on the diagonal, and gives its rows back up to 2^most of their weight. With the
 * heaviest first, Householder QR spares the light ones. Returns the largest weight. */
static int arrange(const struct matrix *a, struct scaling s, const struct row *rows, int most)
{
    int64_t *partner = allocate(a->columns, sizeof *partner), place = 0, spare = a->columns;
    int heaviest = 0;
    for (int64_t i = 0; i < a->rows; i++)
        if (rows[i].column < 0)
            s.place[i] = spare++;
        else
            partner[rows[i].column] = i,
            heaviest = heaviest < rows[i].lowered ? rows[i].lowered : heaviest;
    most = least(most, heaviest);
    for (int weight = most; weight >= 0; weight--)
        for (int64_t j = 0; j < a->columns; j++) {
            const int64_t i = partner[j];
            if (weight == least(rows[i].lowered, most)) {
                s.row[i] += weight;
                s.place[i] = place++;
                s.place[a->rows + j] = a->rows + s.place[i];
            }
        }
    free(partner);
    return most;
}

/* ---- Scalings ------------------------------------------------------------------------------- */

struct scaling equilibrate(const struct matrix *a, enum scaling_kind kind)
{
    progress_phase("equilibrating");
    int *exponents = allocate(a->rows + a->columns, sizeof *exponents);
    struct scaling s = {exponents, exponents + a->rows,
                        .place = allocate(a->rows + a->columns, sizeof *s.place)};
    for (int64_t k = 0; k < a->rows + a->columns; k++)
        s.place[k] = k;
    if (kind == SCALE_DIAGONAL) {
        for (int64_t i = 0; i < a->rows; i++)
            s.row[i] = s.column[i] = entry(a, i, i) == 0 ? 0 : -exponent_of(a, i, i) / 2;
        return s;
    }
    if (kind == SCALE_ROWS_FIRST)
        normalize(a, s, false);
    if (kind == SCALE_GEOMETRIC)
        scale_geometrically(a, s.row);
    normalize(a, s, true);
    if (kind != SCALE_COLUMNS) {
        struct row *rows = allocate(a->rows, sizeof *rows);
        if (match(a, s, rows))
            s.weight = arrange(a, s, rows,
                               kind == SCALE_AS_GIVEN && a->rows > a->columns ? MOST_WEIGHT : 0);
        free(rows);
    }
    return s;
}

void scaling_free(struct scaling *scaling)
{
    free(scaling->row);
    free(scaling->place);
}

struct matrix scaled_copy(const struct matrix *a, struct scaling s)
{
    struct matrix copy = matrix_zeros(a->rows, a->columns, a->is_complex);
    for (int64_t j = 0; j < a->columns; j++) {
        progress_update((double)j / (double)a->columns);
        /* Zeros are written too, or their page faults would count as time to factor. */
        for (int64_t i = 0; i < a->rows; i++)
            set_entry(&copy, s.place[i], s.place[a->rows + j] - a->rows,
                      times_power_of_two(entry(a, i, j), s.row[i] + s.column[j]));
    }
    return copy;
}
