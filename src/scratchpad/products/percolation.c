#include "scratchpad/products/percolation.h"

#include "scratchpad/products/platform.h"

static int64_t sets(const struct pipeline *p, enum stage stage)
{
    return stage <= COMPUTE ? p->blocks * p->steps : p->blocks;
}

/* A stage's next set on a buffer is not created before this one is complete, so a count tells. */
static bool complete(struct pipeline *p, enum stage stage, int64_t set)
{
    return set < 0 || p->queues[stage].finished[set % 2] >= (set / 2 + 1) * p->tasks[stage];
}

/* The creation rules. */
static bool created(struct pipeline *p, enum stage stage, int64_t set)
{
    switch (stage) {
    case FETCH:
        return complete(p, COMPUTE, set - 2);
    case COMPUTE:
        return complete(p, FETCH, set) && complete(p, FETCHED, set) &&
               complete(p, COMPUTE, set - 2) && complete(p, LOADED, set / p->steps) &&
               complete(p, STORED, set / p->steps - 2);
    case LOAD:
        return complete(p, STORED, set - 2);
    case STORE:
        return complete(p, COMPUTE, (set + 1) * p->steps - 1);
    default:
        return complete(p, stage - 1, set);
    }
}

/* The next task of a stage if it can start and is in a set up to `last_set`; otherwise -1. */
static int64_t next_task(struct pipeline *p, enum stage stage, int64_t last_set)
{
    int64_t count = p->tasks[stage], task = p->queues[stage].issued;
    if (task >= sets(p, stage) * count || task / count > last_set ||
        !created(p, stage, task / count))
        return -1;
    return stage != COMPUTE || p->steps_done[task % count] == task / count ? task : -1;
}

/* False if the stage had nothing to offer. Losing a task to another thread counts as progress. */
static bool draw(struct pipeline *p, enum stage stage, int64_t last_set, int thread)
{
    int64_t task = next_task(p, stage, last_set);
    if (task < 0 || p->stopped)
        return false;
    if (!atomic_compare_exchange_strong(&p->queues[stage].issued, &task, task + 1))
        return true;
    int64_t set = task / p->tasks[stage];
    int number = (int)(task % p->tasks[stage]);
    if (!p->run(p->work, stage, set, number, thread)) {
        p->stopped = true;
        return false;
    }
    if (stage == COMPUTE)
        atomic_store_explicit(&p->steps_done[number], set + 1, memory_order_release);
    p->queues[stage].finished[set % 2]++;
    return true;
}

/* A thread turns helper if there are moves to make and the cap allows, and stays one until they
 * have all been issued. */
static bool help(struct pipeline *p, int thread)
{
    if (next_task(p, FETCH, INT64_MAX) < 0 && next_task(p, STORE, INT64_MAX) < 0 &&
        next_task(p, LOAD, INT64_MAX) < 0)
        return false;
    bool priming = !complete(p, FETCH, 0);
    int helping = p->helping;
    if (helping >= (priming ? p->first_helpers : p->helpers))
        return false;
    if (!atomic_compare_exchange_strong(&p->helping, &helping, helping + 1))
        return true;
    if (priming)
        draw(p, FETCH, INT64_MAX, thread);
    else
        while (draw(p, FETCH, INT64_MAX, thread) || draw(p, STORE, INT64_MAX, thread) ||
               draw(p, LOAD, INT64_MAX, thread))
            continue;
    p->helping--;
    return true;
}

/* A wait is put off until the next computation needs it, which leaves its transfer time to run. A
 * store gets one step, since the load of the block after next must follow it. */
static bool compute_or_wait(struct pipeline *p, int thread)
{
    int64_t step = p->queues[COMPUTE].issued / p->tasks[COMPUTE], block = step / p->steps;
    int64_t overdue = block - (step % p->steps > 0 ? 1 : 2);
    return draw(p, STORED, overdue, thread) || draw(p, COMPUTE, INT64_MAX, thread) ||
           draw(p, FETCHED, step, thread) || draw(p, LOADED, block, thread) ||
           draw(p, STORED, INT64_MAX, thread);
}

static bool all_issued(struct pipeline *p)
{
    return p->queues[COMPUTE].issued == sets(p, COMPUTE) * p->tasks[COMPUTE] &&
           p->queues[STORED].issued == sets(p, STORED) * p->tasks[STORED];
}

void percolate(void *pipeline, int64_t thread)
{
    struct pipeline *p = pipeline;
    for (int64_t wait = 0; !p->stopped && !all_issued(p);) {
        if (help(p, (int)thread) || compute_or_wait(p, (int)thread))
            wait = 0;
        else
            platform_pause(&wait);
    }
}

/* One thread's share of a set, each move followed by its wait. */
static void run_share(struct pipeline *p, enum stage stage, int64_t set, int share, int thread)
{
    int end = p->tasks[stage] * (share + 1) / p->threads;
    for (int task = p->tasks[stage] * share / p->threads; task < end && !p->stopped; task++)
        if (!p->run(p->work, stage, set, task, thread) ||
            (stage != COMPUTE && p->tasks[stage + 1] &&
             !p->run(p->work, stage + 1, set, task, thread)))
            p->stopped = true;
}

/* Phases of moves and of computation alternate. A thread holds a ticket for one share of a phase,
 * rather than a number of its own, so that a thread that never starts leaves nobody waiting. */
void run_with_barriers(void *pipeline, int64_t thread)
{
    struct pipeline *p = pipeline;
    struct queue *tickets = &p->queues[COMPUTE];
    int64_t steps = sets(p, COMPUTE), ticket;
    while (!p->stopped && (ticket = tickets->issued++) < (2 * steps + 1) * p->threads) {
        int64_t phase = ticket / p->threads, step = phase / 2, block = step / p->steps;
        int share = (int)(ticket % p->threads);
        for (int64_t wait = 0; tickets->finished[0] < phase * p->threads && !p->stopped;)
            platform_pause(&wait);
        bool between_blocks = phase % 2 == 0 && step % p->steps == 0;
        if (between_blocks && block > 0)
            run_share(p, STORE, block - 1, share, (int)thread);
        if (between_blocks && step < steps)
            run_share(p, LOAD, block, share, (int)thread);
        if (step < steps)
            run_share(p, phase % 2 ? COMPUTE : FETCH, step, share, (int)thread);
        tickets->finished[0]++;
    }
}
