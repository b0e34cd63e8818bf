/* Streaming where there is no operating system. The chip's model needs a heap, so a rule completes
 * the mapping: two buffers for each global array, and the largest tile that fits. */
#include "scratchpad/bare_metal.h"
#include "scratchpad/nests/stream.h"

/* A tile shrinks to SMALL_TILE, but no further, to give every thread some work. */
enum { MOST_THREADS = 128, LARGEST_TILE = 1 << 16, SMALL_TILE = 16 };

struct request {
    ashlar_nest nest;
    struct mapping given;
};

static struct mapping with_homes(const ashlar_scratchpad *pad, const struct request *request,
                                 enum buffering buffering)
{
    struct mapping mapping = request->given;
    for (int64_t a = 0; a < request->nest.array_count; a++) {
        struct home *home = &mapping.homes[a];
        if (home->level == LEVEL_OPEN)
            home->level = pad->dma.is_global(pad->state, request->nest.arrays[a].data)
                              ? LEVEL_LOCAL
                              : LEVEL_CACHED;
        if (home_is_open(*home))
            home->buffering = buffering;
    }
    return mapping;
}

/* If no tile fits, the mapping is left with the smallest. */
static ashlar_status fit_tile(const ashlar_scratchpad *pad, const ashlar_nest *nest,
                              int64_t threads, struct mapping *mapping, struct tiling *tiling,
                              bool *fits)
{
    int64_t smallest = mapping->tile ? mapping->tile : 1;
    int64_t workers = tiling_of(nest, max64(smallest, SMALL_TILE), threads).workers;
    for (mapping->tile = mapping->tile ? smallest : LARGEST_TILE;; mapping->tile /= 2) {
        struct buffer_layout layout;
        *tiling = tiling_of(nest, mapping->tile, threads);
        ashlar_status status = slots_fit_all(tiling);
        *fits = buffers_lay_out(tiling, mapping, back_end_room(pad), &layout);
        if (status || (*fits && tiling->workers >= workers) || mapping->tile == smallest)
            return status;
    }
}

static ashlar_status stream_on(struct session *session, const void *argument)
{
    const struct request *request = argument;
    const ashlar_scratchpad *pad = session->pad;
    ashlar_status status = stream_check_back_end(pad);
    int64_t threads = min64(max64(pad->options[ASHLAR_SCRATCHPAD_THREADS], 1), MOST_THREADS);
    struct mapping mapping;
    struct tiling tiling;
    bool fits = false;
    for (int buffering = BUFFER_DOUBLE; !status && !fits && buffering >= BUFFER_SINGLE;
         buffering--) {
        mapping = with_homes(pad, request, buffering);
        status = fit_tile(pad, &request->nest, threads, &mapping, &tiling, &fits);
    }
    if (status)
        return status;
    char *local[MOST_THREADS];
    return stream_run_with(&(struct stream){session, &tiling, &mapping, .threads = 1}, local);
}

ashlar_status ashlar_stream(ashlar_scratchpad *pad, const ashlar_nest *nest, const char *mapping)
{
    struct request request;
    ashlar_status status = nest_accept(nest, &request.nest);
    if (status || (status = mapping_parse(&request.nest, mapping, &request.given)))
        return status;
    return bare_metal_call(pad, "stream", stream_on, &request);
}

int64_t ashlar_direct_threads(void)
{
    return 0;
}

void ashlar_print_last_error(const char *suffix)
{
    (void)suffix;
}

/* A nest's `trace` names it, though only the model calls that. */
void ashlar_probe_touch(ashlar_probe *probe, int64_t array, const void *element,
                        ashlar_access access)
{
    (void)probe, (void)array, (void)element, (void)access;
}
