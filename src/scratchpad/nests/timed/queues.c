#include "scratchpad/nests/timed/queues.h"

#include <math.h>
#include <stdlib.h>

/* A core and its channel. Each acts next at its time, which is infinite while it cannot. */
struct player {
    const struct core_log *log;
    double core_time, channel_time;
    int64_t position; /* the core's next step */
    int64_t cursor;   /* the channel has ended every transfer before this step */
    int64_t lines;    /* left of the transfer at the cursor */
    bool busy, waiting;
};

struct replay {
    const struct description *chip;
    double line_cycles, memory_free_at, end;
};

int32_t core_log_add(struct core_log *log, struct core_step step)
{
    if (log->count == log->capacity) {
        int64_t capacity = max64(2 * log->capacity, 256);
        void *steps = capacity > INT32_MAX ? NULL : realloc(log->steps, capacity * sizeof step);
        if (!steps) {
            log->lost = true;
            return 0;
        }
        log->steps = steps;
        log->capacity = capacity;
    }
    log->steps[log->count] = step;
    return (int32_t)log->count++;
}

/* First come, first served. Returns when the service starts. */
static double join_queue(struct replay *r, double now, int64_t lines)
{
    double start = now > r->memory_free_at ? now : r->memory_free_at;
    r->memory_free_at = start + (double)lines * r->line_cycles;
    return start;
}

static void go_on(struct replay *r, struct player *p, double now)
{
    r->end = now > r->end ? now : r->end;
    p->waiting = false;
    p->position++;
    p->core_time = p->position < p->log->count ? now + p->log->steps[p->position].cycles : INFINITY;
}

static void play_core(struct replay *r, struct player *p)
{
    const struct core_step *step = &p->log->steps[p->position];
    double now = p->core_time;
    if (step->kind == STEP_WAIT && step->value >= p->cursor) {
        p->waiting = true;
        p->core_time = INFINITY;
        return;
    }
    if (step->kind == STEP_LINES && step->lines)
        now = join_queue(r, now, step->lines);
    if (step->kind == STEP_TRANSFER && !p->busy)
        p->channel_time = now;
    go_on(r, p, now);
}

/* A burst ends when both main memory and the scratchpad's port are done with it. */
static void move_burst(struct replay *r, struct player *p)
{
    const struct core_step *step = &p->log->steps[p->cursor];
    int64_t lines = min64(p->lines, r->chip->burst_bytes / r->chip->line_bytes);
    double bytes = (double)step->value * (double)lines / step->lines;
    join_queue(r, p->channel_time, lines);
    p->channel_time =
        fmax(r->memory_free_at, p->channel_time + bytes / r->chip->bytes_per_cycle[step->level]);
    p->lines -= lines;
}

static void next_transfer(struct replay *r, struct player *p)
{
    const struct core_step *steps = p->log->steps;
    p->cursor += p->busy;
    if (p->waiting && steps[p->position].value < p->cursor)
        go_on(r, p, p->channel_time);
    while (p->cursor < p->position && steps[p->cursor].kind != STEP_TRANSFER)
        p->cursor++;
    p->busy = p->cursor < p->position;
    p->lines = p->busy ? steps[p->cursor].lines : 0;
    p->channel_time = p->busy ? p->channel_time + (double)r->chip->setup_cycles : INFINITY;
}

double queues_replay(const struct description *chip, struct core_log *logs, int64_t cores)
{
    struct replay r = {.chip = chip,
                       .line_cycles =
                           (double)chip->line_bytes / chip->bytes_per_cycle[LEVEL_CACHED]};
    struct player players[MOST_CHIP_CORES];
    for (int64_t c = 0; c < cores; c++) {
        if (logs[c].lost)
            return NAN;
        players[c] = (struct player){.log = &logs[c], .channel_time = INFINITY, .position = -1};
        go_on(&r, &players[c], 0);
    }
    for (;;) {
        struct player *first = NULL;
        double earliest = INFINITY;
        for (struct player *p = players; p < players + cores; p++) {
            double time = p->core_time < p->channel_time ? p->core_time : p->channel_time;
            first = time < earliest ? p : first;
            earliest = time < earliest ? time : earliest;
        }
        if (!first)
            break;
        if (first->core_time < first->channel_time)
            play_core(&r, first);
        else if (first->lines)
            move_burst(&r, first);
        else
            next_transfer(&r, first);
    }
    for (int64_t c = 0; c < cores; c++)
        logs[c].count = 0;
    return fmax(r.end, r.memory_free_at);
}
