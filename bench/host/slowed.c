/* A back end on which every thread but the one that made it is slower, as if its core were. */
#include <omp.h>
#include <pthread.h>

#include "host/level3.h"

static ashlar_dma table;
static const ashlar_dma *inner;
static int64_t factor;
static pthread_t fast_thread;

static void linger(double start)
{
    double end = start + (double)factor * (omp_get_wtime() - start);
    while (!pthread_equal(pthread_self(), fast_thread) && omp_get_wtime() < end)
        continue;
}

static const char *get(void *state, const ashlar_region *global, const ashlar_region *local,
                       ashlar_event *event)
{
    double start = omp_get_wtime();
    const char *cause = inner->get(state, global, local, event);
    linger(start);
    return cause;
}

static const char *put(void *state, const ashlar_region *local, const ashlar_region *global,
                       ashlar_event *event)
{
    double start = omp_get_wtime();
    const char *cause = inner->put(state, local, global, event);
    linger(start);
    return cause;
}

/* A kernel runs from its first access until the end of its last. */
static const char *watch(void *state, ashlar_access access, const ashlar_region *region)
{
    static _Thread_local int open;
    static _Thread_local double start;
    if (access != ASHLAR_ACCESS_DONE && open++ == 0)
        start = omp_get_wtime();
    if (access == ASHLAR_ACCESS_DONE && --open == 0)
        linger(start);
    return inner->watch ? inner->watch(state, access, region) : NULL;
}

const ashlar_dma *slowed(const ashlar_dma *dma, int64_t slow)
{
    if (slow <= 1)
        return dma;
    inner = dma;
    factor = slow;
    fast_thread = pthread_self();
    table = *dma;
    table.get = get;
    table.put = put;
    table.watch = watch;
    return &table;
}
