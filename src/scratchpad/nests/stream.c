#include "scratchpad/nests/stream.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/errors.h"
#include "scratchpad/products/platform.h"

struct room back_end_room(const ashlar_dma *dma, void *state)
{
    return (struct room){dma->capacity(state, ASHLAR_MEMORY_LOCAL),
                         dma->capacity(state, ASHLAR_MEMORY_SCRATCHPAD)};
}

void stream_note(struct stream *stream, const char *cause)
{
    note_failure(&stream->failure, cause);
}

static bool allocate(struct stream *s)
{
    struct room used = s->layout.used;
    int64_t workers = s->tiling->workers;
    if (!(s->local = calloc(workers, sizeof *s->local)))
        return false;
    for (int64_t w = 0; used.local && w < workers; w++)
        if (!(s->local[w] = s->dma->allocate(s->state, ASHLAR_MEMORY_LOCAL, used.local)))
            return false;
    if (used.shared)
        s->shared = s->dma->allocate(s->state, ASHLAR_MEMORY_SCRATCHPAD, used.shared * workers);
    return s->shared || !used.shared;
}

static void release(struct stream *s)
{
    if (s->shared)
        stream_note(s, s->dma->release(s->state, ASHLAR_MEMORY_SCRATCHPAD, s->shared));
    for (int64_t w = s->tiling->workers - 1; s->local && w >= 0; w--)
        if (s->local[w])
            stream_note(s, s->dma->release(s->state, ASHLAR_MEMORY_LOCAL, s->local[w]));
    free(s->local);
}

static void run_share(void *stream, int64_t worker)
{
    struct stream *s = stream;
    pipeline_run(s, worker, s->sample ? *s->sample : tiling_share(s->tiling, s->phase, worker));
}

static void run_phases(struct stream *s)
{
    int64_t workers = s->tiling->workers;
    for (s->phase = 0; s->phase < s->tiling->phases && !s->failure; s->phase++) {
        if (s->dma->parallel)
            s->dma->parallel(s->state, workers, run_share, s);
        else if (workers > 1)
            platform_parallel(s->session, workers, run_share, s);
        else
            run_share(s, 0);
    }
}

ashlar_status stream_run(struct stream *s)
{
    const char *name = s->dma->name;
    struct room room = back_end_room(s->dma, s->state);
    if (!buffers_lay_out(s->tiling, s->mapping, s->sizes, room, &s->layout))
        return fail(ASHLAR_ERROR_SCRATCHPAD,
                    "stream: each of %lld threads needs %lld local and %lld shared bytes, but the "
                    "%s back end offers each %lld and %lld",
                    (long long)s->tiling->workers, (long long)s->layout.used.local,
                    (long long)s->layout.used.shared, name, (long long)room.local,
                    (long long)(room.shared / s->tiling->workers));
    bool allocated = allocate(s);
    if (allocated)
        run_phases(s);
    release(s);
    if (!allocated)
        return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "stream: the %s back end could not allocate", name);
    const char *cause = s->failure;
    return cause ? fail(ASHLAR_ERROR_BACK_END, "stream: the %s back end failed: %s", name, cause)
                 : ASHLAR_SUCCESS;
}
