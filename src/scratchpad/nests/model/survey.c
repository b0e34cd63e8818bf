#include "scratchpad/nests/model/survey.h"

#include <math.h>

#include "scratchpad/nests/stream.h"
#include "scratchpad/nests/timed/probe.h"

enum { TILES_FOR_EACH_SAMPLED = 100, TILES_FOR_EACH_WARMING = 32 };

/* Rows start at offsets within a line that are `grain` apart, and equally often at each. */
static void add_traffic(struct traffic *traffic, const ashlar_array *array, ashlar_rectangle r,
                        int64_t line)
{
    if (rectangle_is_empty(r))
        return;
    int64_t element = array->element_bytes, width = r.cols * element;
    int64_t pitch = (r.rows > 1 ? array->ld * element : 0) | line, grain = pitch & -pitch;
    int64_t offset = (r.row * array->ld + r.col) * element & (grain - 1);
    traffic->transfers++;
    traffic->bytes += (double)(r.rows * width);
    traffic->line_bytes += (double)(r.rows * (round_up(offset + width, grain) + line - grain));
}

/* Returns the share's iterations. */
static double survey_share(struct survey *s, struct tile_range range, int64_t line)
{
    const ashlar_nest *nest = s->tiling.nest;
    struct buffer_slot plain[ASHLAR_NEST_ARRAYS] = {0}, circular[ASHLAR_NEST_ARRAYS] = {0};
    struct nest_tile tile;
    double iterations = 0;
    while (tiling_next(&s->tiling, &range, &tile)) {
        iterations += (double)tile.iterations;
        for (int64_t a = 0; a < nest->array_count; a++) {
            const ashlar_array *array = &nest->arrays[a];
            int64_t bytes = s->tiling.slot_bytes[a];
            plain[a] = slot_after(&plain[a], array, BUFFER_SINGLE, bytes, tile.rectangles[a]);
            circular[a] =
                slot_after(&circular[a], array, BUFFER_CIRCULAR, bytes, tile.rectangles[a]);
            s->kept_iterations[a] += slot_is_kept(&plain[a]) ? (double)tile.iterations : 0;
            add_traffic(&s->plain[a], array, plain[a].fresh, line);
            add_traffic(&s->circular[a], array, circular[a].fresh, line);
        }
    }
    return iterations;
}

ashlar_status survey_start(struct survey *s)
{
    struct tiling *tiling = &s->tiling;
    ashlar_status status = slots_fit_all(tiling);
    for (int64_t phase = 0; phase < tiling->phases && !status; phase++) {
        double busiest = 0;
        for (int64_t worker = 0; worker < tiling->workers; worker++) {
            double share = survey_share(s, tiling_share(tiling, phase, worker),
                                        s->chip->description.line_bytes);
            s->iterations += share;
            busiest = share > busiest ? share : busiest;
        }
        s->busiest_iterations += busiest;
    }
    return status;
}

/* The tiles are consecutive, so that each finds the cache as the one before left it. If some array
 * often keeps its rectangle, they span a new start of the innermost loop, to see both kinds of
 * tile. The whole run before it is then the warm-up, if that is cheap, to see what the next one
 * reuses. */
static struct tile_range sampled_tiles(const struct survey *s, int64_t first, int64_t *warm_up)
{
    const struct tiling *t = &s->tiling;
    int64_t count = ceil_div(t->tiles, TILES_FOR_EACH_SAMPLED);
    int64_t run = t->counts[t->nest->loop_count - 1], restart = round_up(first + 1, run);
    struct nest_tile tile;
    bool keeps = false;
    *warm_up = 1;
    for (int64_t a = 0; a < t->nest->array_count; a++)
        keeps |= s->kept_iterations[a] >= s->iterations / 2;
    if (keeps &&
        tiling_next(t, &(struct tile_range){restart, min64(restart + 1, t->tiles)}, &tile)) {
        *warm_up = run <= t->tiles / TILES_FOR_EACH_WARMING ? run : 1;
        first = restart - *warm_up;
        count = max64(count, 2);
    }
    return (struct tile_range){first, min64(first + *warm_up + count, t->tiles)};
}

/* Each kind of tile stands for its own kind, or for both if the sample has none of the other. */
static void scale_up(struct estimate *sum, double share, const struct array_counters counters[2],
                     double iterations, double kept_iterations)
{
    for (int kept = 0; kept < 2 && share > 0; kept++) {
        const struct array_counters *c = &counters[counters[kept].iterations ? kept : !kept];
        double scale =
            share * (kept ? kept_iterations : iterations - kept_iterations) / (double)c->iterations;
        sum->accesses += scale * (double)c->accesses;
        sum->written_lines += scale * (double)c->written_lines;
        sum->prefetched += scale * (double)c->prefetched;
        sum->demanded += scale * (double)c->demanded;
    }
}

/* A warm-up of a whole run stands for the first run of each pass of the loop around it. Where runs
 * go along an array's rows by less than a line, it stands for each that enters a new line. */
static double cold_share(const struct tiling *t, const ashlar_probe *probe, int64_t first,
                         int64_t a)
{
    if (probe->warm_up == 1 || probe->tiles <= probe->warm_up)
        return 0;
    struct nest_tile runs[2];
    for (int i = 0; i < 2; i++)
        tiling_next(t, &(struct tile_range){first + i * probe->warm_up, t->tiles}, &runs[i]);
    int64_t step =
        (runs[1].rectangles[a].col - runs[0].rectangles[a].col) * t->nest->arrays[a].element_bytes;
    double share = 1 / (double)t->counts[t->nest->loop_count - 2];
    return fmax(
        share, step < probe->chip->line_bytes ? (double)step / (double)probe->chip->line_bytes : 0);
}

/* Buffers are shared, where misses pass the prefetcher and are told apart. */
static ashlar_status take_sample(struct survey *s, int sample)
{
    struct tiling tiling = s->tiling;
    struct mapping mapping = {0};
    struct nest_tile tile;
    if (!tiling_typical(&tiling, &tile))
        return ASHLAR_SUCCESS;
    tiling.phases = tiling.workers = 1;
    for (int a = 0; a < tiling.nest->array_count; a++)
        mapping.homes[a] = sample == a || sample == SAMPLE_SEVERAL_CACHED
                               ? (struct home){LEVEL_CACHED, BUFFER_OPEN}
                               : (struct home){LEVEL_SHARED, BUFFER_SINGLE};
    ashlar_probe *probe = probe_create(&s->chip->description, tiling.nest, true);
    if (!probe)
        return ASHLAR_ERROR_OUT_OF_MEMORY;
    struct tile_range range = sampled_tiles(s, tile.number, &probe->warm_up);
    ashlar_status status =
        stream_run(&(struct stream){&probe->session, &tiling, &mapping, probe, .sample = &range});
    for (int64_t a = 0; a < tiling.nest->array_count && !status; a++) {
        double cold = cold_share(&tiling, probe, range.first, a);
        struct estimate *sum = &s->samples[sample][a];
        scale_up(sum, cold, probe->cold[a], s->iterations, s->kept_iterations[a]);
        scale_up(sum, 1 - cold, probe->counters[a], s->iterations, s->kept_iterations[a]);
    }
    probe_destroy(probe);
    return status;
}

ashlar_status survey_sample(struct survey *s, const struct mapping *mapping,
                            const struct estimate **estimates)
{
    int sample = SAMPLE_NONE_CACHED;
    for (int a = 0; a < s->tiling.nest->array_count; a++)
        if (mapping->homes[a].level == LEVEL_CACHED)
            sample = sample == SAMPLE_NONE_CACHED ? a : SAMPLE_SEVERAL_CACHED;
    *estimates = s->samples[sample];
    if (s->sampled[sample])
        return ASHLAR_SUCCESS;
    s->sampled[sample] = true;
    return take_sample(s, sample);
}
