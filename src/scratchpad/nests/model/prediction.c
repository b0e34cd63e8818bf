/* A mapping's cycles, by equations 5.1 to 5.6 of Yang Gao, Automated Scratchpad Mapping and
 * Allocation for Embedded Processors (2014), extended to transfers that overlap computation. */
#include <math.h>

#include "scratchpad/nests/model/survey.h"

/* Transfers over all tiles and workers: their time with no other core at work, what they take from
 * main memory, and how much of that a tile moves at a time. */
struct moves {
    double cycles, bytes, bytes_at_a_time;
};

/* Over all tiles and workers, in cycles. */
struct terms {
    double pure, scratchpad_stalls, main_stalls;
    double cache_bytes, written_lines; /* of main memory */
    struct moves dma, single_gets, puts;
    struct moves awaited_puts; /* whose buffer is wanted again at once */
    double ends;               /* one worker's first get and last put, which nothing hides */
};

static void add_moves(struct moves *sum, int times, struct moves more)
{
    sum->cycles += times * more.cycles;
    sum->bytes += times * more.bytes;
    sum->bytes_at_a_time += times * more.bytes_at_a_time;
}

/* Equations 5.3 to 5.5, before alpha and beta. */
static void add_accesses(struct terms *t, const struct description *chip, enum level level,
                         const struct estimate *c)
{
    double hits = c->prefetched, misses = c->demanded;
    double stalls = level == LEVEL_LOCAL
                        ? (hits + misses) * chip->stall[level]
                        : hits * chip->prefetched_stall[level] + misses * chip->stall[level];
    *(level == LEVEL_CACHED ? &t->main_stalls : &t->scratchpad_stalls) += stalls;
    if (level == LEVEL_CACHED) {
        t->cache_bytes += (hits + misses + c->written_lines) * (double)chip->line_bytes;
        t->written_lines += c->written_lines;
    }
}

/* Equation 5.6, with a start-up time for each transfer. */
static void add_transfers(struct terms *t, const struct description *chip, const struct survey *s,
                          struct home home, int64_t a)
{
    const struct traffic *moved =
        home.buffering == BUFFER_CIRCULAR ? &s->circular[a] : &s->plain[a];
    ashlar_use use = s->tiling.nest->arrays[a].use;
    int in = use != ASHLAR_USE_WRITE, out = use != ASHLAR_USE_READ;
    double memory = moved->line_bytes / chip->bytes_per_cycle[LEVEL_CACHED];
    if (moved->transfers == 0)
        return;
    struct moves one_way = {fmax(moved->bytes / chip->bytes_per_cycle[home.level], memory) +
                                moved->transfers * (double)chip->setup_cycles,
                            moved->line_bytes, moved->line_bytes / moved->transfers};
    add_moves(&t->dma, in + out, one_way);
    add_moves(&t->puts, out, one_way);
    if (home.buffering == BUFFER_SINGLE)
        add_moves(&t->single_gets, in, one_way);
    if (home.buffering == BUFFER_SINGLE || (home.buffering == BUFFER_DOUBLE && in))
        add_moves(&t->awaited_puts, out, one_way);
    if (home.buffering != BUFFER_SINGLE)
        t->ends += (in + out) * one_way.cycles / moved->transfers;
}

/* Equations 5.1 and 5.2 for the busiest core, and then the slowdown that the others cause.
 * Transfers go in order, so a get that the core awaits also exposes the puts before it. */
double predict_cycles(const struct survey *s, const struct estimate *sample,
                      const struct mapping *mapping)
{
    const struct description *d = &s->chip->description;
    const ashlar_nest *nest = s->tiling.nest;
    if (s->iterations == 0)
        return 0;
    struct terms t = {0};
    for (int64_t a = 0; a < nest->array_count; a++) {
        t.pure += sample[a].accesses * nest->cycles_per_access;
        add_accesses(&t, d, mapping->homes[a].level, &sample[a]);
        if (mapping->homes[a].level != LEVEL_CACHED)
            add_transfers(&t, d, s, mapping->homes[a], a);
    }
    double factor =
        contention_stall_factor(&s->chip->contention, t.dma.bytes / fmax(t.cache_bytes, 1));
    /* A write has no stall of its own, but it queues for as long as a read. */
    double queued_writes = t.written_lines * d->stall[LEVEL_CACHED] * fmax(factor - 1, 0);
    double compute = t.pure + t.scratchpad_stalls + t.main_stalls * factor + queued_writes;
    struct moves exposed = t.single_gets;
    add_moves(&exposed, 1, exposed.cycles > 0 ? t.puts : t.awaited_puts);
    double share = s->busiest_iterations / s->iterations, rate = d->bytes_per_cycle[LEVEL_CACHED];
    double alone = fmax((compute + exposed.cycles) * share + t.ends * (double)s->tiling.phases,
                        t.dma.cycles * share);
    if (alone == 0)
        return 0;
    struct demand demand = {.load = (t.cache_bytes + t.dma.bytes) / rate / alone,
                            .lockstep =
                                fmax(exposed.bytes / rate - exposed.cycles * share, 0) / alone,
                            .bursts = exposed.bytes_at_a_time / (double)d->burst_bytes};
    return alone * contention_slowdown(&s->chip->contention, demand);
}
