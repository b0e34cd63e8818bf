#include <math.h>
#include <stdlib.h>

#include "base/errors.h"
#include "base/pthread_cancel.h"
#include "base/stack.h"
#include "base/stderr_line.h"
#include "scratchpad/hosted.h"
#include "scratchpad/nests/choices.h"
#include "scratchpad/nests/stream.h"
#include "scratchpad/nests/timed/probe.h"

/* What a tile should fit when nothing is buffered: a modest second-level cache. */
enum { CACHED_TILE_BYTES = 512 << 10, MOST_THREADS = 4096 };

/* With no buffers a share costs nothing, and several for each thread even out unequal work. */
enum { SHARES = 4 };

static ashlar_status begin_search(const ashlar_nest *given, const char *mapping, ashlar_nest *nest,
                                  struct search *search)
{
    *search = (struct search){.nest = nest};
    ashlar_status status = nest_accept(given, nest);
    return status ? status : mapping_parse(nest, mapping, &search->given);
}

static ashlar_status search_on_chip(const ashlar_chip *chip, struct search *search)
{
    ashlar_status status = chip_or_built_in(&chip);
    if (status)
        return status;
    search->chip = chip;
    search->room = chip->description.room;
    search->threads = chip->description.cores;
    search->may_cache = true;
    return ASHLAR_SUCCESS;
}

static bool is_open(const struct search *search)
{
    bool open = !search->given.tile;
    for (int64_t a = 0; a < search->nest->array_count; a++)
        open |= home_is_open(search->given.homes[a]);
    return open;
}

static bool is_all_cached(const struct search *search)
{
    bool all = true;
    for (int64_t a = 0; a < search->nest->array_count; a++)
        all &= search->given.homes[a].level == LEVEL_CACHED;
    return all;
}

/* A complete mapping, and tiles whose slots fit. */
struct mapped {
    struct mapping mapping;
    struct tiling tiling;
};

static ashlar_status cut(const struct search *search, struct mapped *m)
{
    m->tiling = tiling_of(search->nest, m->mapping.tile, search->threads);
    return slots_fit_all(&m->tiling);
}

/* The model's best completion of the given mapping. */
static ashlar_status map_by_model(struct search *search, struct mapped *m)
{
    struct ranking ranking = {0};
    bool open = is_open(search);
    m->mapping = search->given;
    ashlar_status status = open ? chip_or_built_in(&search->chip) : ASHLAR_SUCCESS;
    if (open && !status && !(status = rank_mappings(search, &ranking)))
        m->mapping = ranking.items[0].mapping;
    free(ranking.items);
    return status ? status : cut(search, m);
}

/* With nothing to buffer, the chip's model has nothing to say about the tile size. */
static ashlar_status map_for_cache(const struct search *search, struct mapped *m)
{
    struct search in_cache = {
        .nest = search->nest, .room.local = CACHED_TILE_BYTES, .threads = 1, .may_cache = true};
    m->mapping = search->given;
    ashlar_status status = largest_tile(&in_cache, &m->mapping.tile);
    return status ? status : cut(search, m);
}

static ashlar_status map_once(struct search *search, struct mapped *m)
{
    struct buffer_layout layout;
    if (!is_open(search))
        return map_by_model(search, m);
    if (choice_recall(search, &m->mapping) && !cut(search, m) &&
        buffers_lay_out(&m->tiling, &m->mapping, search->room, &layout))
        return ASHLAR_SUCCESS;
    ashlar_status status =
        is_all_cached(search) ? map_for_cache(search, m) : map_by_model(search, m);
    if (!status)
        choice_remember(search, &m->mapping);
    return status;
}

static ashlar_status run(const struct mapped *m, int64_t threads, struct session *session,
                         ashlar_probe *probe)
{
    session->threads_used = min64(threads, m->tiling.workers);
    session->tile = m->mapping.tile;
    session->host_tasks = m->tiling.tiles;
    return stream_run(&(struct stream){session, &m->tiling, &m->mapping, .probe = probe,
                                       .threads = session->threads_used});
}

static ashlar_status stream_on(struct session *session, const void *begun)
{
    const ashlar_scratchpad *pad = session->pad;
    ashlar_status status = stream_check_back_end(pad);
    if (status)
        return status;
    struct search search = *(const struct search *)begun;
    for (int64_t a = 0; a < search.nest->array_count; a++)
        if (search.given.homes[a].level == LEVEL_OPEN &&
            !pad->dma.is_global(pad->state, search.nest->arrays[a].data))
            search.given.homes[a].level = LEVEL_CACHED;
    int64_t threads = pad->options[ASHLAR_SCRATCHPAD_THREADS];
    threads = threads == ASHLAR_AUTO ? session->threads : min64(threads, MOST_THREADS);
    search.room = back_end_room(pad);
    search.threads = pad->unbounded && is_all_cached(&search) ? SHARES * threads : threads;
    struct mapped m;
    status = map_once(&search, &m);
    return status ? status : run(&m, threads, session, NULL);
}

ashlar_status ashlar_stream(ashlar_scratchpad *pad, const ashlar_nest *nest, const char *mapping)
{
    ashlar_nest accepted;
    struct search search;
    ashlar_status status = begin_search(nest, mapping, &accepted, &search);
    if (status)
        return status;
    const ashlar_loop *outer = accepted.loops, *inner = outer + accepted.loop_count - 1;
    return hosted_call(pad, &(struct hosted_work){.run = stream_on,
                                                  .argument = &search,
                                                  .routine = "stream",
                                                  .rows = outer->end - outer->begin,
                                                  .cols = inner->end - inner->begin});
}

int64_t ashlar_direct_threads(void)
{
    int64_t threads;
    if (!ASHLAR_DEFAULT_IS_DIRECT || ashlar_get_option(NULL, ASHLAR_OPTION_NUM_THREADS, &threads))
        return 0;
    return threads;
}

void ashlar_print_last_error(const char *suffix)
{
    stderr_line("ashlar: %s%s\n", ashlar_last_error(), suffix ? suffix : "");
}

/* A question to a chip's model, which takes no scratchpad. */
struct question {
    ashlar_status (*answer)(const struct question *question, struct search *search);
    const ashlar_chip *chip;
    const ashlar_nest *nest;
    const char *mapping;
    int (*report)(void *user, const char *mapping, double cycles);
    void *user;
    double *cycles;
    ashlar_status status;
};

static void consider(void *argument)
{
    struct question *q = argument;
    ashlar_nest accepted;
    struct search search;
    if (!(q->status = begin_search(q->nest, q->mapping, &accepted, &search)) &&
        !(q->status = search_on_chip(q->chip, &search)))
        q->status = q->answer(q, &search);
}

static ashlar_status ask(struct question question)
{
    DEFER_PTHREAD_CANCEL;
    if (!stack_reserve())
        return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "stream: out of memory for a stack");
    ashlar_private_run_deep(consider, &question);
    return question.status;
}

static ashlar_status rank(const struct question *question, struct search *search)
{
    struct ranking ranking;
    ashlar_status status = rank_mappings(search, &ranking);
    for (int64_t i = 0; !status && i < ranking.count; i++) {
        char text[MAPPING_TEXT_BYTES];
        mapping_format(search->nest, &ranking.items[i].mapping, text);
        if (question->report(question->user, text, ranking.items[i].cycles))
            break;
    }
    free(ranking.items);
    return status;
}

ashlar_status ashlar_stream_rank(const ashlar_chip *chip, const ashlar_nest *nest,
                                 const char *mapping,
                                 int (*report)(void *user, const char *mapping, double cycles),
                                 void *user)
{
    if (!report)
        return fail(ASHLAR_ERROR_ARGUMENT, "stream: report is NULL");
    return ask((struct question){rank, chip, nest, mapping, .report = report, .user = user});
}

static ashlar_status simulate(const struct question *question, struct search *search)
{
    ashlar_probe *probe = probe_create(&search->chip->description, search->nest, false);
    if (!probe)
        return ASHLAR_ERROR_OUT_OF_MEMORY;
    struct mapped m;
    ashlar_status status = map_by_model(search, &m);
    if (!status)
        status = run(&m, search->threads, &probe->session, probe);
    if (!status && isnan(probe->cycles))
        status = fail(ASHLAR_ERROR_BACK_END, "stream: the timed back end ran out of memory");
    if (!status)
        *question->cycles = probe->cycles;
    probe_destroy(probe);
    return status;
}

ashlar_status ashlar_stream_simulate(const ashlar_chip *chip, const ashlar_nest *nest,
                                     const char *mapping, double *cycles)
{
    if (!cycles)
        return fail(ASHLAR_ERROR_ARGUMENT, "stream: cycles is NULL");
    return ask((struct question){simulate, chip, nest, mapping, .cycles = cycles});
}
