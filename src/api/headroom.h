/* A reflector keeps a column's norm, but on the way it forms numbers several times that. So a
 * column near overflow is scaled down by a power of two for as long as it meets any. */
#ifndef ASHLAR_API_HEADROOM_H
#define ASHLAR_API_HEADROOM_H

#include "api/call.h"

/* Enough for the norm of the longest column, and for a factor of 256 beyond that. */
#define HEADROOM 0x1p24

/* `largest` is the column's largest real or imaginary part. */
bool needs_headroom(enum precision precision, double largest);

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
