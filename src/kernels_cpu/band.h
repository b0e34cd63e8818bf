/* A shape that survives being cut into blocks: the elements with lowest <= i - j <= highest. */
#ifndef ASHLAR_KERNELS_CPU_BAND_H
#define ASHLAR_KERNELS_CPU_BAND_H

#include "base/view.h"

struct band {
    int64_t lowest, highest;
};

#define UNBOUNDED (INT64_C(1) << 60)

/* The diagonal of a unit triangle is left out. */
static inline struct band band_of(struct view v)
{
    return (struct band){v.shape == SHAPE_LOWER ? v.unit : -UNBOUNDED,
                         v.shape == SHAPE_UPPER ? -v.unit : UNBOUNDED};
}

static inline struct band band_everything(void)
{
    return (struct band){-UNBOUNDED, UNBOUNDED};
}

/* Of a triangle's band. */
static inline bool band_is_lower(struct band band)
{
    return band.highest > UNBOUNDED / 2;
}

/* As seen from element (row, col). */
static inline struct band band_from(struct band band, int64_t row, int64_t col)
{
    return (struct band){band.lowest - (row - col), band.highest - (row - col)};
}

static inline bool band_covers(struct band band, int64_t rows, int64_t cols)
{
    return band.lowest <= 1 - cols && rows - 1 <= band.highest;
}

static inline bool band_misses(struct band band, int64_t rows, int64_t cols)
{
    return rows - 1 < band.lowest || band.highest < 1 - cols;
}

static inline int64_t band_first_row(struct band band, int64_t col)
{
    return max64(col + band.lowest, 0);
}

static inline int64_t band_end_row(struct band band, int64_t col, int64_t rows)
{
    return min64(col + band.highest + 1, rows);
}

#endif
