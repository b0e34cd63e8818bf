#include "scratchpad/pool.h"

#include <pthread.h>

#include "scratchpad/products/session.h"

enum { SLOTS = 256 };

static _Atomic(ashlar_scratchpad *) idle[SLOTS];
_Atomic(ashlar_scratchpad *) pool_shared;

/* Their threads and devices stayed with the parent. */
static void forget_all(void)
{
    for (int i = 0; i < SLOTS; i++)
        idle[i] = NULL;
    pool_shared = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_all);
}

static ashlar_scratchpad *take_idle(void)
{
    ashlar_scratchpad *pad = NULL;
    for (int i = 0; i < SLOTS && !pad; i++)
        pad = idle[i] ? atomic_exchange(&idle[i], NULL) : NULL;
    return pad;
}

ashlar_scratchpad *pool_take(void)
{
    ashlar_scratchpad *pad = pool_shared;
    return pad ? pad : take_idle();
}

void pool_drain(void)
{
    for (ashlar_scratchpad *pad; (pad = take_idle());)
        ashlar_scratchpad_destroy(pad);
}

void pool_return(ashlar_scratchpad *pad, ashlar_status status)
{
    if (pad->pooled)
        return;
    if (pad->unbounded) {
        pad->pooled = true;
        if (!atomic_compare_exchange_strong(&pool_shared, &(ashlar_scratchpad *){NULL}, pad))
            ashlar_scratchpad_destroy(pad);
        return;
    }
    for (int i = 0; i < SLOTS && status != ASHLAR_ERROR_BACK_END; i++) {
        ashlar_scratchpad *none = NULL;
        if (atomic_compare_exchange_strong(&idle[i], &none, pad))
            return;
    }
    ashlar_scratchpad_destroy(pad);
}
