#include "scratchpad/pool.h"

#include <pthread.h>
#include <stdatomic.h>

enum { SLOTS = 256 };

static _Atomic(ashlar_scratchpad *) idle[SLOTS];

/* Their threads and devices stayed with the parent. */
static void forget_all(void)
{
    for (int i = 0; i < SLOTS; i++)
        idle[i] = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_all);
}

ashlar_scratchpad *pool_take(void)
{
    ashlar_scratchpad *pad = NULL;
    for (int i = 0; i < SLOTS && !pad; i++)
        pad = idle[i] ? atomic_exchange(&idle[i], NULL) : NULL;
    return pad;
}

void pool_return(ashlar_scratchpad *pad, ashlar_status status)
{
    for (int i = 0; i < SLOTS && status != ASHLAR_ERROR_BACK_END; i++) {
        ashlar_scratchpad *none = NULL;
        if (atomic_compare_exchange_strong(&idle[i], &none, pad))
            return;
    }
    ashlar_scratchpad_destroy(pad);
}
