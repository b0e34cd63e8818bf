/* One run of a mapped nest on a back end. */
#ifndef ASHLAR_SCRATCHPAD_NESTS_STREAM_H
#define ASHLAR_SCRATCHPAD_NESTS_STREAM_H

#include "scratchpad/nests/buffers.h"
#include "scratchpad/products/session.h"

struct stream {
    struct session *session;
    const struct tiling *tiling;     /* whose slots fit all its tiles */
    const struct mapping *mapping;   /* complete */
    ashlar_probe *probe;             /* if it is not NULL, each tile is traced before it runs */
    const struct tile_range *sample; /* if it is not NULL, these are traced and none is run */
    int64_t threads; /* that take the workers' shares, if the back end has no threads of its own */

    /* Set by stream_run. */
    struct buffer_layout layout;
    char *shared, **local; /* `local` has one for each worker */
    int64_t phase;
    _Atomic int64_t next_share;
};

struct room back_end_room(const ashlar_scratchpad *pad);
ashlar_status stream_check_back_end(const ashlar_scratchpad *pad);

/* The second needs no heap: `local` has room for a pointer for each worker. */
ashlar_status stream_run(struct stream *stream);
ashlar_status stream_run_with(struct stream *stream, char **local);

/* Runs the tiles in order. Every transfer has ended when it returns, whatever failed. */
void pipeline_run(struct stream *stream, int64_t worker, struct tile_range range);

#endif
