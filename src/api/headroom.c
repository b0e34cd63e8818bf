#include "api/headroom.h"

#include <stdlib.h>

#include "api/passes.h"

static void search(struct call *call, struct headroom *room)
{
    struct view v = view_rows(room->array, 0, room->given_rows);
    if (room->is_searched || call->status || view_is_empty(v) ||
        call->settings.experiment.predicted)
        return;
    room->is_searched = true;
    double largest = pass_largest(call, v);
    if (may_need_headroom(v.precision, largest) &&
        (room->largest = call_allocate(call, v.cols * (int64_t)sizeof(double))))
        pass_largest_of_columns(call, v, room->largest);
}

/* An array in host memory waits for the graph's threads. */
struct headroom headroom_begin(struct call *call, struct view *array, int64_t given_rows)
{
    struct headroom room = {*array, given_rows, .largest = NULL};
    if (is_on_device(call, *array)) {
        room.array = for_passes(call, *array);
        search(call, &room);
        *array = room.largest ? room.array : *array;
    }
    return room;
}

void scale_for_headroom(struct call *call, struct view v, const double *largest, enum shape shape,
                        double factor)
{
    for (int64_t j = 0; j < v.cols; j++) {
        int64_t end = shape == SHAPE_UPPER ? min64(j + 1, v.rows) : v.rows;
        if (needs_headroom(v.precision, largest[j]))
            pass_scale(call, view_block(v, 0, j, end, 1), factor, factor);
    }
}

bool headroom_make(struct call *call, struct headroom *room)
{
    search(call, room);
    room->is_made = room->largest && !call->status;
    if (room->is_made)
        scale_for_headroom(call, view_rows(room->array, 0, room->given_rows), room->largest,
                           SHAPE_FULL, 1 / HEADROOM);
    return !call->status;
}

void headroom_end(struct call *call, struct headroom *room, enum shape shape)
{
    if (room->is_made) {
        scale_for_headroom(call, room->array, room->largest, shape, HEADROOM);
        write_back(call, room->array);
    }
    free(room->largest);
}
