#include "equilibrate.h"

#include "failure.h"
#include "progress.h"

#include <limits.h>
#include <stdlib.h>

/* The least and greatest of some exponents. */
struct span {
    int low, high;
};

static const struct span empty_span = {INT_MAX, INT_MIN};

static void widen(struct span *span, int exponent)
{
    span->low = exponent < span->low ? exponent : span->low;
    span->high = exponent > span->high ? exponent : span->high;
}

static int exponent_of(double complex nonzero)
{
    return ilogb(larger_part(nonzero));
}

/* The exponents in column j once the rows are scaled: 0 if it is all zeros. */
static struct span column_span(const struct matrix *a, int64_t j, const int *row)
{
    struct span span = empty_span;
    for (int64_t i = 0; i < a->rows; i++)
        if (entry(a, i, j) != 0)
            widen(&span, exponent_of(entry(a, i, j)) + row[i]);
    return span.low <= span.high ? span : (struct span){0, 0};
}

static void scale_columns(const struct matrix *a, struct scaling scaling)
{
    for (int64_t j = 0; j < a->columns; j++)
        scaling.column[j] = -column_span(a, j, scaling.row).high;
}

static void scale_rows(const struct matrix *a, struct scaling scaling)
{
    for (int64_t i = 0; i < a->rows; i++)
        scaling.row[i] = INT_MAX;
    for (int64_t j = 0; j < a->columns; j++)
        for (int64_t i = 0; i < a->rows; i++)
            if (entry(a, i, j) != 0) {
                const int exponent = -exponent_of(entry(a, i, j)) - scaling.column[j];
                scaling.row[i] = exponent < scaling.row[i] ? exponent : scaling.row[i];
            }
    for (int64_t i = 0; i < a->rows; i++)
        if (scaling.row[i] == INT_MAX)
            scaling.row[i] = 0;
}

struct scaling equilibrate(const struct matrix *a, enum scaling_kind kind)
{
    progress_phase("equilibrating");
    const struct scaling scaling = {allocate(a->rows, sizeof(int)),
                                    allocate(a->columns, sizeof(int))};
    switch (kind) {
    case SCALE_DIAGONAL:
        for (int64_t i = 0; i < a->rows; i++)
            if (entry(a, i, i) != 0)
                scaling.row[i] = scaling.column[i] = -exponent_of(entry(a, i, i)) / 2;
        break;
    case SCALE_COLUMNS:
        scale_columns(a, scaling);
        break;
    case SCALE_COLUMNS_FIRST:
        scale_columns(a, scaling);
        scale_rows(a, scaling);
        break;
    case SCALE_GEOMETRIC:
        scale_geometrically(a, scaling);
        __attribute__((fallthrough));
    case SCALE_ROWS_FIRST:
        scale_rows(a, scaling);
        scale_columns(a, scaling);
    }
    return scaling;
}

void scaling_free(struct scaling *scaling)
{
    free(scaling->row);
    free(scaling->column);
    *scaling = (struct scaling){0};
}

static int spread_of_difference(const int *s, const int *t, int64_t count)
{
    struct span span = empty_span;
    for (int64_t k = 0; k < count; k++)
        widen(&span, s[k] - t[k]);
    return count > 0 ? span.high - span.low : 0;
}

/* The two condition numbers are within 2^spread of each other. */
bool scalings_are_alike(const struct matrix *a, struct scaling s, struct scaling t)
{
    const int spread = spread_of_difference(s.row, t.row, a->rows) +
                       spread_of_difference(s.column, t.column, a->columns);
    return spread <= 8;
}

struct matrix scaled_copy(const struct matrix *a, struct scaling scaling)
{
    struct matrix copy = matrix_zeros(a->rows, a->columns, a->is_complex);
    for (int64_t j = 0; j < a->columns; j++) {
        progress_update((double)j / (double)a->columns);
        for (int64_t i = 0; i < a->rows; i++) {
            const int exponent = scaling.row[i] + scaling.column[j];
            const double re = creal(entry(a, i, j)), im = cimag(entry(a, i, j));
            /* Zeros are written too, or their page faults would count as time to factor. */
            set_entry(
                &copy, i, j,
                make_complex(re == 0 ? 0 : ldexp(re, exponent), im == 0 ? 0 : ldexp(im, exponent)));
        }
    }
    return copy;
}

int *centre_columns(const struct matrix *b, const int *row)
{
    const int ceiling = 1000;
    int *column = allocate(b->columns, sizeof *column);
    for (int64_t j = 0; j < b->columns; j++) {
        const struct span span = column_span(b, j, row);
        const int half = (span.high - span.low) / 2;
        column[j] = (half < ceiling ? half : ceiling) - span.high;
    }
    return column;
}
