#include "scratchpad/nests/stream.h"

#if __STDC_HOSTED__
#include <stdlib.h>
#endif

#include "base/errors.h"
#include "scratchpad/products/platform.h"

struct room back_end_room(const ashlar_scratchpad *pad)
{
    return (struct room){pad->dma.capacity(pad->state, ASHLAR_MEMORY_LOCAL),
                         pad->dma.capacity(pad->state, ASHLAR_MEMORY_SCRATCHPAD)};
}

ashlar_status stream_check_back_end(const ashlar_scratchpad *pad)
{
    if (pad->dma.compute)
        return fail(ASHLAR_ERROR_ARGUMENT,
                    "stream: a kernel cannot address the scratchpad of the %s back end",
                    pad->dma.name);
    return ASHLAR_SUCCESS;
}

static void run_share(void *stream, int64_t worker)
{
    struct stream *s = stream;
    pipeline_run(s, worker, s->sample ? *s->sample : tiling_share(s->tiling, s->phase, worker));
}

static void take_shares(void *stream, int64_t thread)
{
    (void)thread;
    struct stream *s = stream;
    for (int64_t worker; (worker = s->next_share++) < s->tiling->workers;)
        run_share(s, worker);
}

/* Even a lone worker is the back end's to run, since its local memory belongs to one core. */
static void run_phases(struct stream *s)
{
    const ashlar_scratchpad *pad = s->session->pad;
    for (s->phase = 0; s->phase < s->tiling->phases && !s->session->failure; s->phase++) {
        s->next_share = 0;
        if (pad->dma.parallel)
            platform_parallel(s->session, s->tiling->workers, run_share, s);
        else
            run_on_threads(s->session, s->threads, take_shares, s);
    }
}

ashlar_status stream_run_with(struct stream *s, char **local)
{
    struct session *session = s->session;
    struct room room = back_end_room(session->pad), *used = &s->layout.used;
    int64_t workers = s->tiling->workers;
    if (!buffers_lay_out(s->tiling, s->mapping, room, &s->layout))
        return fail(ASHLAR_ERROR_SCRATCHPAD,
                    "stream: each of %lld threads needs %lld local and %lld shared bytes, but the "
                    "%s back end offers each %lld and %lld",
                    (long long)workers, (long long)used->local, (long long)used->shared,
                    session->pad->dma.name, (long long)room.local,
                    (long long)(room.shared / workers));
    s->local = local;
    for (int64_t w = 0; w < workers; w++)
        s->local[w] = session_allocate(session, ASHLAR_MEMORY_LOCAL, used->local);
    s->shared = session_allocate(session, ASHLAR_MEMORY_SCRATCHPAD, used->shared * workers);
    if (!session->refused_bytes)
        run_phases(s);
    session_release(session, ASHLAR_MEMORY_SCRATCHPAD, s->shared);
    for (int64_t w = workers - 1; w >= 0; w--)
        session_release(session, ASHLAR_MEMORY_LOCAL, s->local[w]);
    return session_status(session, "stream");
}

#if __STDC_HOSTED__
ashlar_status stream_run(struct stream *s)
{
    char **local = calloc(s->tiling->workers, sizeof *local);
    if (!local)
        return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "stream: out of memory for its threads");
    ashlar_status status = stream_run_with(s, local);
    free(local);
    return status;
}
#endif
