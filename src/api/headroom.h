/* A reflector keeps a column's norm, but on the way it forms numbers several times that. So a
 * column near overflow is scaled down by a power of two for as long as it meets any. */
#ifndef ASHLAR_API_HEADROOM_H
#define ASHLAR_API_HEADROOM_H

#include <float.h>
#include <math.h>

#include "api/call.h"

/* Enough for the norm of the longest column, and for a factor of 256 beyond that. */
#define HEADROOM 0x1p24

static inline double headroom_limit(enum precision precision)
{
    return (is_single(precision) ? FLT_MAX : DBL_MAX) / HEADROOM;
}

/* `largest` is the column's largest real or imaginary part. */
static inline bool needs_headroom(enum precision precision, double largest)
{
    return largest >= headroom_limit(precision);
}

/* The same for a whole matrix, in which NaN may hide such a column. */
static inline bool may_need_headroom(enum precision precision, double largest)
{
    return isnan(largest) || needs_headroom(precision, largest);
}

/* Scales each column that needs room, within the shape. */
void scale_for_headroom(struct call *call, struct view v, const double *largest, enum shape shape,
                        double factor);

/* For least squares: the power of two that brings a matrix's largest element within a factor of
 * 1 / epsilon from underflow, as LAPACK does, and within `room` from overflow. */
static inline double safe_scale(enum precision precision, double largest, double room)
{
    double least = is_single(precision) ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON;
    double most = (is_single(precision) ? FLT_MAX : DBL_MAX) / room;
    if (!isfinite(largest) || largest == 0 || (largest >= least && largest <= most))
        return 1;
    return ldexp(1, ilogb(largest < least ? least : most) - ilogb(largest));
}

static inline double scale_of_matrix(enum precision precision, double largest)
{
    return safe_scale(precision, largest, HEADROOM);
}

/* The terms of a solve may cancel, so B needs more room than A. */
static inline double scale_of_side(enum precision precision, double largest)
{
    return safe_scale(precision, largest, is_single(precision) ? 0x1p24 : 0x1p53);
}

struct headroom {
    struct view array;
    int64_t given_rows; /* the others are not yet set */
    bool is_searched;
    double *largest; /* of each column, or NULL if none needs room */
    bool is_made;
};

/* It comes before call_start, and writes nothing. It may replace *array by its copy on the host. */
struct headroom headroom_begin(struct call *call, struct view *array, int64_t given_rows);

/* False if the call has failed, and then it has written nothing. */
bool headroom_make(struct call *call, struct headroom *room);

/* Scales the elements within the shape back, and ends it. */
void headroom_end(struct call *call, struct headroom *room, enum shape shape);

#endif
